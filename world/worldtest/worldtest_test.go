package worldtest_test

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"simulate.example/simulate/world"
	"simulate.example/simulate/world/runner"
	"simulate.example/simulate/world/worldtest"
)

// failures runs a test's body and returns what it failed with.
func failures(t *testing.T, body func(t testing.TB)) string {
	spy, done := &spy{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		body(spy)
	}()
	<-done
	return spy.said
}

type spy struct {
	testing.TB
	said string
}

func (s *spy) Error(args ...any) { s.said += fmt.Sprint(args...) }

func (s *spy) Fatalf(format string, args ...any) {
	s.said += fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestTeleportImpulseAndIntents(t *testing.T) {
	room := worldtest.NewRoom(t, runner.World())
	id := room.Join()
	room.Teleport("runners", id, world.Vec3{X: 4})
	room.Impulse("runners", id, world.Vec3{Y: 2})
	room.Impulse("runners", id, world.Vec3{Y: 3})
	room.SetIntent(id, "move", -1)
	room.Step(1)
	if at := room.Position("runners", id); math.Abs(at.X-3.9) > 1e-6 || math.Abs(at.Y-(5-20.0/60)/60) > 1e-6 {
		t.Errorf("after one step it is at %+v", at)
	}
	room.Wake()
	room.Step(59)
	if at := room.Position("runners", id); math.Abs(at.X+2) > 1e-4 || at.Y != 0 {
		t.Errorf("after a second it is at %+v", at)
	}
}

func TestRulesGetEventsAndTheirPanicsFail(t *testing.T) {
	game := runner.World()
	game.Rules = func(world.Context) world.Rules {
		return world.Rules{Update: func(room world.Room, _ float64) {
			for _, event := range room.Events() {
				panic(fmt.Sprintf("%s %s from %d", event.Name, event.Data, event.Player))
			}
		}}
	}
	said := failures(t, func(t testing.TB) {
		room := worldtest.NewRoom(t, game)
		room.Join()
		room.Send(room.Join(), "wave", 3)
		room.Step(1)
	})
	if !strings.Contains(said, "wave 3 from 1") || !strings.Contains(said, "worldtest_test.go:") {
		t.Errorf("the test failed with %q", said)
	}
}

func TestUnknownNamesFail(t *testing.T) {
	for want, misuse := range map[string]func(*worldtest.Room){
		"no row runners/p5":  func(r *worldtest.Room) { r.Position("runners", "p5") },
		"no row walkers/p0":  func(r *worldtest.Room) { r.Position("walkers", r.Join()) },
		`"fly" is not an in`: func(r *worldtest.Room) { r.SetIntent(r.Join(), "fly", 1) },
		`"" is not an id`:    func(r *worldtest.Room) { r.SetIntent("", "move", 1) },
	} {
		if said := failures(t, func(t testing.TB) { misuse(worldtest.NewRoom(t, runner.World())) }); !strings.Contains(said, want) {
			t.Errorf("want %q in %q", want, said)
		}
	}
}

func TestCheckFailsOnlyForWhatIsNotAllowed(t *testing.T) {
	for allow, fails := range map[string]bool{"hidden-state": false, "server-only": true} {
		t.Run(allow, func(t *testing.T) {
			t.Parallel()
			forgetful := runner.World()
			delete(forgetful.Schema[0].Body, "vy")
			var hash string
			said := failures(t, func(t testing.TB) { hash = worldtest.Check(t, forgetful, "check.allow=["+allow+"]") })
			if strings.HasPrefix(said, "hidden-state: ") != fails || hash == "" {
				t.Errorf("the hash is %q, and the test failed with %q", hash, said)
			}
		})
	}
}
