package html

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

const heldPath = "capacity.bots"

// search is the part of a page that tells of a capacity search.
type search struct {
	Tiles  []tile
	Charts []chart
	Trials view.Table
}

func newSearch(r *report.Report) *search {
	if r.Capacity == nil {
		return nil
	}
	s := &search{Tiles: capacityTiles(r), Trials: view.Trials(r.Capacity)}
	for _, p := range capacityCurves(r) {
		if c := p.draw(); c.Drawn {
			s.Charts = append(s.Charts, c)
		}
	}
	return s
}

func capacityTiles(r *report.Report) []tile {
	c := r.Capacity
	at := func(path string) string { return view.Figure(r, path).Text }
	holds := newTile(r, "Players held", heldPath, "fails at "+at("capacity.fails_at"))
	if holds.Value.Text = c.Held(); c.AtLeast {
		holds.Note = "the server's own limit was not reached"
	}
	if c.Rooms != nil && c.Bots > 0 {
		holds.Note += "; " + figure.Plural(*c.Rooms, "room")
	}
	traffic := newTile(r, "Sent to each player", "capacity.per_player.bytes_down_per_second", "bytes a second")
	recovery := newTile(r, "Recovery from a stall", "capacity.stall.recovery_ms", "after "+at("capacity.stall.stall_ms"))
	if c.Stall != nil && !c.Stall.Recovered {
		recovery.Value, recovery.Note = view.Cell{Text: "never", Tone: view.Bad}, "after "+at("capacity.stall.stall_ms")
	}
	return []tile{
		holds,
		newTile(r, "Tick work per player", "capacity.per_player.tick_ms", at("capacity.per_player.cores")+" cores each"),
		traffic, recovery,
	}
}

// capacityCurves plot the trials against their bots, with a rule at the capacity.
func capacityCurves(r *report.Report) []plot {
	trials := slices.SortedStableFunc(slices.Values(r.Capacity.Trials), func(a, b report.Trial) int { return cmp.Compare(a.Bots, b.Bots) })
	// A server that spirals takes so long that the rest of the curve would lie flat.
	trials = slices.DeleteFunc(trials, func(t report.Trial) bool {
		return t.Bots > r.Capacity.Bots && view.Value(t.WorkP50Ms) > 3*r.World.PeriodMs
	})
	if len(trials) == 0 {
		return nil
	}
	base := plot{dots: true, format: figure.Millis, note: "by players", marks: []float64{float64(r.Capacity.Bots)},
		xTicks: ticks(0, float64(max(trials[len(trials)-1].Bots, r.Capacity.Bots)), true, figure.Number)}
	if len(trials) < len(r.Capacity.Trials) {
		base.note += ", less the far overloaded"
	}
	for _, t := range trials {
		base.at = append(base.at, float64(t.Bots))
		base.labels = append(base.labels, figure.Plural(t.Bots, "player")+": "+figure.Clean(string(t.Verdict)))
		base.remarks = append(base.remarks, view.Sentence(view.Limit(t.LimitedBy)))
	}
	of := func(name string, pick func(report.Trial) *float64) line {
		l := line{name: name}
		for _, t := range trials {
			l.values = append(l.values, view.Value(pick(t)))
		}
		return l
	}
	work, delay := base, base
	work.title, work.limit = "Tick work", budget(r)
	work.lines = []line{
		of("p50", func(t report.Trial) *float64 { return t.WorkP50Ms }),
		of("p99", func(t report.Trial) *float64 { return t.WorkP99Ms }),
	}
	delay.title = "Delay at p99"
	delay.lines = []line{
		of("snapshot age", func(t report.Trial) *float64 { return t.SnapshotAgeP99Ms }),
		of("tick lateness", func(t report.Trial) *float64 { return t.LateP99Ms }),
		of("bot lag", func(t report.Trial) *float64 { return t.BotLagP99Ms }),
	}
	return []plot{work, delay}
}
