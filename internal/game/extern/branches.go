package extern

import (
	"encoding/json"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern/frame"
)

// Branches implements [engine.Tracer]. Only our own Node host knows the message.
func (h *host) Branches() []engine.Branch {
	if !h.inspects {
		return nil
	}
	var text []byte
	h.begin(frame.Branches)
	h.await(awaited{description: &text})
	var branches []engine.Branch
	if h.Collect() != nil || json.Unmarshal(text, &branches) != nil {
		return nil // the host keeps a fault
	}
	for i := range branches {
		branches[i].Location = figure.Clean(branches[i].Location)
	}
	return branches
}
