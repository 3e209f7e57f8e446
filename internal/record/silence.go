package record

import (
	"cmp"
	"math"
	"slices"
	"time"

	"simulate.example/simulate/internal/game"
)

// staleAge is how much older than its link accounts for a stale snapshot is.
const staleAge = 500 * time.Millisecond

// disturbance is a time in which a cohort, or with no name every bot, may hear nothing.
type disturbance struct {
	from, to time.Duration
	cohort   string
}

// Disturb announces a stall or a blackout, by the time it starts. It excuses
// silence and old snapshots in a cohort, or with no name in all.
func (r *Recorder) Disturb(at, length time.Duration, cohort string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	// QUIC doubles its wait between probes, so it can take as long again to resume.
	r.disturbances = append(r.disturbances, disturbance{at, at + 2*length, cohort})
	slices.SortFunc(r.disturbances, func(a, b disturbance) int { return cmp.Compare(a.from, b.from) })
}

// patience is how much silence, and how old a snapshot, a bot's link accounts for.
type patience struct{ silence, age time.Duration }

func patienceOf(g *game.Game, cohort int) patience {
	link := g.Cohorts[cohort].Network
	between := g.Timestep.Due(int64(max(g.Scenario.Server.SnapshotEvery, 1)))
	var lost time.Duration
	if link.Loss > 0 {
		// The longest run of losses that is likelier than one in a billion.
		again := min(max(link.Loss, 1-1/max(link.Burst, 1)), 0.999)
		lost = time.Duration(math.Log(1e-9) / math.Log(again) * float64(between))
	}
	return patience{silence: between + link.Jitter + lost, age: link.RTT/2 + link.Jitter + lost}
}

// unexcused returns how much of the time before at had no disturbance for a bot.
func (r *Recorder) unexcused(b *bot, at, length time.Duration) time.Duration {
	from := at - length
	for _, d := range r.disturbances {
		start, stop := max(d.from, from), min(d.to, at)
		if start < stop && (d.cohort == "" || d.cohort == r.game.Cohorts[b.cohort].Name) {
			length -= stop - start
			from = stop
		}
	}
	return length
}

func (r *Recorder) watchSilence(b *bot, at, silence time.Duration) {
	if silence >= time.Second && r.unexcused(b, at, silence)-b.patience.silence >= time.Second {
		b.silent = true
	}
}

// watchAge marks a bot whose snapshot is a second too old, or whose snapshots stay stale for a second.
func (r *Recorder) watchAge(b *bot, at, age time.Duration) {
	if age >= staleAge {
		age = r.unexcused(b, at, age) - b.patience.age
	}
	if age < staleAge {
		b.staleSince = never
		return
	}
	b.staleSince = min(b.staleSince, at)
	if age >= time.Second || at-b.staleSince >= time.Second {
		b.stale = true
	}
}
