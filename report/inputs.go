package report

import (
	"fmt"
	"strings"

	"simulate.example/simulate/internal/base/figure"
)

// Inputs is what became of the bots' inputs.
type Inputs struct {
	// DelayMs is from sampling an input to the arrival of the first snapshot that has reached it.
	DelayMs Spread `json:"delay_ms"`
	// QueueDepth is, for each snapshot, the most inputs that had waited for one step since the last.
	QueueDepth Spread `json:"queue_depth"`
	// Dropped were used by no step, and Repeated counts the steps that ran with no new input.
	// They are nil, and QueueDepth is empty, unless the server acknowledges inputs and tells of its queue.
	Dropped  *int64 `json:"dropped"`
	Repeated *int64 `json:"repeated"`
}

// inputSection is for a server that acknowledges inputs.
func (r *Report) inputSection() section {
	s, model := section{label: "Inputs"}, r.Settings["server.inputs"]
	if model == "" || r.Network == nil || r.Network.Inputs == nil {
		return s
	}
	in := r.Network.Inputs
	s.say("%s; from input to effect %s", model, spreadText(in.DelayMs, figure.Millis))
	if in.Dropped == nil || in.Repeated == nil {
		s.say("queue depth, and inputs dropped or repeated, not measured")
	} else {
		s.say("%s dropped, %s repeated; queue depth %s", figure.Count(*in.Dropped), figure.Count(*in.Repeated), spreadText(in.QueueDepth, figure.Number))
	}
	return s
}

// Pace is how well a server that gives no account of its ticks kept up, as its bots saw it.
type Pace struct {
	// Behind says that Speed or SnapshotRate fell well short.
	Behind bool `json:"behind"`
	// Speed is the steps run, or inputs acknowledged, for each step of real time.
	Speed *float64 `json:"speed"`
	// SnapshotRate is those that a bot got in a second, and UsualSnapshotRate what it is held to.
	SnapshotRate      *float64 `json:"snapshot_rate"`
	UsualSnapshotRate float64  `json:"usual_snapshot_rate"`
	// Turns are ticks of one bot, outside blackouts. Steps and Snapshots came in them.
	Turns     int64 `json:"turns"`
	Steps     int64 `json:"steps"`
	Snapshots int64 `json:"snapshots"`
}

// FellBehind reports whether the server was too slow for its mispredictions to say anything of the game.
func (r *Report) FellBehind() bool { return r.Pace != nil && r.Pace.Behind }

// paceText stands in for the tick's figures.
func (r *Report) paceText() string {
	p := r.Pace
	if p == nil || p.Speed == nil || p.SnapshotRate == nil {
		return ""
	}
	var text strings.Builder
	if p.Behind {
		text.WriteString("FELL BEHIND: ")
	}
	fmt.Fprintf(&text, "bots saw the server run at %s of its speed, with %s snapshots a second", figure.Percent(*p.Speed), figure.Number(*p.SnapshotRate))
	return text.String()
}
