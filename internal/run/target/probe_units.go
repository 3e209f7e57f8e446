package target

import (
	"fmt"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/net/wire"
)

const (
	// A probe's clock is held to ours over so long, and so many lines. Lines are
	// counted too, since those that waited for a starved generator are all read at once.
	clockSpan, clockLines = 2 * time.Second, 10
	// slowestClock is how many times slower than ours it may seem. The nearest wrong unit is 1,000.
	slowestClock = 100
	// coarsestClock allows for a clock that moves in steps, as those of Windows do.
	coarsestClock = 20 * time.Millisecond
)

// probeUnits finds times that cannot be nanoseconds.
type probeUnits struct {
	// ours and theirs are the two clocks as they were so many lines ago.
	ours, theirs time.Duration
	lines        int
	// longest is the most work that any tick has had.
	longest time.Duration
}

// check takes a line that was read at now, and says what is impossible in it, or nothing.
func (p *probeUnits) check(t *wire.Telemetry, now time.Duration) (mistake string) {
	for i := range t.Ticks {
		tick := &t.Ticks[i]
		if since := t.Now - tick.Start; tick.Work > max(since, 0)+coarsestClock {
			return fmt.Sprintf(`the probe says that a tick took %s, but it began only %s before the line was sent; send "now", "start" and "work" in nanoseconds`, millis(tick.Work), millis(since))
		}
		p.longest = max(p.longest, tick.Work)
	}
	if p.lines >= clockLines && now-p.ours >= clockSpan {
		if ours, theirs := now-p.ours, t.Now-p.theirs; theirs < ours/slowestClock {
			return fmt.Sprintf(`the probe's clock moved %s in %s; send "now", and every other time, in nanoseconds`, millis(theirs), millis(ours))
		}
		p.lines = 0
	}
	if p.lines++; p.lines == 1 {
		p.ours, p.theirs = now, t.Now
	}
	return ""
}

func millis(d time.Duration) string { return figure.Millis(d.Seconds() * 1000) }
