package run

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

func TestCodeThatSticksInALiveRunsLastSecond(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		side  world.Side
		stuck time.Duration
		hangs bool
	}{
		"a room hangs":   {world.Server, time.Hour, true},
		"a bot hangs":    {world.Client, time.Hour, true},
		"a room returns": {world.Server, 1500 * time.Millisecond, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var armed atomic.Bool
			stick := func(side world.Side) {
				if side == c.side && armed.Swap(false) {
					select {
					case <-time.After(c.stuck):
					case <-t.Context().Done():
					}
				}
			}
			g := toy{
				rules:      func() world.Rules { return world.Rules{Update: func(world.Room, float64) { stick(world.Server) }} },
				afterBirth: func(side world.Side, _ *skater) { stick(side) },
			}.game(t, append(brief, "duration=1400ms", "diagnosis=off")...)
			remote, _ := listen(t, g, false)
			rep := finish(t.Context(), t, liveSession(g, remote, Shard{}), func() { armed.Store(true) })
			if hung := rep.Verdict == report.WorldFault && says(rep, "hang: "); hung != c.hangs || says(rep, "may hang") {
				t.Fatal(describe(rep))
			}
			if !c.hangs && (*rep.Tick.WorkMs.Max < 1500 || strings.Contains(strings.Join(rep.Notes, ""), "had not ended")) {
				t.Errorf("the last tick counts as %v ms; %v", *rep.Tick.WorkMs.Max, rep.Notes)
			}
		})
	}
}
