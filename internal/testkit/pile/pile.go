// Package pile is a toy world with a real solver: discs in a bin, whose contacts start
// each step from the impulses of the last. Tests plant faults in it.
package pile

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

const scenario = `
world: pile
schema:
  players:
    owned: true
    fields: {x: f32, y: f32, vx: f32, vy: f32, move: i8, dash: u8, cooldown: u8}
    body: {x: x, y: y, vx: vx, vy: vy}
    intents: [move, dash]
    state: [cooldown]
    spawn: {x: {between: [-4, 4]}, y: 6}
  boxes:
    count: 20
    predicted: true
    fields: {x: f32, y: f32, vx: f32, vy: f32}
    body: {x: x, y: y, vx: vx, vy: vy}
    spawn: {x: {between: [-4, 4]}, y: {between: [0.5, 5]}}
bots: 2
ramp: 0s
warmup: 1s
duration: 6s
server: {room_size: 1}
network: {rtt: 100ms}
prediction: {max_predicted_bodies: 32, epsilon: 0.02}
behavior:
  move: {choose: [-1, 1], every: 900ms}
  dash: {press: 200ms, every: 500ms}
`

// SaveBytes is the size that a save claims.
const SaveBytes = 1000

// Toy is the world and its faults. The zero value has none.
type Toy struct {
	// Wind is an acceleration that only the server applies.
	Wind float64
	// Unsaved leaves the stepper without the hooks.
	Unsaved bool
	// A restore can forget the solver's impulses, or the bodies that were removed since the save.
	ForgetsImpulses, ForgetsRemoved bool
}

// Game resolves the toy's scenario.
func (t Toy) Game(overrides ...string) (*game.Game, error) {
	parsed, err := scenarios.Parse("pile.yaml", []byte(scenario), overrides...)
	if err != nil {
		return nil, err
	}
	return game.Resolve(parsed, game.FromGo(&world.Definition{Name: "pile", New: t.build}, nil))
}

// MustGame is Game for a scenario with no mistake in it.
func (t Toy) MustGame(tb testing.TB, overrides ...string) *game.Game {
	tb.Helper()
	g, err := t.Game(overrides...)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

type disc struct {
	number       int
	x, y, vx, vy float64
	mobility     float64
	cooldown     float64
}

// impulses are by the numbers of two discs, or of a disc and a wall.
type impulses map[int]float64

type bin struct {
	toy   Toy
	wind  float64
	discs []*disc
	// cache hides the impulses from a listing of variables, as an engine's own memory is hidden.
	cache func() *impulses
}

type savingBin struct{ *bin }

func (t Toy) build(context world.Context) world.Stepper {
	var kept impulses
	b := &bin{toy: t, cache: func() *impulses { return &kept }}
	if context.Side == world.Server {
		b.wind = t.Wind
	}
	if t.Unsaved {
		return b
	}
	return savingBin{b}
}

func (b *bin) CreateBody(collection, id string, _ world.Record) world.Body {
	d := &disc{mobility: 1}
	if d.number, _ = strconv.Atoi(id); collection == "players" {
		number, _ := strconv.Atoi(id[1:]) // ids are numbers, after a p for a player
		d.number, d.mobility = 10_000+number, 0.2
	}
	at, _ := slices.BinarySearchFunc(b.discs, d, func(a, b *disc) int { return a.number - b.number })
	b.discs = slices.Insert(b.discs, at, d)
	return d
}

func (b *bin) RemoveBody(body world.Body) {
	b.discs = slices.DeleteFunc(b.discs, func(d *disc) bool { return d == body })
}

func (b *bin) ReadPose(body world.Body, into *world.Pose) {
	d := body.(*disc)
	*into = world.Pose{X: d.x, Y: d.y, VX: d.vx, VY: d.vy, QW: 1}
}

func (b *bin) WritePose(body world.Body, pose world.Pose) {
	d := body.(*disc)
	d.x, d.y, d.vx, d.vy = pose.X, pose.Y, pose.VX, pose.VY
}

func (b *bin) ReadState(body world.Body, into world.Record) {
	into.Set("cooldown", body.(*disc).cooldown)
}

func (b *bin) WriteState(body world.Body, state world.Record) {
	body.(*disc).cooldown = state.Get("cooldown")
}

func (b *bin) SetKinematic(body world.Body, _ bool) { body.(*disc).mobility = 0 }

func (b *bin) ApplyIntent(collection string, body world.Body, record world.Record) {
	if collection != "players" {
		return
	}
	d, move := body.(*disc), record.Get("move")
	if d.vx += float64((float64(4*move) - d.vx) * 0.1); d.cooldown > 0 {
		d.cooldown--
	} else if record.Get("dash") != 0 {
		d.vx, d.cooldown = d.vx+float64(8*move), 40
	}
}

// contact pushes a along its normal, and b the other way.
type contact struct {
	key                    int
	a, b                   *disc
	nx, ny, depth, impulse float64
}

func (c *contact) push(impulse float64) {
	c.a.vx, c.a.vy = c.a.vx+float64(c.nx*impulse*c.a.mobility), c.a.vy+float64(c.ny*impulse*c.a.mobility)
	c.b.vx, c.b.vy = c.b.vx-float64(c.nx*impulse*c.b.mobility), c.b.vy-float64(c.ny*impulse*c.b.mobility)
}

func (b *bin) contacts() []contact {
	found := make([]contact, 0, 64)
	add := func(a, b *disc, nx, ny, depth float64) {
		if depth > 0 && a.mobility+b.mobility > 0 {
			found = append(found, contact{key: a.number<<16 + b.number, a: a, b: b, nx: nx, ny: ny, depth: depth})
		}
	}
	walls := [...]disc{{number: -1}, {number: -2}, {number: -3}}
	for i, d := range b.discs {
		add(d, &walls[0], 0, 1, 0.5-d.y)
		add(d, &walls[1], 1, 0, -5.5-d.x)
		add(d, &walls[2], -1, 0, d.x-5.5)
		for _, other := range b.discs[:i] {
			dx, dy := d.x-other.x, d.y-other.y
			if squared := float64(dx*dx) + float64(dy*dy); squared > 0 && squared < 1 {
				apart := math.Sqrt(squared)
				add(d, other, dx/apart, dy/apart, 1-apart)
			}
		}
	}
	return found
}

func (b *bin) Step(dt float64) {
	for _, d := range b.discs {
		d.vx, d.vy = d.vx+float64(b.wind*dt), d.vy-float64(10*dt)
	}
	contacts, cache := b.contacts(), b.cache()
	for i := range contacts {
		contacts[i].impulse = (*cache)[contacts[i].key]
		contacts[i].push(contacts[i].impulse)
	}
	for range 4 {
		for i := range contacts {
			c := &contacts[i]
			parting := float64((c.a.vx-c.b.vx)*c.nx) + float64((c.a.vy-c.b.vy)*c.ny)
			more := max(-c.impulse, (min(6*c.depth, 1)-parting)/(c.a.mobility+c.b.mobility))
			c.impulse += more
			c.push(more)
		}
	}
	*cache = make(impulses, len(contacts))
	for _, c := range contacts {
		(*cache)[c.key] = c.impulse
	}
	// As in most engines, its numbers are single, and so cross the wire whole.
	single := func(value float64) float64 { return float64(float32(value)) }
	for _, d := range b.discs {
		d.x, d.y, d.vx, d.vy = single(d.x+float64(d.vx*dt)), single(d.y+float64(d.vy*dt)), single(d.vx), single(d.vy)
	}
}

type save struct {
	discs    []*disc
	values   []disc
	impulses impulses
}

func (b savingBin) SaveWorld() (any, int) {
	s := save{discs: slices.Clone(b.discs), impulses: maps.Clone(*b.cache())}
	for _, d := range b.discs {
		s.values = append(s.values, *d)
	}
	return s, SaveBytes
}

func (b savingBin) RestoreWorld(saved any) {
	s := saved.(save)
	for i, d := range s.discs {
		*d = s.values[i]
	}
	if !b.toy.ForgetsRemoved {
		b.discs = slices.Clone(s.discs)
	}
	if !b.toy.ForgetsImpulses {
		*b.cache() = s.impulses
	}
}
