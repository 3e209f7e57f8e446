package core_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/server/core"
	"simulate.example/simulate/internal/testkit/slider"
	"simulate.example/simulate/world"
)

// match is a server whose clock and players a test drives.
type match struct {
	*core.Server
	t       *testing.T
	game    *game.Game
	now     time.Duration
	players map[int]*player
}

func (m *match) Now() time.Duration    { return m.now }
func (m *match) Spend(d time.Duration) { m.now += d }

// player is a client, which knows only what the wire has told it.
type player struct {
	match  *match
	number int
	sent   int64
	// deaf loses every snapshot.
	deaf bool
	// headers are those of all the snapshots that were sent to it, and heard the last that arrived.
	headers []wire.Header
	heard   wire.Header
	mirror  *wire.Mirror
	rows    map[uint32]wire.Row
}

func start(t *testing.T, rules world.Rules, overrides ...string) *match {
	g, host := slider.World{Rules: rules}.Start(t, overrides...)
	m := &match{t: t, game: g, players: map[int]*player{}}
	var err error
	m.Server, err = core.New(core.Config{Game: g, Host: host, Clock: m, Send: func(number int, payload []byte) { m.players[number].hear(payload) }})
	m.must(err)
	t.Cleanup(m.Close)
	return m
}

func (m *match) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *match) join(number int) *player {
	m.players[number] = &player{match: m, number: number, mirror: wire.NewMirror(m.game.Layout), rows: map[uint32]wire.Row{}}
	if !m.Join(number) {
		m.t.Fatalf("player %d was refused", number)
	}
	return m.players[number]
}

// tick waits for the next deadline, unless that has passed, and runs a tick.
func (m *match) tick() *measure.Tick {
	m.t.Helper()
	m.now = max(m.now, m.Deadline())
	account, err := m.Tick()
	m.must(err)
	return account
}

// play runs ticks, after each of which every player acknowledges what it has heard.
func (m *match) play(ticks int) {
	for range ticks {
		m.tick()
		for _, p := range m.players {
			p.send(wire.Input{Ack: p.heard.Sequence})
		}
	}
}

func (p *player) hear(payload []byte) {
	var header wire.Header
	entries, err := header.Decode(payload)
	p.match.must(err)
	if p.headers = append(p.headers, header); p.deaf {
		return
	}
	p.heard = header
	p.match.must(p.mirror.Apply(entries))
	for _, row := range p.mirror.Listed {
		p.rows[row.Serial] = wire.Row{Serial: row.Serial, ID: row.ID, Own: row.Own, Values: slices.Clone(row.Values)}
	}
	for _, serial := range p.mirror.Gone {
		delete(p.rows, serial)
	}
}

// send delivers a datagram now, numbering it unless the test has.
func (p *player) send(input wire.Input) {
	if input.Sequence == 0 {
		p.sent++
		input.Sequence = p.sent
	}
	p.match.must(p.match.Receive(p.number, input.Append(nil, p.match.game.Layout.Input), p.match.now))
}

// steer sends the inputs for consecutive steps.
func (p *player) steer(first int64, steers ...float64) {
	p.send(wire.Input{Step: first + int64(len(steers)) - 1, Count: len(steers), Values: steers})
}

func (p *player) row(id string) wire.Row {
	p.match.t.Helper()
	for _, row := range p.rows {
		if row.ID == id {
			return row
		}
	}
	p.match.t.Fatalf("player %d sees %v, and not %s", p.number, p.sees(), id)
	return wire.Row{}
}

func (p *player) x(id string) float64 { return p.row(id).Values[slider.X] }

func (p *player) sees() (ids []string) {
	for row := range maps.Values(p.rows) {
		ids = append(ids, row.ID)
	}
	slices.Sort(ids)
	return ids
}

// crates are rules that open each room with crates at the given x, named a, b, c and so on.
func crates(places ...float64) world.Rules {
	return world.Rules{Opened: func(room world.Room) {
		for i, x := range places {
			room.Add("crates", string(rune('a'+i)), map[string]float64{"x": x})
		}
	}}
}

// before makes a PhysicsUpdate that acts ahead of one step.
func before(step int64, act func(world.Room)) func(world.Room, float64) {
	return func(room world.Room, _ float64) {
		if room.Step() == step-1 {
			act(room)
		}
	}
}
