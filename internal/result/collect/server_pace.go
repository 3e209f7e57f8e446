package collect

import (
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

const (
	// rateInterval is the time over which the rate of snapshots is taken.
	rateInterval = 500 * time.Millisecond
	// leastSnapshotRate, a second, is expected of a server that never did better.
	leastSnapshotRate = 10
	// catchingUp is how long after a disturbance a bot's progress still shows it.
	catchingUp = time.Second
	// slowLink is a round trip at which bots may have to wait, however fast the server.
	slowLink = time.Second
)

// bestRate is the most snapshots for each turn that bots got through two intervals in a row, at
// any time in a run. One interval would not do, since a hold-up is followed by a burst.
type bestRate struct {
	since            time.Duration
	turns, snapshots int
	last, most       float64
}

func (b *bestRate) add(at time.Duration, turns, snapshots int) {
	if b.turns == 0 {
		b.since = at
	} else if at >= b.since+rateInterval {
		rate := float64(b.snapshots) / float64(b.turns)
		*b = bestRate{since: at, last: rate, most: max(b.most, min(rate, b.last))}
	}
	b.turns, b.snapshots = b.turns+turns, b.snapshots+snapshots
}

// watchPace counts what a turn saw of the server's progress, until the server gives its own account.
func (r *Recorder) watchPace(s *span, b *bot, at time.Duration, turn *measure.Turn) {
	link := r.game.Cohorts[b.cohort].Network
	if !turn.Heard || len(r.tickEnds.times) > 0 || link.RTT+link.Jitter > slowLink || r.unexcused(b, at, catchingUp) < catchingUp {
		return
	}
	s.pace.Turns += int64(1 + turn.Missed)
	s.pace.Steps += int64(turn.Progress)
	s.pace.Snapshots += int64(turn.Snapshots)
	r.snapshotRate.add(at, 1+turn.Missed, turn.Snapshots)
}

// writePace is for a server that has not reported its ticks.
func (r *Recorder) writePace(rep *report.Report, s *span) {
	if s.pace.Turns == 0 || len(r.tickEnds.times) > 0 {
		return
	}
	settings := &r.game.Scenario.Server
	stated := settings.TickRate / float64(max(settings.SnapshotEvery, 1))
	var loss float64
	for _, cohort := range r.game.Cohorts {
		loss = max(loss, cohort.Network.Loss)
	}
	rep.Pace = new(s.pace)
	// The default of server.snapshot_every says nothing of a team's own server.
	if rep.Pace.UsualSnapshotRate = stated * (1 - loss); !r.game.Scenario.Wrote("server.snapshot_every") {
		best := min(r.snapshotRate.most, 1) * settings.TickRate
		rep.Pace.UsualSnapshotRate = max(best, min(stated, leastSnapshotRate)*(1-loss))
	}
	verdict.Derive(rep.Pace, rep)
}
