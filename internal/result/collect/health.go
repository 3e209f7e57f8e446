package collect

import (
	"slices"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

// A spiral is spiralTicks or more ticks in a row, over a second, that each run
// over spiralPasses passes, no fewer than the one before, and drop no time.
// Fewer will do if the run ends in one that is losing ground: no other will come.
const (
	spiralPasses = 4
	spiralTicks  = 3
)

const maxMessageLength = 1000

// serverHealth is what counts at any time in a run, measured or not.
type serverHealth struct {
	spiral bool
	// streak ticks in a row could be a spiral. They began at since, and the last ran passes.
	streak, passes int
	since          time.Duration
	// losingUntil is the end of the last tick, if it made a second of streak and added to the backlog.
	losingUntil time.Duration

	failures map[string]*report.Failure
	// hanging names a callback that was halted in the latest tick, and is not disabled.
	hanging string
	// overflows has the first clamped value of each field.
	overflows []measure.Overflow
	// spent says that some tick took time.
	spent bool
}

func (h *serverHealth) add(at time.Duration, tick *measure.Tick, period time.Duration) {
	h.spent = h.spent || tick.Work > 0
	h.watchBacklog(at, tick, period)
	for _, overflow := range tick.Overflows {
		overflow.ID = figure.Clip(overflow.ID, maxNameLength)
		h.overflows = measure.AddOverflow(h.overflows, overflow)
	}
	h.hanging = ""
	for _, failed := range tick.Failures {
		if failed.Halted && !failed.Disabled {
			h.hanging = figure.Clip(failed.System, maxNameLength) + " did not return"
			if failed.Location != "" {
				h.hanging += ", at " + figure.Clip(failed.Location, maxMessageLength)
			}
		}
		failure, first := entry(&h.failures, failed.System)
		if first {
			failure.Message, failure.Location = figure.Clip(failed.Message, maxMessageLength), figure.Clip(failed.Location, maxMessageLength)
		}
		failure.Count++
		failure.Disabled = failure.Disabled || failed.Disabled
	}
}

// Overflows returns the first value of each field that the server's wire types clamped.
func (r *Recorder) Overflows() []measure.Overflow {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.health.overflows)
}

func (h *serverHealth) watchBacklog(at time.Duration, tick *measure.Tick, period time.Duration) {
	switch {
	case tick.Passes <= spiralPasses || tick.Dropped > 0:
		h.streak = 0
	case h.streak == 0 || tick.Passes < h.passes:
		h.streak, h.since = 1, at
	default:
		h.streak++
	}
	h.passes, h.losingUntil = tick.Passes, 0
	if h.streak == 0 || at+tick.Work-h.since < time.Second {
		return
	}
	h.spiral = h.spiral || h.streak >= spiralTicks
	if tick.Work >= time.Duration(tick.Passes)*period {
		h.losingUntil = at + tick.Work
	}
}

// spiralled is for a run that ends at a time.
func (h *serverHealth) spiralled(end time.Duration) bool {
	return h.spiral || h.losingUntil > 0 && h.losingUntil >= end
}
