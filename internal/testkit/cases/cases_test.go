package cases_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/testkit/cases"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string, overrides ...string) *game.Game {
	t.Helper()
	scenario, err := scenarios.Load(path, append([]string{"ramp=0s", "warmup=1s", "duration=4s"}, overrides...)...)
	must(t, err)
	g, err := load.Game(t.Context(), scenario, nil)
	must(t, err)
	return g
}

// play skips the check, so that whatever is found is the run's.
func play(t *testing.T, g *game.Game) *report.Report {
	t.Helper()
	rep, err := run.Virtual(t.Context(), g, run.Options{Checked: &report.Check{}})
	must(t, err)
	return rep
}

// wantOnly holds every misprediction of a run to one culprit, whose message has the wanted one in it.
func wantOnly(t *testing.T, rep *report.Report, want report.Culprit) {
	t.Helper()
	m := rep.Mispredictions
	if m == nil || m.Count == 0 {
		t.Fatalf("nothing was mispredicted: %s %v", rep.Verdict, rep.Reasons)
	}
	want.Count = m.Count - m.Causes["unexamined"]
	if len(m.Culprits) > 0 && strings.Contains(m.Culprits[0].Message, want.Message) {
		want.Message = m.Culprits[0].Message
	}
	if diff := cmp.Diff([]report.Culprit{want}, m.Culprits); diff != "" || m.Causes[want.Cause] != want.Count {
		t.Errorf("causes %v; notes %v; culprits (-want +got):\n%s", m.Causes, rep.Notes, diff)
	}
}

func wantNothing(t *testing.T, rep *report.Report) {
	t.Helper()
	if m := rep.Mispredictions; rep.Verdict != report.Pass || m.Judged == 0 || m.Count != 0 || m.Culprits == nil || len(m.Culprits) > 0 {
		t.Errorf("%s %v: %+v", rep.Verdict, rep.Reasons, m)
	}
}

func TestEachGameGetsItsCulpritAndItsTwinNone(t *testing.T) {
	for name, want := range map[string]report.Culprit{
		"cooldown-in-update": {Cause: "per-frame", Body: "players/*", Field: "cooldown", Hook: "update"},
		"frame-time":         {Cause: "per-frame", Variable: "frameTime", Hook: "update"},
		"empty-gun":          {Cause: "hidden-state", Body: "players/*", Variable: "ammo"},
		"flag-overflow":      {Cause: "overflow", Body: "players/*", Field: "flags", Value: 131072, Message: "131072 in a u16"},
		"wide-box":           {Cause: "overflow", Body: "boxes/0", Field: "half", Value: 300, Message: "300 in a u8"},
		"unseen-wall":        {Cause: "other-body", Body: "walls/0", Sight: "out-of-view", Message: "not in view; try a higher server.visible_bodies"},
		"conveyor":           {Cause: "other-body", Body: "belts/0", Field: "vx", Sight: "stale", Message: "stale"},
		"idle-on-missing":    {Cause: "late-input", Message: "missing_input: repeat"},
		"yaw-range":          {Cause: "server-only", Body: "players/*", Field: "yaw", Message: "a whole turn apart"},
	} {
		t.Run(name, func(t *testing.T) {
			wantOnly(t, play(t, open(t, cases.Write(t, name, false))), want)
			wantNothing(t, play(t, open(t, cases.Write(t, name, true))))
		})
	}
}

func TestRandomnessFarFromTheSpawnIsReportedWithItsLine(t *testing.T) {
	rep := play(t, open(t, cases.Write(t, "far-teleporter", false), "duration=20s"))
	if f := rep.Check.Findings; rep.Verdict != report.WorldFault || f[0].Kind != "random" || f[0].Location == nil || !strings.HasSuffix(*f[0].Location, "world.ts:7") {
		t.Errorf("%s: %+v", rep.Verdict, f)
	}
	var text strings.Builder
	if must(t, rep.WriteText(&text)); !strings.HasSuffix(text.String(), " --hunt 20s\n") {
		t.Errorf("the plain check passes, so the next command must be a hunt:\n%s", &text)
	}
	wantNothing(t, play(t, open(t, cases.Write(t, "far-teleporter", true), "duration=20s")))
}
