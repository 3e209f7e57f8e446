package run_test

import (
	"math"
	"slices"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/testkit/recordingtest"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

// savedBattery is a battery that can be saved.
type savedBattery struct {
	battery
	// creeps moves each body by the world's age, which no row tells.
	creeps bool
	age    float64
}

func (b *savedBattery) Step(dt float64) {
	b.battery.Step(dt)
	for _, p := range b.pieces {
		if b.creeps && !p.proxy {
			p.pose.X += math.Mod(b.age, 5) / 10
		}
	}
	b.age++
}

type batterySave struct {
	was    savedBattery
	pieces []piece
}

func (b *savedBattery) SaveWorld() (any, int) {
	saved := batterySave{was: *b}
	saved.was.pieces = slices.Clone(b.pieces)
	for _, p := range b.pieces {
		saved.pieces = append(saved.pieces, *p)
	}
	return saved, 0
}

func (b *savedBattery) RestoreWorld(value any) {
	saved := value.(batterySave)
	b.age, b.pieces = saved.was.age, slices.Clone(saved.was.pieces)
	for i, p := range b.pieces {
		*p = saved.pieces[i]
	}
}

// savedGunnery has a savedBattery on both sides.
type savedGunnery struct {
	gun
	creeps   bool
	rollback string
	rules    world.Rules
}

func (g savedGunnery) play(t *testing.T, overrides ...string) *report.Report {
	t.Helper()
	definition := &world.Definition{Name: "gunnery", New: func(context world.Context) world.Stepper {
		return &savedBattery{battery: battery{gun: g.gun, rows: context.Rows}, creeps: g.creeps}
	}, Rules: func(world.Context) world.Rules { return g.rules }}
	scenario := gunnery{}.game(t, overrides...).Scenario
	scenario.Prediction.Rollback = g.rollback
	resolved, err := game.Resolve(scenario, game.FromGo(definition, nil))
	recordingtest.Must(t, err)
	rep, err := run.Virtual(t.Context(), resolved, run.Options{Checked: &report.Check{}})
	recordingtest.Must(t, err)
	if rep.Verdict != report.Pass {
		t.Fatalf("%s: %v", rep.Verdict, rep.Reasons)
	}
	return rep
}

func TestSpawnsLastThroughEveryRollback(t *testing.T) {
	t.Parallel()
	// Only a restored world still knows the age of a shell that its step had removed.
	for _, mode := range []string{"world", "rebuild"} {
		m := savedGunnery{gun: gun{splits: true, kick: 0.2, forgets: mode == "world"}, rollback: mode}.play(t, "prediction.rebase=always").Mispredictions
		if s, all := m.Spawns, (report.Sides{Both: 108}); s.Made != all || s.Removed != all || s.Count+s.Withdrawn+m.Count != 0 || m.Rollback.Restores+m.Rollback.Rebuilds == 0 {
			t.Errorf("%s: %+v, and %d of the gunners", mode, s, m.Count)
		}
	}
}

func TestOtherPlayersMayFireInATrialFromASave(t *testing.T) {
	t.Parallel()
	m := savedGunnery{creeps: true}.play(t, "prediction.rebase=always", "server.snapshot_every=3", "ramp=300ms").Mispredictions
	if m.Count == 0 || m.Causes["hidden-state"] != m.Count {
		t.Errorf("want only hidden-state; got %d: %v %+v", m.Count, m.Causes, m.Culprits)
	}
}

func TestAWorldWithNoSolverIsNotSaidToHaveOne(t *testing.T) {
	t.Parallel()
	m := savedGunnery{gun: gun{jammed: true}, creeps: true}.play(t, "prediction.rebase=always", "duration=1s").Mispredictions
	if len(m.Culprits) != 1 || m.Culprits[0].Variable != "age" {
		t.Errorf("want only the variable age: %+v", m.Culprits)
	}
}

func TestRoomCodeMayMoveAProxyAsATrialFromASaveBegins(t *testing.T) {
	t.Parallel()
	// Only the first gunner is moved, so the others' errors are the world's own.
	shove := world.Rules{PhysicsUpdate: func(room world.Room, _ float64) {
		for _, row := range room.Rows("gunners")[:min(1, len(room.Rows("gunners")))] {
			row.Set("x", row.Get("x")+1)
		}
	}}
	m := savedGunnery{gun: gun{jammed: true}, creeps: true, rules: shove}.play(t, "prediction.rebase=always", "duration=1s").Mispredictions
	if m.Causes["hidden-state"] == 0 || m.Causes["unknown"] != 0 {
		t.Errorf("%v", m.Causes)
	}
}
