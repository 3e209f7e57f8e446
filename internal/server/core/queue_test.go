package core_test

import (
	"testing"

	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/world"
)

// Each case sends its datagrams after step 2, and is judged after step 5.
func TestInputsThatNameNoStep(t *testing.T) {
	four := func(p *player) { p.steer(1, 1, 2, 4, 8) }
	for name, c := range map[string]struct {
		settings []string
		send     func(p *player)
		x        float64
		want     wire.Acknowledgement
	}{
		"none yet":             {[]string{"server.inputs=queue"}, func(*player) {}, 0, wire.Acknowledgement{}},
		"each once":            {[]string{"server.inputs=queue"}, four, 15, wire.Acknowledgement{Applied: 4}},
		"sent twice":           {[]string{"server.inputs=queue"}, func(p *player) { four(p); p.steer(3, 4, 8, 16) }, 31, wire.Acknowledgement{Applied: 5}},
		"two were lost":        {[]string{"server.inputs=queue"}, func(p *player) { p.steer(1, 1); p.steer(4, 8) }, 9, wire.Acknowledgement{Applied: 4, Dropped: 2}},
		"one a tick":           {[]string{"server.inputs=queue", "server.inputs_per_tick=1"}, four, 7, wire.Acknowledgement{Applied: 3, Queued: 2}},
		"a short queue":        {[]string{"server.inputs=queue", "server.input_queue=2"}, four, 12, wire.Acknowledgement{Applied: 4, Dropped: 2}},
		"the newest repeats":   {[]string{"server.inputs=newest"}, four, 24, wire.Acknowledgement{Applied: 4, Dropped: 3, Repeated: 2}},
		"the newest then idle": {[]string{"server.inputs=newest", "server.missing_input=idle"}, four, 8, wire.Acknowledgement{Applied: 4, Dropped: 3, Repeated: 2}},
	} {
		t.Run(name, func(t *testing.T) {
			m := start(t, world.Rules{}, c.settings...)
			p, idle := m.join(0), m.join(1)
			m.play(2)
			c.send(p)
			m.play(3)
			if got := p.heard.Acknowledgement; p.x("p0") != c.x || got != c.want || !p.heard.Acknowledges || p.heard.Step != 5 {
				t.Errorf("x is %v at step %d, with %+v; want %v, with %+v", p.x("p0"), p.heard.Step, got, c.x, c.want)
			}
			if idle.x("p1") != 0 || idle.heard.Acknowledgement != (wire.Acknowledgement{}) {
				t.Errorf("a player who sent nothing is at %v, with %+v", idle.x("p1"), idle.heard.Acknowledgement)
			}
		})
	}
}

func TestOnePlayersQueueDoesNotMoveAnother(t *testing.T) {
	m := start(t, world.Rules{}, "server.inputs=queue")
	a, b := m.join(0), m.join(1)
	m.play(1)
	a.steer(1, 1, 1, 1, 1, 1)
	b.steer(1, 10, 20)
	if m.tick(); a.x("p0") != 5 || a.x("p1") != 30 || a.heard.Queued != 5 || b.heard.Queued != 2 {
		t.Errorf("they are at %v and %v, with queues of %d and %d", a.x("p0"), a.x("p1"), a.heard.Queued, b.heard.Queued)
	}
}

func TestALatchKeepsAPressForOneStep(t *testing.T) {
	for name, c := range map[string]struct {
		settings []string
		send     func(m *match, p *player)
		// x is with the latch, and unlatched without it.
		x, unlatched float64
	}{
		"overtaken by a newer input": {[]string{"server.inputs=newest"}, func(_ *match, p *player) { p.steer(1, 1, 0) }, 1, 0},
		"pushed out of the queue":    {[]string{"server.inputs=queue", "server.input_queue=1"}, func(_ *match, p *player) { p.steer(1, 1, 0) }, 1, 0},
		"late for its step":          {nil, func(_ *match, p *player) { p.steer(1, 1, 0) }, 1, 0},
		"late and sent twice":        {nil, func(m *match, p *player) { p.steer(1, 1, 0); m.play(2); p.steer(1, 1, 0) }, 1, 0},
		"used and sent again":        {nil, func(m *match, p *player) { p.steer(3, 1, 0); m.play(2); p.steer(3, 1, 0) }, 1, 1},
		"held since the last step":   {[]string{"server.inputs=newest"}, func(m *match, p *player) { p.steer(1, 1); m.play(1); p.steer(2, 1, 0) }, 1, 1},
	} {
		for latch, want := range map[string]float64{"[steer]": c.x, "[]": c.unlatched} {
			m := start(t, world.Rules{}, append(c.settings, "server.latch="+latch)...)
			p := m.join(0)
			m.play(2)
			c.send(m, p)
			if m.play(4); p.x("p0") != want {
				t.Errorf("%s, with a latch of %s: x is %v, want %v", name, latch, p.x("p0"), want)
			}
		}
	}
}
