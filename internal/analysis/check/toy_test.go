package check_test

import (
	"math"
	"slices"

	"simulate.example/simulate/world"
)

// toyScenario suits the toys of both languages.
const toyScenario = `
world: toy
schema:
  walkers:
    owned: true
    fields: {x: f32, y: f32, vx: f32, vy: f32, move: f32, jump: u8, memo: u32}
    body: {x: x, y: y, vx: vx, vy: vy}
    intents: [move, jump]
    state: [memo]
    spawn: {x: {between: [-500, 500]}}
behavior:
  jump: {press: 50ms, every: 1500ms}
`

type walker struct {
	id                 string
	x, y, vx, vy       float64
	move, jump         float64
	memo, hidden, kept float64
}

// toy is a pure world of walkers. A quirk, run before they move, makes it another.
type toy struct {
	walkers []*walker
	quirk   func(t *toy)
	// members, if set, replaces the list of walkers to move.
	members map[*walker]bool
	skipsVX bool
}

func (t *toy) CreateBody(_, id string, _ world.Record) world.Body {
	w := &walker{id: id}
	if t.walkers = append(t.walkers, w); t.members != nil {
		t.members[w] = true
	}
	return w
}

func (t *toy) RemoveBody(body world.Body) {
	t.walkers = slices.DeleteFunc(t.walkers, func(w *walker) bool { return w == body })
	delete(t.members, body.(*walker))
}

func (t *toy) ReadPose(body world.Body, into *world.Pose) {
	w, before := body.(*walker), into.VX
	if *into = (world.Pose{X: w.x, Y: w.y, VX: w.vx, VY: w.vy, QW: 1}); t.skipsVX {
		into.VX = before
	}
}

func (t *toy) WritePose(body world.Body, pose world.Pose) {
	w := body.(*walker)
	w.x, w.y, w.vx, w.vy = pose.X, pose.Y, pose.VX, pose.VY
}

func (t *toy) ReadState(body world.Body, into world.Record) {
	if into.Has("memo") {
		into.Set("memo", body.(*walker).memo)
	}
}

func (t *toy) WriteState(body world.Body, state world.Record) {
	if state.Has("memo") {
		body.(*walker).memo = state.Get("memo")
	}
}

func (t *toy) ApplyIntent(_ string, body world.Body, record world.Record) {
	w := body.(*walker)
	if record.Has("move") {
		w.move, w.jump = record.Get("move"), record.Get("jump")
	}
	w.vx = float64(w.vx*0.75) + float64(w.move*1.5)
	if w.jump != 0 && w.y == 0 {
		w.vy = 8
	}
}

func (t *toy) Step(dt float64) {
	if t.quirk != nil {
		t.quirk(t)
	}
	if t.members != nil {
		for w := range t.members {
			w.advance(dt)
		}
		return
	}
	for _, w := range t.walkers {
		w.advance(dt)
	}
}

func (w *walker) advance(dt float64) {
	w.vy -= float64(20 * dt)
	w.x += float64(w.vx * dt)
	if w.y += float64(w.vy * dt); w.y <= 0 {
		w.y, w.vy = 0, 0
	}
}

func (w *walker) takesOff() bool { return w.jump != 0 && w.y == 0 }

// counter is the declared field of a mended toy, and else one that the schema does not know.
func (w *walker) counter(mended bool) *float64 {
	if mended {
		return &w.memo
	}
	return &w.hidden
}

// each makes a toy whose quirk visits every walker.
func each(visit func(w *walker)) *toy {
	return &toy{quirk: func(t *toy) {
		for _, w := range t.walkers {
			visit(w)
		}
	}}
}

// overlap is how far a must move to be half way out of b.
func overlap(a, b *walker) float64 {
	gap := a.x - b.x
	if gap == 0 || math.Abs(gap) >= 1 {
		return 0
	}
	return (math.Copysign(1, gap) - gap) / 2
}
