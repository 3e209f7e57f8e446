package collect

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
	from, length time.Duration
	cohort       string
	// dark says that packets are lost, not held up.
	dark bool
}

func (d disturbance) end() time.Duration { return d.from + d.length }

// resumed allows for QUIC, which doubles its wait between probes and so can take as long again.
func (d disturbance) resumed() time.Duration { return d.end() + d.length }

func (d disturbance) darkUntil() time.Duration {
	if d.dark {
		return d.end()
	}
	return d.from
}

func (r *Recorder) affects(d disturbance, b *bot) bool {
	return d.cohort == "" || d.cohort == r.game.Cohorts[b.cohort].Name
}

// Disturb announces a stall, by the time it starts. It excuses silence and old
// snapshots in a cohort, or with no name in all, if the bots then recover.
func (r *Recorder) Disturb(at, length time.Duration, cohort string) {
	r.announce(disturbance{from: at, length: length, cohort: cohort})
}

// Blackout is Disturb for a time in which every packet is lost.
func (r *Recorder) Blackout(at, length time.Duration, cohort string) {
	r.announce(disturbance{from: at, length: length, cohort: cohort, dark: true})
}

func (r *Recorder) announce(d disturbance) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.disturbances = append(r.disturbances, d)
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
	return length - r.covered(b, at-length, at, disturbance.resumed)
}

// covered returns how much of a stretch of time is in a bot's disturbances, each taken to last until a time.
func (r *Recorder) covered(b *bot, from, to time.Duration, until func(disturbance) time.Duration) (total time.Duration) {
	for _, d := range r.disturbances {
		if start, stop := max(d.from, from), min(until(d), to); start < stop && r.affects(d, b) {
			total, from = total+stop-start, stop
		}
	}
	return total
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
