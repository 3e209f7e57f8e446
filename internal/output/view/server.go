package view

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// Passes counts the ticks by how many steps they ran, in at most some rows.
// The last row takes in whatever would not fit.
func Passes(tick *report.Tick, most int) Table {
	table := Table{Title: "Passes per tick", Columns: shareColumns("passes", "ticks"), Empty: NotMeasured}
	if tick == nil || tick.Count == 0 {
		return table
	}
	ticks := map[int]int64{0: 0, 1: 0, 2: 0}
	for name, n := range tick.Passes {
		if passes, err := strconv.Atoi(name); err == nil && n > 0 {
			ticks[passes] += n
		}
	}
	order := slices.Sorted(maps.Keys(ticks))
	for i, passes := range order[:min(len(order), most)] {
		name, n := strconv.Itoa(passes), ticks[passes]
		if i == most-1 && len(order) > most {
			name += "+"
			for _, more := range order[most:] {
				n += ticks[more]
			}
		}
		tone := Doubt
		if passes == 1 {
			tone = ""
		}
		table.Rows = append(table.Rows, shareRow(name, n, tick.Count, tone))
	}
	return table
}

// Stages lists the stages of the tick in order, each followed by the systems that run in it.
func Stages(tick *report.Tick) Table {
	table := Table{Title: "Stages and systems", Empty: NotMeasured,
		Columns: append([]Column{words("stage"), {Kind: Bars}}, numbers("share", "mean", "max", "overruns", "calls")...)}
	if tick == nil {
		return table
	}
	// Bars are drawn against the costliest stage, since there are many small ones.
	longest := math.SmallestNonzeroFloat64
	for _, stage := range tick.Stages {
		if stage.Share != nil {
			longest = max(longest, *stage.Share)
		}
	}
	percent, millis := toThousandths(figure.Percent), toThousandths(figure.Millis)
	add := func(name string, stage report.Stage, nested bool) {
		bar, overruns := Cell{}, missing
		if stage.Share != nil {
			bar.Bar = min(max(*stage.Share/longest, 0), 1)
		}
		if nested {
			bar.Tone = Faint
		}
		if stage.Overruns != nil {
			overruns = alarm(*stage.Overruns, Bad)
		}
		table.Rows = append(table.Rows, []Cell{
			{Text: figure.Clean(name), Nested: nested}, bar, optional(stage.Share, percent),
			optional(stage.MeanMs, millis), optional(stage.MaxMs, millis), overruns, count(stage.Calls),
		})
	}
	systems := inOrder(tick.Systems)
	for _, name := range inOrder(tick.Stages) {
		add(name, tick.Stages[name], false)
		for _, system := range systems {
			if tick.Systems[system].In == name {
				add(system, tick.Systems[system], true)
			}
		}
	}
	for _, system := range systems {
		if _, listed := tick.Stages[tick.Systems[system].In]; !listed {
			add(system, tick.Systems[system], false)
		}
	}
	return table
}

// toThousandths keeps the many tiny stages from filling a table with digits.
func toThousandths(format func(float64) string) func(float64) string {
	return func(value float64) string {
		if value > 0 && value < 0.001 {
			return "<" + format(0.001)
		}
		return format(math.Round(value*1000) / 1000)
	}
}

func inOrder(stages map[string]report.Stage) []string {
	names := sorted(stages)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(stages[a].Order, stages[b].Order) })
	return names
}

// Sites lists the queries by call site, the most truncated first.
func Sites(queries *report.Queries) Table {
	table := Table{Title: "Query sites", Empty: NotMeasured, Columns: headed("site", "calls", "truncated", "dropped hits", "most matched")}
	if queries == nil {
		return table
	}
	table.Empty = "The game made no capped query."
	for _, name := range mostTruncated(queries) {
		site := queries.Sites[name]
		table.Rows = append(table.Rows, []Cell{text(name), count(site.Calls), alarm(site.Truncated, Bad), count(site.DroppedHits), count(site.MaxMatched)})
	}
	return table
}

func mostTruncated(queries *report.Queries) []string {
	names := sorted(queries.Sites)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(queries.Sites[b].Truncated, queries.Sites[a].Truncated) })
	return names
}

// Failures lists the callbacks that threw or went over their budget.
func Failures(tick *report.Tick) Table {
	table := Table{Title: "Failed callbacks", Columns: []Column{words("callback"), {"failures", Numbers}, words("first failure"), words("at")}}
	if tick == nil {
		return table
	}
	for _, name := range sorted(tick.Failures) {
		failure := tick.Failures[name]
		if failure.Disabled {
			name += " (switched off)"
		}
		table.Rows = append(table.Rows, []Cell{text(name), alarm(failure.Count, Bad), text(failure.Message), text(failure.Location)})
	}
	return table
}

// Metrics lists the game's own counters and gauges.
func Metrics(r *report.Report) Table {
	table := Table{Title: "The game's own figures", Columns: headed("name", "total", "last", "min", "mean", "max")}
	number := func(v float64) Cell { return Cell{Text: figure.Number(v)} }
	for _, name := range sorted(r.Counters) {
		table.Rows = append(table.Rows, []Cell{text(name), number(r.Counters[name]), {}, {}, {}, {}})
	}
	for _, name := range sorted(r.Gauges) {
		g := r.Gauges[name]
		table.Rows = append(table.Rows, []Cell{text(name), {}, number(g.Last), number(g.Min), number(g.Mean), number(g.Max)})
	}
	return table
}
