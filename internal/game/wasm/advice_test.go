package wasm

import (
	"strings"
	"testing"
)

func TestAdviceNamesTheHooksAsCDoes(t *testing.T) {
	var advice string
	for _, f := range checked(t, planted(t, "STATIC_TIMER")).Findings {
		advice += f.Fix
	}
	if !strings.Contains(advice, "read_state and write_state") || strings.Contains(advice, "readState") {
		t.Errorf("got %q", advice)
	}
}
