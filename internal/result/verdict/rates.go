package verdict

import "simulate.example/simulate/report"

// Derive fills the rates of one part of a report from that part's own totals, and
// returns it. A single process and a merge of shards both get their rates here.
func Derive[T any](part T, of *report.Report) T {
	switch part := any(part).(type) {
	case *report.Network:
		deriveRates(part, of.World.PeriodMs)
	case *report.Pace:
		derivePace(part, of)
	case *report.Corrections:
		part.Rate = Ratio(part.Count, part.Judged)
	case *report.Rollback:
		if part.BytesPerBot = nil; part.HeldBytes > 0 {
			part.BytesPerBot = Ratio(part.HeldBytes, part.Restores)
		}
	case *report.Spawns:
		part.Rate = Ratio(part.Count, part.Judged)
	case *report.IntervalMispredictions:
		part.Rate = Ratio(part.Count, part.Judged)
	case *report.Interval:
		// A late turn falls in the next interval, which must not then have more bots than joined.
		if part.Bots = 0; part.Network != nil && part.Seconds > 0 {
			part.Bots = min(botSeconds(part.Network.Totals, of.World.PeriodMs)/part.Seconds, float64(of.Bots.Joined))
		}
	}
	return part
}

func botSeconds(t report.Traffic, periodMs float64) float64 {
	return float64(t.Turns+t.Missed) * periodMs / 1000
}

func deriveRates(n *report.Network, periodMs float64) {
	t := n.Totals
	// A packet can be sent before a window and arrive inside it.
	lostUp, lostDown := max(t.UpSent-t.UpArrived, 0), max(t.DownSent-t.DownArrived, 0)
	n.Loss, n.LossUp, n.LossDown = Ratio(lostUp+lostDown, t.UpSent+t.DownSent), Ratio(lostUp, t.UpSent), Ratio(lostDown, t.DownSent)
	n.LeadSteps = Ratio(t.Lead, t.Turns)
	if n.LateInputs != nil {
		n.LateInputRate = Ratio(*n.LateInputs, t.InputsDue)
	}
	seconds := botSeconds(t, periodMs)
	n.BytesUpPerBotSecond, n.BytesDownPerBotSecond = Ratio(t.BytesUp, seconds), Ratio(t.BytesDown, seconds)
	// Snapshots came, so messages went both ways, but an adapter did not give their sizes.
	if t.Snapshots > 0 && t.BytesUp == 0 {
		n.BytesUpPerBotSecond = nil
	}
	if t.Snapshots > 0 && t.BytesDown == 0 {
		n.BytesDownPerBotSecond = nil
	}
	n.BodiesPerBotSecond, n.SnapshotsPerBotSecond = Ratio(t.Bodies, seconds), Ratio(t.Snapshots, seconds)
}

// Ratio is nil when there is nothing to divide by.
func Ratio[A, B int64 | float64](part A, whole B) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
