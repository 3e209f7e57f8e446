package replay

import (
	"strings"
	"testing"

	"simulate.example/simulate/internal/run"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
	"simulate.example/simulate/world"
)

func TestAReplaySaysIfTheEngineIsSetUpOtherwise(t *testing.T) {
	t.Parallel()
	g := toys.Toy{}.Game(t)
	g.Solver = world.Solver{Workers: 4, Precision: "single"}
	file := toys.Record(t, g, run.Options{})
	for today, want := range map[world.Solver]string{
		g.Solver:                          "",
		{}:                                "",
		{Workers: 1, Precision: "single"}: "had 4 workers, and has 1 today",
		{Workers: 4, Precision: "double"}: "had single precision, and has double today",
	} {
		g.Solver = today
		if notes := strings.Join(replay(t, g, file).Notes, "\n"); !strings.Contains(notes, want) || want == "" && notes != "" {
			t.Errorf("with %+v the notes are %q, want %q", today, notes, want)
		}
	}
}
