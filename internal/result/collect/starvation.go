package collect

import (
	"math"
	"time"

	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

const (
	// punctualShare is how much of a machine's full speed its bots can use and still be on time.
	punctualShare = 0.7
	paceInterval  = 250 * time.Millisecond
)

// bestPace is the most turns that bots took in one interval, at any time in a run.
type bestPace struct {
	since       time.Duration
	turns, most int
}

func (p *bestPace) add(at time.Duration, turns int) {
	if at >= p.since+paceInterval {
		p.since, p.turns = at, 0
	}
	p.turns += turns
	p.most = max(p.most, p.turns)
}

// botsHeld estimates how many bots a starved machine holds: the turns that they
// did take are its full speed. It is 0 for a run that did not lag.
func (r *Recorder) botsHeld(rep *report.Report) int {
	if !verdict.Lagged(rep) || rep.Network == nil {
		return 0
	}
	joined := float64(rep.Bots.Joined)
	served := float64(rep.Network.Totals.Turns) * r.period.Seconds() / rep.Progress.MeasuredS
	// Bots that are far behind spend their turns on catching up, so then the ramp is the better guide.
	served = max(served, min(float64(r.pace.most)*r.period.Seconds()/paceInterval.Seconds(), joined/2))
	held := max(1, math.Round(punctualShare*min(served, joined)))
	// Two digits are as many as it deserves.
	grain := math.Pow10(max(0, int(math.Log10(held))-1))
	return int(math.Floor(held/grain) * grain)
}
