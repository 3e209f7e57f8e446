package core_test

import (
	"testing"

	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/world"
)

// Each case sends its datagrams after step 2, and is judged after step 6.
func TestEachStepGetsItsOwnInput(t *testing.T) {
	for name, c := range map[string]struct {
		missing   string
		send      func(p *player)
		x         float64
		due, late int64
	}{
		"none yet":           {"repeat", func(*player) {}, 0, 0, 0},
		"all in time":        {"repeat", func(p *player) { p.steer(3, 1, 2, 4, 8) }, 15, 4, 0},
		"sent twice":         {"repeat", func(p *player) { p.steer(3, 1, 2, 4); p.steer(4, 2, 4, 8) }, 15, 4, 0},
		"starting later":     {"repeat", func(p *player) { p.steer(5, 4, 8) }, 12, 2, 0},
		"a gap is repeated":  {"repeat", func(p *player) { p.steer(3, 1); p.steer(6, 8) }, 11, 4, 2},
		"a gap is idle":      {"idle", func(p *player) { p.steer(3, 1); p.steer(6, 8) }, 9, 4, 2},
		"partly late":        {"repeat", func(p *player) { p.steer(1, 100, 100, 1, 2, 4, 8) }, 15, 4, 0},
		"late but the last":  {"repeat", func(p *player) { p.steer(1, 100, 2) }, 8, 4, 4},
		"too far ahead":      {"repeat", func(p *player) { p.steer(3, 1, 2, 4, 8); p.steer(3+256, 100) }, 15, 4, 0},
		"late and overtaken": {"repeat", func(p *player) { p.sent = 5; p.steer(2, 2); p.sent = 3; p.steer(1, 100) }, 8, 4, 4},
	} {
		t.Run(name, func(t *testing.T) {
			m := start(t, world.Rules{}, "server.missing_input="+c.missing)
			p := m.join(0)
			m.play(2)
			c.send(p)
			m.play(4)
			if h := p.heard; p.x("p0") != c.x || h.InputsDue != c.due || h.InputsLate != c.late {
				t.Errorf("x is %v, with %d of %d inputs late; want %v, with %d of %d", p.x("p0"), h.InputsLate, h.InputsDue, c.x, c.late, c.due)
			}
		})
	}
}

func TestSnapshotsEchoTheNewestDatagram(t *testing.T) {
	m := start(t, world.Rules{})
	p := m.join(0)
	m.tick()
	arrived := m.now
	p.send(wire.Input{Sequence: 7})
	m.tick()
	p.send(wire.Input{Sequence: 6})
	if err := m.Receive(0, []byte("hello"), m.now); err == nil {
		t.Error("a malformed datagram was taken")
	}
	if m.tick(); p.heard.Echo != 7 || p.heard.EchoArrived != arrived || p.heard.Received != 2 {
		t.Errorf("want the echo of datagram 7 at %v, and 2 received: %+v", arrived, p.heard)
	}
}
