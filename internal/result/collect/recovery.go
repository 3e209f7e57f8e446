package collect

import (
	"time"

	"simulate.example/simulate/report"
)

// settling is how long after a stall or blackout an input must have been sent for
// its answer to show a recovery. The first inputs after one can still be late.
const settling = 100 * time.Millisecond

// unrecovered is some bots that were not seen to come out of a disturbance.
type unrecovered struct {
	bots int
	// since is when the first such disturbance began, and until when the last ended.
	since, until time.Duration
}

func (u *unrecovered) add(more unrecovered) {
	if u.bots == 0 {
		*u = more
	} else if more.bots > 0 {
		*u = unrecovered{u.bots + more.bots, min(u.since, more.since), max(u.until, more.until)}
	}
}

// recoveryOf counts a bot unless it has judged a snapshot that answers an input from after all that disturbed it.
func (r *Recorder) recoveryOf(b *bot) (u unrecovered) {
	for _, d := range r.disturbances {
		if r.affects(d, b) && d.length > 0 && d.end() > b.firstTurn && b.confirmed < d.end()+settling {
			u.add(unrecovered{1, d.from, d.end()})
			u.bots = 1
		}
	}
	return u
}

func (r *Recorder) writeRecovery(validity *report.Validity, s *span) {
	var all unrecovered
	for _, b := range s.bots {
		all.add(r.recoveryOf(b))
	}
	// Bots may leave in a blackout, so long as another of their cohort shows the recovery.
	for cohort, left := range s.leftUnrecovered {
		if s.confirmed[cohort] < left.until+settling {
			all.add(left)
		}
	}
	if validity.UnrecoveredBots = new(all.bots); all.bots > 0 {
		validity.UnrecoveredS = (r.end - all.since).Seconds()
	}
}
