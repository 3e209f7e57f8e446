package run

import (
	"errors"
	"fmt"
	"time"

	"simulate.example/simulate/report"
)

// Shard is share Index, from 0, of a run in Count shares.
type Shard struct {
	Index, Count int
	// Wait is how long past the ramp the server waits for the other shards' bots.
	Wait time.Duration
	// Start, if set, is when to begin measuring a server that cannot count the shards' bots.
	Start time.Time
}

// Check says what is wrong with running this share of so many bots, if anything.
func (s Shard) Check(bots int, remote bool) error {
	switch {
	case s.Count > 1 && !remote:
		return errors.New("shards share one server: start it with `simulate serve`, and name it with --server")
	case s.Count > bots:
		return fmt.Errorf("%d shards cannot share %d bots; use fewer shards", s.Count, bots)
	}
	return nil
}

// span returns the shard's run of a scenario's bot numbers, from first to before end.
func (s Shard) span(bots int) (first, end int) {
	count := max(1, s.Count)
	return bots * s.Index / count, bots * (s.Index + 1) / count
}

// owns reports whether a bot that was added to a scenario's own falls to this shard.
func (s Shard) owns(bot, bots int) bool { return (bot-bots)%max(1, s.Count) == s.Index }

// beginByClock opens the window of a shard whose server cannot say when the others are
// ready. The report keeps the time, so that a merge can tell whether they measured together.
func (l *liveRun) beginByClock() {
	begin := l.now() + l.game.Scenario.Warmup
	if start := l.options.Shard.Start; !start.IsZero() {
		begin = max(begin, start.Sub(l.shared.Epoch))
	}
	l.timetable.schedule(begin)
	l.recorder.Amend(func(rep *report.Report) { rep.Shard.Began = l.shared.Epoch.Add(begin).UTC() })
}
