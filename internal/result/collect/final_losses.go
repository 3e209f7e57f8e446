package collect

import (
	"cmp"
	"slices"
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// The wire protocol's rule: a client whose acknowledgements lag by throttledAfter gets one snapshot in throttledShare.
const (
	throttledAfter = 300 * time.Millisecond
	throttledShare = 4
)

// overdue is how late snapshots must be to count as lost, where no blackout says that they are.
const overdue = 250 * time.Millisecond

// finalLosses is what was lost after a bot's last snapshot. Loss is otherwise
// counted from the gap that the next snapshot shows, and none came.
type finalLosses struct{ up, down, lateInputs int64 }

func (l *finalLosses) add(more finalLosses) {
	l.up, l.down, l.lateInputs = l.up+more.up, l.down+more.down, l.lateInputs+more.lateInputs
}

func (r *Recorder) finalLossesOf(b *bot) (lost finalLosses) {
	if !r.sequenced() {
		return lost
	}
	cohort := &r.game.Cohorts[b.cohort]
	link, settings := cohort.Network, cohort.Prediction
	oneWay, steps := link.RTT/2, func(d time.Duration) int64 { return int64((d + r.period/2) / r.period) }
	dark := func(from, to time.Duration) time.Duration { return r.covered(b, from, to, disturbance.darkUntil) }

	// Only a blackout tells the fate of inputs that nothing has answered.
	lost.up = steps(dark(b.answered, b.lastTurn)) / int64(max(settings.SendEvery, 1))
	lead := oneWay + time.Duration(settings.InputMargin)*r.period
	lastDue := b.lastTurn - lead
	lost.lateInputs = steps(dark(b.heard-oneWay-lead, lastDue))
	if dark(lastDue-1, lastDue) == 0 { // then the first packet to get through made up for a few
		lost.lateInputs = max(0, lost.lateInputs-int64(min(settings.InputRedundancy-1, settings.InputMargin)))
	}

	if r.game.Scenario.Server.Acknowledges() {
		lost.lateInputs = 0 // an input that names no step cannot be late for it
	}

	every := int64(max(r.game.Scenario.Server.SnapshotEvery, 1))
	from, to := b.heard-oneWay+r.period/2, b.lastTurn-oneWay-link.Jitter/2
	missing := r.tickEnds.between(from, to, r.period) / every
	if dark(from, to) > 0 || missing > max(throttledShare, steps(overdue+link.Jitter)/every) {
		unthrottled := min(missing, steps(throttledAfter+oneWay)/every)
		lost.down = (unthrottled + (missing-unthrottled)/throttledShare) * int64(max(b.parts, 1))
	}
	return lost
}

// sequenced is false until a numbered packet has come, and always through an adapter.
func (r *Recorder) sequenced() bool {
	return r.warmup.all.network.DownSent+r.window.all.network.DownSent > 0
}

// writeFinalLosses adds them to the figures of each cohort, of all bots, and of the last interval.
func (r *Recorder) writeFinalLosses(rep *report.Report, byCohort []finalLosses) {
	var all finalLosses
	for i, lost := range byCohort {
		all.add(lost)
		lost.addTo(rep.Cohorts[r.game.Cohorts[i].Name].Network, rep)
	}
	all.addTo(rep.Network, rep)
	all.addTo(rep.Timeline[len(rep.Timeline)-1].Network, rep)
}

func (l *finalLosses) addTo(n *report.Network, rep *report.Report) {
	if n == nil || *l == (finalLosses{}) {
		return
	}
	n.Totals.UpSent += l.up
	n.Totals.DownSent += l.down
	if n.Totals.InputsDue += l.lateInputs; l.lateInputs > 0 {
		n.LateInputs = new(*cmp.Or(n.LateInputs, new(int64)) + l.lateInputs)
	}
	verdict.Derive(n, rep)
}

// tickEnds is when the latest ticks that could send snapshots ended. A server that is stalled sends none, and so loses none.
type tickEnds struct {
	times   []time.Duration
	trimmed bool
}

const keptTickEnds = 4096

func (t *tickEnds) add(at time.Duration, tick *measure.Tick) {
	if len(t.times) == 2*keptTickEnds {
		t.times, t.trimmed = slices.Delete(t.times, 0, keptTickEnds), true
	}
	if tick.Passes > 0 {
		t.times = append(t.times, at+tick.Work)
	}
}

// between counts those in a stretch of time. Any that are no longer kept are taken to have been punctual.
func (t *tickEnds) between(from, to, period time.Duration) int64 {
	first, _ := slices.BinarySearch(t.times, from)
	end, _ := slices.BinarySearch(t.times, to)
	count := int64(max(0, end-first))
	if t.trimmed {
		count += int64(max(0, min(to, t.times[0])-from) / period)
	}
	return count
}
