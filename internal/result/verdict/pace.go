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

// leastWatchedS is what blackouts must leave of a window, or else half of it. The link's
// delay differs by a few steps between the two ends of a stretch, which swamps a short one.
const leastWatchedS = 2

func derivePace(p *report.Pace, of *report.Report) {
	p.Speed, p.SnapshotRate, p.Behind = nil, nil, false
	if watchedS(p, of) < min(leastWatchedS, of.Progress.MeasuredS/2) {
		return
	}
	steps := p.Steps
	if of.Settings["server.inputs"] != "" {
		// A bot sends one input in a turn, so any more were sent before the count began.
		steps = min(steps, p.Turns)
	}
	p.Speed, p.SnapshotRate = Ratio(steps, p.Turns), Ratio(p.Snapshots, float64(p.Turns)*of.World.PeriodMs/1000)
	// No progress at all is an adapter's mistake more often than a server's load.
	p.Behind = p.Steps > 0 && (slowSteps(p, of) || slowSnapshots(p, of))
}

// watchedS is how much of the window the mean bot watched.
func watchedS(p *report.Pace, of *report.Report) float64 {
	return min(float64(p.Turns)*of.World.PeriodMs/1000/float64(max(of.Bots.Joined, 1)), of.Progress.MeasuredS)
}

func fallsShort(share, least, seconds float64) bool {
	return share < least && (1-share)*seconds > leastShortfallS
}

func slowSteps(p *report.Pace, of *report.Report) bool {
	return p.Speed != nil && fallsShort(*p.Speed, leastSpeed, watchedS(p, of))
}

func slowSnapshots(p *report.Pace, of *report.Report) bool {
	return p.SnapshotRate != nil && p.UsualSnapshotRate > 0 && fallsShort(*p.SnapshotRate/p.UsualSnapshotRate, leastSnapshotShare, watchedS(p, of))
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
