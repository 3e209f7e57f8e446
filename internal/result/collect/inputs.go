package collect

import (
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

var depths = geometry{scale: 1, top: 256 * scenarios.MaxInputQueue, digits: 3}

// inputs is what became of some bots' inputs.
type inputs struct {
	delay, depth      histogram
	counted           bool
	dropped, repeated int64
}

func newInputs() inputs {
	return inputs{delay: histogram{geometry: durations}, depth: histogram{geometry: depths}}
}

func (in *inputs) addTurn(turn *measure.Turn) {
	for _, delay := range turn.Delays {
		in.delay.addDuration(delay)
	}
}

func (in *inputs) addSnapshot(snapshot *measure.Snapshot) {
	if snapshot.Counted {
		in.depth.add(float64(snapshot.Queued))
		in.counted, in.dropped, in.repeated = true, in.dropped+int64(snapshot.Dropped), in.repeated+int64(snapshot.Repeated)
	}
}

// networkFigures is nil if no bot played.
func (g *group) networkFigures(out sheet) *report.Network {
	figures, in := g.network.figures(out), &g.inputs
	if figures == nil {
		return nil
	}
	out = out.under("inputs")
	figures.Inputs = &report.Inputs{DelayMs: out.spread("delay_ms", &in.delay), QueueDepth: out.spread("queue_depth", &in.depth)}
	if in.counted {
		figures.Inputs.Dropped, figures.Inputs.Repeated = new(in.dropped), new(in.repeated)
	}
	return figures
}
