package bots

import (
	"math"
	"time"

	"simulate.example/simulate/internal/base/pace"
)

// frames is a client's display. A frame runs in the first turn at or after its time. The steps that
// have fallen due go to the first frame of a turn, as an accumulator would give them.
type frames struct {
	// length is 0 for a client that draws once in each turn.
	length pace.Timestep
	origin time.Duration
	drawn  int64
	// turnsApart is the most turns that pass without a frame.
	turnsApart int
}

func newFrames(rate float64, timestep pace.Timestep, now time.Duration) frames {
	if rate == 0 {
		return frames{}
	}
	length := pace.Timestep(1 / rate)
	// A frame that fell right on a turn would go to this one or the next by chance.
	origin := now - min(length.Period(), timestep.Period())*2/5
	return frames{length: length, origin: origin, turnsApart: int(math.Ceil(float64(length/timestep)-1e-9)) - 1}
}

// due returns the frames of a turn, and the seconds that each took.
func (f *frames) due(now, lastTurn time.Duration) (count int, seconds float64) {
	if f.length == 0 {
		return 1, (now - lastTurn).Seconds()
	}
	last := f.drawn
	f.drawn = max(last, f.length.Elapsed(now-f.origin))
	return int(f.drawn - last), float64(f.length)
}
