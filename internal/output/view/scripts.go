package view

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// Scripts lists what each Lua system or hook cost, the costliest first. It has no rows without Lua.
func Scripts(tick *report.Tick) Table {
	table := Table{Title: "Scripts", Columns: headed("system or hook", "calls", "instructions a call", "time a call")}
	if tick == nil || tick.Profiler == nil {
		return table
	}
	scripts := tick.Profiler.Scripts
	total := func(name string) float64 { return scripts[name].Instructions * float64(scripts[name].Calls) }
	names := sorted(scripts)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(total(b), total(a)) })
	for _, name := range names {
		cost := scripts[name]
		table.Rows = append(table.Rows, []Cell{text(name), count(cost.Calls), text(figure.Number(cost.Instructions)), optional(cost.AvgMs, toThousandths(figure.Millis))})
	}
	return table
}

// HotLines lists the lines of Lua that took the most instructions.
func HotLines(tick *report.Tick) Table {
	table := Table{Title: "Hottest lines", Columns: shareColumns("line", "instructions")}
	if tick == nil || tick.Profiler == nil {
		return table
	}
	p := tick.Profiler
	for _, line := range p.HotLines[:min(len(p.HotLines), 10)] {
		table.Rows = append(table.Rows, shareRow(line.Location, line.Instructions, p.InstructionsTotal, ""))
	}
	return table
}

// scriptClues name the hottest line of Lua, if there is one.
func scriptClues(tick *report.Tick) []Clue {
	lines := HotLines(tick).Rows
	if len(lines) == 0 {
		return nil
	}
	return []Clue{{Where: lines[0][0].Text, Text: "This line takes " + lines[0][3].Text + " of the scripts' instructions.", Fix: "Run it less often, or over fewer rows."}}
}
