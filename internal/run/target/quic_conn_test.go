package target

import (
	"strings"
	"testing"

	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/scenarios"
)

func TestSilenceIsBlamedOnWhatIsKnown(t *testing.T) {
	for want, c := range map[string]struct {
		loss    float64
		reached bool
	}{
		"loses 100% of its packets; lower network.loss": {1, true},
		"the server was reached at the start":           {0.01, true},
		"check that the server is running":              {0, false},
	} {
		var calls caller
		calls.reached.Store(c.reached)
		if err := calls.blameSilence(quic.ErrNoAnswer, scenarios.Network{Loss: c.loss}); !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
