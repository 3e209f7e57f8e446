package collect

import (
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

type network struct {
	report.Traffic
	lateInputs int64
	rtt, age   histogram
}

func newNetwork(g geometry) network {
	return network{rtt: histogram{geometry: g}, age: histogram{geometry: g}}
}

func (n *network) addTurn(turn *measure.Turn) {
	n.Turns++
	n.Missed += int64(turn.Missed)
	n.Lead += int64(turn.Lead)
	n.BytesUp += int64(turn.BytesUp)
	n.BytesDown += int64(turn.BytesDown)
	n.UpSent += int64(turn.UpSent)
	n.UpArrived += int64(turn.UpArrived)
	n.DownSent += int64(turn.DownSent)
	n.DownArrived += int64(turn.DownArrived)
	n.InputsDue += int64(turn.InputsDue)
	n.lateInputs += int64(turn.InputsLate)
}

func (n *network) addSnapshot(snapshot *measure.Snapshot) {
	n.Snapshots++
	n.Bodies += int64(snapshot.Bodies)
	if snapshot.Timed {
		n.rtt.addDuration(snapshot.RTT)
		n.age.addDuration(snapshot.Age)
	}
}

// figures is nil if no bot played.
func (n *network) figures(out sheet) *report.Network {
	if n.Turns == 0 && n.Snapshots == 0 {
		return nil
	}
	figures := &report.Network{
		RTTMs: out.spread("rtt_ms", &n.rtt), SnapshotAgeMs: out.spread("snapshot_age_ms", &n.age),
		Totals: n.Traffic,
	}
	if n.InputsDue > 0 || n.lateInputs > 0 {
		figures.LateInputs = new(n.lateInputs)
	}
	return verdict.Derive(figures, out.report)
}
