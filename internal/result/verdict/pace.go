package verdict

import (
	"fmt"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// A server is behind if its speed or its rate of snapshots is under these shares of what it
// should be, and the shortfall comes to more seconds than a link's hold-ups do.
const (
	leastSpeed         = 0.95
	leastSnapshotShare = 0.75
	leastShortfallS    = 0.5
)

func derivePace(p *report.Pace, of *report.Report) {
	p.Speed, p.SnapshotRate = Ratio(p.Steps, p.Turns), Ratio(p.Snapshots, float64(p.Turns)*of.World.PeriodMs/1000)
	// No progress at all is an adapter's mistake more often than a server's load.
	p.Behind = p.Steps > 0 && (slowSteps(p, of) || slowSnapshots(p, of))
}

func fallsShort(share, least float64, of *report.Report) bool {
	return share < least && (1-share)*of.Progress.MeasuredS > leastShortfallS
}

func slowSteps(p *report.Pace, of *report.Report) bool {
	return p.Speed != nil && fallsShort(*p.Speed, leastSpeed, of)
}

func slowSnapshots(p *report.Pace, of *report.Report) bool {
	return p.SnapshotRate != nil && p.UsualSnapshotRate > 0 && fallsShort(*p.SnapshotRate/p.UsualSnapshotRate, leastSnapshotShare, of)
}

func paceFailures(rep *report.Report) []string {
	p := rep.Pace
	switch {
	case !rep.FellBehind():
		return nil
	case slowSteps(p, rep):
		progress, rate := "ran %s steps a second", 1000/rep.World.PeriodMs
		if rep.Settings["server.inputs"] != "" {
			progress = "acknowledged %s inputs a second for each bot"
		}
		return []string{fmt.Sprintf("the server fell behind: it "+progress+", of %s; if that is its design, set server.tick_rate",
			figure.Number(*p.Speed*rate), figure.Number(rate))}
	default:
		return []string{fmt.Sprintf("the server fell behind: each bot got %s snapshots a second, of %s; if that is its design, set server.snapshot_every",
			figure.Or(p.SnapshotRate, figure.Number), figure.Number(p.UsualSnapshotRate))}
	}
}

// spareThePhysics leaves undecided each failed threshold on mispredictions, if the server fell behind.
func spareThePhysics(rep *report.Report) {
	for i, t := range rep.Thresholds {
		if rep.FellBehind() && t.Outcome == report.Failed && strings.Contains(t.Path, "mispredictions.") {
			rep.Thresholds[i].Outcome, rep.Thresholds[i].Reason = report.Undecided, "a server that falls behind causes mispredictions by itself"
		}
	}
}
