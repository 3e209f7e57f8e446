package target

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// TestMain makes this program an embedded server that never gets ready.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, ChildCommand) {
		time.Sleep(time.Minute)
		return
	}
	m.Run()
}

func TestAServerThatIsNeverReadyIsGivenUpOn(t *testing.T) {
	t.Parallel()
	_, err := startChild(t.Context(), &scenarios.Scenario{}, io.Discard, time.Millisecond)
	if _, unreachable := errors.AsType[*UnreachableError](err); !unreachable || !strings.Contains(err.Error(), "was not ready in 1ms") {
		t.Error(err)
	}
}

func TestARoundTripThatOurQueuesLengthenedIsTold(t *testing.T) {
	g := &game.Game{Scenario: &scenarios.Scenario{}, Cohorts: []game.Cohort{{Name: "default", Play: scenarios.Play{Network: scenarios.Network{RTT: 60 * time.Millisecond}}}}}
	for rtt, want := range map[float64]string{60: "", 76: "", 98: "was 98 ms on a link of 60 ms"} {
		rep := &report.Report{
			Network: &report.Network{},
			World:   report.World{PeriodMs: 16.7},
			Cohorts: map[string]*report.Cohort{"default": {Network: &report.Network{RTTMs: report.Spread{P50: &rtt}}}},
		}
		if ownDelay(g)(rep); *rep.Network.OwnDelayMs != rtt-60 || !strings.Contains(strings.Join(rep.Notes, ""), want) || (len(rep.Notes) == 0) != (want == "") {
			t.Errorf("%v ms: %q", rtt, rep.Notes)
		}
	}
}
