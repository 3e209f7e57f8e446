package target

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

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
