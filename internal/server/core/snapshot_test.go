package core_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/testkit/slider"
	"simulate.example/simulate/world"
)

func TestARowAtRestIsSentUntilItIsAcknowledged(t *testing.T) {
	m := start(t, crates(5))
	p := m.join(0)
	for range 3 {
		if m.tick(); len(p.mirror.Listed) != 2 {
			t.Fatalf("an unacknowledged snapshot lists %d rows, want 2", len(p.mirror.Listed))
		}
	}
	p.send(wire.Input{Ack: 99})
	if m.tick(); len(p.mirror.Listed) != 2 {
		t.Error("the server believed the acknowledgement of a snapshot that it never sent")
	}
	m.play(2)
	if listed := p.mirror.Listed; len(listed) != 1 || !listed[0].Own || !p.heard.Complete || p.x("a") != 5 {
		t.Errorf("want the player's own row alone, in a complete snapshot: %d rows, %+v", len(listed), p.heard)
	}
}

func TestEverySnapshotThatArrivesLeavesTheClientRight(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := map[string][2]float64{}
	m := start(t, world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
		id, field, value := fmt.Sprint("c", random.IntN(8)), random.IntN(2), float64(random.IntN(3))
		switch row, place := room.Row("crates", id), want[id]; {
		case row == nil:
			room.Add("crates", id, nil)
			want[id] = place
		case random.IntN(6) == 0:
			row.Remove()
			delete(want, id)
		default:
			row.Set([]string{"x", "z"}[field], value)
			place[field] = value
			want[id] = place
		}
	}})
	players := []*player{m.join(0), m.join(1), m.join(2)}
	for step := 1; step <= 500; step++ {
		for _, p := range players {
			// The last player also has a blackout that outlasts what acknowledgements can cover.
			p.deaf = random.IntN(3) == 0 || p.number == 2 && step > 100 && step < 400
		}
		m.tick()
		for _, p := range players {
			if random.IntN(2) == 0 {
				p.send(wire.Input{Ack: p.heard.Sequence})
			}
			if p.heard.Step != int64(step) {
				continue
			}
			if len(p.rows) != len(want)+len(players) {
				t.Fatalf("step %d: player %d sees %v, want the players and %v", step, p.number, p.sees(), want)
			}
			for id, place := range want {
				if got := p.row(id).Values; !slices.Equal(got, place[:]) {
					t.Fatalf("step %d: player %d has %s at %v, want %v", step, p.number, id, got, place)
				}
			}
		}
	}
}

func TestTheViewIsTheNearestBodies(t *testing.T) {
	m := start(t, crates(-2, 3, 50, 101, 104), "server.visible_bodies=2")
	p := m.join(0)
	m.play(1)
	for _, leg := range []struct {
		by   float64
		want []string
	}{{0, []string{"a", "b", "p0"}}, {100, []string{"d", "e", "p0"}}, {-70, []string{"b", "c", "p0"}}} {
		p.steer(p.heard.Step+1, leg.by, 0)
		if m.play(3); !slices.Equal(p.sees(), leg.want) {
			t.Errorf("at %v the player sees %v, want %v", p.x("p0"), p.sees(), leg.want)
		}
	}
}

func TestRowsThatDoNotFitTakeTurns(t *testing.T) {
	const count = 500
	m := start(t, world.Rules{
		Opened: func(room world.Room) {
			for i := range count {
				room.Add("crates", fmt.Sprint("c", i), nil)
			}
		},
		PhysicsUpdate: func(room world.Room, _ float64) {
			for _, row := range room.Rows("crates") {
				row.Set("x", float64(room.Step()+1))
			}
		},
	}, "server.visible_bodies=0")
	p := m.join(0)
	for range 30 {
		if m.play(1); p.heard.Complete || !slices.ContainsFunc(p.mirror.Listed, func(row *wire.Row) bool { return row.Own }) {
			t.Fatalf("step %d: want an incomplete snapshot that has the player's own row", p.heard.Step)
		}
	}
	for i := range count {
		if x := p.x(fmt.Sprint("c", i)); x < 26 {
			t.Fatalf("at step 30, crate %d was last sent at step %v", i, x)
		}
	}
}

func TestSnapshotsKeepTheirRateAndSayWhenTheyWereDue(t *testing.T) {
	m := start(t, world.Rules{}, "server.snapshot_every=3", "server.pass_cost=5ms")
	p := m.join(0)
	if m.play(10); len(p.headers) != 3 {
		t.Fatalf("%d snapshots in 10 ticks, want 3", len(p.headers))
	}
	if h := p.heard; h.Step != 9 || h.Due != 9*slider.Period || h.Sent != h.Due+slider.Period/4 {
		t.Errorf("want step 9, due at 180 ms and sent 5 ms later: %+v", h)
	}
}

func TestPlayersSeeOnlyTheirOwnRoom(t *testing.T) {
	m := start(t, world.Rules{}, "server.room_size=2")
	first, second, third := m.join(0), m.join(1), m.join(2)
	if account := m.tick(); account.Rooms != 2 || account.Players != 3 || account.Bodies != 3 {
		t.Errorf("want 2 rooms, 3 players and 3 bodies: %+v", account)
	}
	if !slices.Equal(second.sees(), []string{"p0", "p1"}) || !slices.Equal(third.sees(), []string{"p2"}) || second.row("p0").Own || !second.row("p1").Own {
		t.Errorf("player 1 has %v and player 2 has %v", second.rows, third.rows)
	}
	if m.Join(1) {
		t.Error("a number was given out twice")
	}
	m.Leave(1)
	m.Leave(2)
	if account := m.tick(); account.Rooms != 1 || account.Players != 1 || !slices.Equal(first.sees(), []string{"p0"}) {
		t.Errorf("after two left there are %d rooms and %d players, and player 0 sees %v", account.Rooms, account.Players, first.sees())
	}
}
