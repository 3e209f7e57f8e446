package run

import (
	"strings"
	"testing"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/testkit/pile"
	"simulate.example/simulate/report"
)

const unsyncedTimer = "schema.players.state=[]"

func playPile(t *testing.T, toy pile.Toy, overrides ...string) *report.Mispredictions {
	t.Helper()
	rep, err := New(toy.MustGame(t, overrides...), Options{Virtual: true, Checked: &report.Check{}}).Run(t.Context())
	if err != nil || rep.Verdict != report.Pass {
		t.Fatalf("%v: %+v", err, rep)
	}
	return rep.Mispredictions
}

// everyBody sums a figure over the bots' own bodies and the others.
func everyBody(m *report.Mispredictions, figure func(*report.Corrections) int64) int64 {
	return figure(&m.Corrections) + figure(&m.Others)
}

func countOf(m *report.Mispredictions) int64 {
	return everyBody(m, func(c *report.Corrections) int64 { return c.Count })
}

func causedBy(m *report.Mispredictions, kind cause.Kind) int64 {
	return everyBody(m, func(c *report.Corrections) int64 { return c.Causes[string(kind)] + c.Mixed[string(kind)] })
}

func blamedOn(m *report.Mispredictions, variable string) int64 {
	return everyBody(m, func(c *report.Corrections) (count int64) {
		for _, culprit := range c.Culprits {
			if culprit.Variable == variable {
				count += culprit.Count
			}
		}
		return count
	})
}

func TestOnlyTheWholeWorldTakesBackWhatNoRowHolds(t *testing.T) {
	t.Parallel()
	// The lone player's timer is in no row. It starts with the bot's first dash on both sides.
	play := func(mode string) *report.Mispredictions {
		return playPile(t, pile.Toy{}, unsyncedTimer, "schema.boxes.count=0", "schema.players.spawn.y=9", "warmup=3s", "prediction.rebase=always", "prediction.rollback="+mode, "diagnosis=off")
	}
	rows, whole, rebuilt := play("rows"), play("world"), play("rebuild")
	if rows.Count == 0 || rebuilt.Count == 0 || whole.Count != 0 {
		t.Errorf("mispredicted %d with rows, %d with rebuild, and %d with world; want none with only the last", rows.Count, rebuilt.Count, whole.Count)
	}
	// Every snapshot, which is two steps after the last, takes one restore and one save, or one rebuild.
	if got, n := whole.Rollback, whole.Judged; got.Restores != n || got.Saves != n || got.Steps != 2*n || got.Rebuilds != 0 || *got.BytesPerBot != pile.SaveBytes {
		t.Errorf("world took %+v in %d snapshots", got, n)
	}
	if got := rebuilt.Rollback; *got != (report.Rollback{Rebuilds: rebuilt.Judged}) || rows.Rollback != nil {
		t.Errorf("rebuild took %+v in %d snapshots, and rows %+v", got, rebuilt.Judged, rows.Rollback)
	}
}

func TestAWorldWithoutTheHooksCannotRollBackWhole(t *testing.T) {
	_, err := pile.Toy{Unsaved: true}.Game("cohorts=[{name: some, count: 1, prediction: {rollback: world}}]")
	if err == nil || !strings.Contains(err.Error(), "world.Saver") {
		t.Errorf("got %v", err)
	}
}

func TestCausesBeneathASolver(t *testing.T) {
	t.Parallel()
	// The wind makes more rebases. Each by rows leaves the solver with wrong data, which is a cause of its own.
	for mode, percent := range map[string]int64{"world": 90, "rows": 70} {
		clean := playPile(t, pile.Toy{}, "prediction.rollback="+mode, "warmup=500ms", "duration=2s")
		if n := countOf(clean); n == 0 || causedBy(clean, cause.HiddenState) != n || blamedOn(clean, cause.Solver) < n/2 || blamedOn(clean, "cooldown") != 0 {
			t.Errorf("%s: the clean pile has %+v and %+v", mode, clean.Culprits, clean.Others.Culprits)
		}
		windy := playPile(t, pile.Toy{Wind: 5}, "prediction.rollback="+mode, "warmup=500ms", "duration=2s")
		if more := countOf(windy) - countOf(clean); more < 100 || causedBy(windy, cause.ServerOnly) < more*percent/100 {
			t.Errorf("%s: the wind added %d mispredictions, and is named for %d", mode, more, causedBy(windy, cause.ServerOnly))
		}
	}
}

func TestASolverHidesTheWindOfAWorldThatCannotBeSaved(t *testing.T) {
	t.Parallel()
	if m := playPile(t, pile.Toy{Wind: 5, Unsaved: true}, "duration=1s"); causedBy(m, cause.HiddenState) < countOf(m)/2 || blamedOn(m, cause.Solver) != 0 {
		t.Errorf("causes = %v and %v", m.Causes, m.Others.Causes)
	}
}

func TestARestoreThatIsNotExactProvesNothing(t *testing.T) {
	t.Parallel()
	if m := playPile(t, pile.Toy{ForgetsImpulses: true}, "duration=2s"); countOf(m) == 0 || causedBy(m, cause.HiddenState) != countOf(m) {
		t.Errorf("causes = %v and %v", m.Causes, m.Others.Causes)
	}
}

func TestATimerIsNamedBeneathASolver(t *testing.T) {
	t.Parallel()
	m := playPile(t, pile.Toy{}, unsyncedTimer, "duration=3s")
	if blamedOn(m, "cooldown") == 0 || causedBy(m, cause.HiddenState) != countOf(m) {
		t.Errorf("got %+v", m.Corrections)
	}
}

func TestTheNetworkAndOtherPlayersAreNamedBeneathASolver(t *testing.T) {
	t.Parallel()
	late := playPile(t, pile.Toy{}, "network.loss=30%", "prediction.input_redundancy=1", "behavior.move.every=100ms", "prediction.rollback=world", "duration=2s")
	if got := late.Causes[string(cause.LateInput)]; got < late.Count/2 || causedBy(late, cause.ServerOnly)+causedBy(late, cause.OtherBody) != 0 {
		t.Errorf("with lost inputs, causes = %v and %v", late.Causes, late.Others.Causes)
	}
	shared := playPile(t, pile.Toy{}, "server.room_size=2", "prediction.rollback=world", "duration=2s")
	if causedBy(shared, cause.OtherBody) < countOf(shared)/2 || causedBy(shared, cause.ServerOnly) != 0 || !strings.Contains(shared.Others.Culprits[0].Message, "players/*") {
		t.Errorf("with another player, causes = %v and culprits = %v", shared.Others.Causes, shared.Others.Culprits)
	}
}

func TestABodyThatASnapshotLeftOutIsStaleAndNotRounded(t *testing.T) {
	t.Parallel()
	m := playPile(t, pile.Toy{Wind: 5}, "server.snapshot_bytes=250", "prediction.rollback=world", "duration=1s")
	if causedBy(m, cause.Precision) != 0 || causedBy(m, cause.OtherBody) == 0 || causedBy(m, cause.ServerOnly) < countOf(m)/2 {
		t.Errorf("causes = %v and %v", m.Causes, m.Others.Causes)
	}
}
