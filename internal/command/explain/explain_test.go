package explain

import (
	"math"
	"strings"
	"testing"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/run"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
	"simulate.example/simulate/world"
)

// worst tells the worst episode of a cause, whose text must have some phrases.
func worst(t *testing.T, cause cause.Kind, toy toys.Toy, overrides []string, phrases ...string) *Story {
	t.Helper()
	r := toys.Open(t, toys.Record(t, toy.Game(t, overrides...), run.Options{}))
	for _, e := range r.Episodes {
		if e.Cause != cause {
			continue
		}
		story := Tell(r, e)
		var text strings.Builder
		toys.Must(t, story.WriteText(&text))
		for _, phrase := range phrases {
			if !strings.Contains(strings.Join(strings.Fields(text.String()), " "), phrase) {
				t.Errorf("no %q in\n%s", phrase, &text)
			}
		}
		return story
	}
	t.Fatalf("none of %d episodes is %s", len(r.Episodes), cause)
	return nil
}

func TestAShoveIsFoundAtItsStep(t *testing.T) {
	shove := toys.Before(101, func(row world.Row) { row.Set("z", 1) })
	s := worst(t, cause.ServerWrite, toys.Toy{Rules: shove}, nil, "101 0 1 steer=", "<- first difference; room code wrote z", "wrote z at step 101", "vanishes")
	if s.Parted != (Parting{Step: 101, Field: "z"}) || s.Step != 102 || s.Distance != 1 || len(s.Fields) != 1 {
		t.Errorf("%+v", s)
	}
}

func TestATimestepGivesItsRatio(t *testing.T) {
	s := worst(t, cause.Timestep, toys.Toy{}, []string{"prediction.timestep=17ms"}, "a ratio of 1.02.")
	if math.Abs(s.Ratio-1.02) > 1e-9 || s.Parted.Field != "x" || s.Parted.Step != s.Steps[1].Step {
		t.Errorf("%+v", s)
	}
}

func TestAServerOnlyForceGivesItsDirection(t *testing.T) {
	s := worst(t, cause.ServerOnly, toys.Toy{Floor: -1}, []string{"behavior.steer=0"}, "(0.00, 0.00, -1.00)")
	if *s.Direction != [3]float64{0, 0, -1} {
		t.Errorf("%+v", s)
	}
}

func TestALateInputIsShownOnBothSides(t *testing.T) {
	worst(t, cause.LateInput, toys.Toy{}, []string{"network.loss=25%", "prediction.input_redundancy=1"}, "(server ", "first difference; input missing", "ran with steer = ")
}

func TestHiddenStateNamesWhatIsNotRestored(t *testing.T) {
	worst(t, cause.HiddenState, toys.Toy{Limp: true}, []string{"prediction.rebase=always"}, "a step reads Count of carts/p")
	kick := toys.Before(100, func(row world.Row) { row.Body().(*toys.Cart).VX = 30 })
	worst(t, cause.HiddenState, toys.Toy{Inertia: true, Rules: kick}, []string{"schema.carts.body.vx=null"}, "does not map vx")
}

func TestAProofDoesNotContradictItself(t *testing.T) {
	others := []string{"the other bodies"}
	s := &Story{Steps: []Step{{}}, Trials: []evidence.Trial{{Vanished: true}, {Swaps: others, Field: "x", Gap: 2}, {Swaps: others, Field: "x", Vanished: true}}}
	var text strings.Builder
	if toys.Must(t, s.WriteText(&text)); strings.Contains(text.String(), "stays") || !strings.Contains(text.String(), "vanishes (x is off by 0)") {
		t.Error(&text)
	}
}

func TestEachCauseComesBeforeASecondOfAny(t *testing.T) {
	picked := Worst([]*Story{{Bot: 0, Cause: "a"}, {Bot: 1, Cause: "a"}, {Bot: 2, Cause: "a"}, {Bot: 3, Cause: "b"}}, 3)
	if len(picked) != 3 || picked[0].Bot != 0 || picked[1].Bot != 3 || picked[2].Bot != 1 {
		t.Errorf("%+v", picked)
	}
}

func TestNamesCannotDriveTheTerminal(t *testing.T) {
	const name = "\x1b[2J"
	s := &Story{Body: name, Cause: name, Fields: []string{name}, Because: []string{name}, Steps: []Step{{Notes: []string{name}}}}
	var text strings.Builder
	if toys.Must(t, s.WriteText(&text)); strings.Contains(text.String(), "\x1b") {
		t.Errorf("%q", &text)
	}
}
