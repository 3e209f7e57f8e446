package bots

import (
	"time"

	"simulate.example/simulate/internal/model/measure"
)

// effects follows each input from when it was sampled to the first snapshot that has reached it.
type effects struct {
	pending []sampled
	// reached is the step of the newest snapshot, as the bot numbers them.
	reached int64
	heard   bool
}

type sampled struct {
	step int64
	at   time.Duration
}

func (e *effects) sample(step int64, now time.Duration) {
	e.pending = append(e.pending, sampled{step, now})
}

// reach takes in a snapshot. It returns when the newest input that it answers was sampled, or 0.
func (e *effects) reach(step int64, arrived time.Duration, turn *measure.Turn) (answered time.Duration) {
	if e.heard {
		turn.Progress += int(max(0, step-e.reached))
	}
	e.reached, e.heard = max(e.reached, step), true
	turn.Snapshots++
	done := 0
	for ; done < len(e.pending) && e.pending[done].step <= step; done++ {
		answered = e.pending[done].at
		turn.Delays = append(turn.Delays, max(0, arrived-answered))
	}
	e.pending = e.pending[:copy(e.pending, e.pending[done:])]
	return answered
}
