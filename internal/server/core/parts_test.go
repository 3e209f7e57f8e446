package core_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/server/core"
	"simulate.example/simulate/internal/testkit/slider"
	"simulate.example/simulate/world"
)

// startParted returns a match with one player, and the datagrams of its last tick.
func startParted(t *testing.T, rules world.Rules, budget int, readsParts bool) (*match, *player, *[][]byte) {
	g, host := slider.World{Rules: rules}.Start(t, "server.visible_bodies=0", fmt.Sprint("server.snapshot_bytes=", budget))
	m, sent := &match{t: t, game: g, players: map[int]*player{}}, new([][]byte)
	var err error
	m.Server, err = core.New(core.Config{
		Game: g, Host: host, Clock: m, Poll: func() { *sent = nil },
		Send: func(_ int, payload []byte) { *sent = append(*sent, slices.Clone(payload)) },
	})
	m.must(err)
	t.Cleanup(m.Close)
	p := m.join(0)
	if readsParts {
		m.AllowParts(0)
	}
	return m, p, sent
}

func movingCrates(count int) world.Rules {
	return world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
		for i := len(room.Rows("crates")); i < count; i++ {
			room.Add("crates", fmt.Sprint("c", i), nil)
		}
		for _, row := range room.Rows("crates") {
			row.Set("x", float64(room.Step()+1))
		}
	}}
}

func TestASnapshotKeepsToItsBytes(t *testing.T) {
	// Once it is known, a crate takes 7 bytes, or 6 for the first 30: 3,470 in all.
	for _, c := range []struct {
		budget     int
		readsParts bool
		datagrams  int
		complete   bool
	}{{20000, true, 4, true}, {2500, true, 3, false}, {1110, true, 1, false}, {500, true, 1, false}, {20000, false, 1, false}} {
		m, p, sent := startParted(t, movingCrates(500), c.budget, c.readsParts)
		for step := 1; step <= 30; step++ {
			account, bytes := m.tick(), 0
			for _, payload := range *sent {
				p.hear(payload)
				if bytes += len(payload); !p.mirror.Listed[0].Own || p.heard.Datagram() != int64(len(p.headers)) {
					t.Fatalf("%+v: datagram %d lacks the player's row, or is misnumbered: %+v", c, len(p.headers), p.heard)
				}
			}
			p.send(wire.Input{Ack: p.heard.Sequence})
			counted := account.Snapshots
			if bytes > c.budget || counted.Packed != 1 || counted.Extra != len(*sent)-1 || (counted.Full == 0) != p.heard.Complete || (len(counted.Stale) > 0) == p.heard.Complete && step > 1 {
				t.Fatalf("%+v: %d bytes in %d datagrams, counted as %+v", c, bytes, len(*sent), counted)
			}
		}
		if len(*sent) != c.datagrams || p.heard.Complete != c.complete || !c.readsParts && p.heard.Part != (wire.Part{}) {
			t.Errorf("%+v: %d datagrams, the last with %+v", c, len(*sent), p.heard)
		}
	}
}

func TestRowsOfALostPartAreSentAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	want := map[string][2]float64{}
	m, p, sent := startParted(t, world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
		for range 200 {
			id, field, value := fmt.Sprint("c", random.IntN(800)), random.IntN(2), float64(room.Step())
			switch row, place := room.Row("crates", id), want[id]; {
			case row == nil:
				room.Add("crates", id, nil)
				want[id] = place
			case random.IntN(10) == 0:
				row.Remove()
				delete(want, id)
			default:
				row.Set([]string{"x", "z"}[field], value)
				place[field] = value
				want[id] = place
			}
		}
	}}, 65536, true)
	whole, partial := 0, 0
	for step := 1; step <= 200; step++ {
		m.tick()
		var missing uint64
		for part, payload := range *sent {
			if p.deaf = random.IntN(4) == 0; p.deaf {
				missing |= 1 << part
			}
			p.hear(payload)
		}
		if p.heard.Step != int64(step) {
			continue
		}
		if random.IntN(3) > 0 {
			p.send(wire.Input{Ack: p.heard.Sequence, Missing: missing})
		}
		if missing != 0 {
			partial++
			continue
		}
		whole++
		for _, row := range p.rows {
			if place, exists := want[row.ID]; !row.Own && (!exists || !slices.Equal(row.Values, place[:])) || len(p.rows) != len(want)+1 {
				t.Fatalf("step %d: the player has %d rows of %d, and %s at %v, want %v", step, len(p.rows), len(want)+1, row.ID, row.Values, place)
			}
		}
	}
	if whole < 20 || partial < 20 {
		t.Errorf("%d snapshots came whole and %d in part", whole, partial)
	}
}
