package report

import (
	"strings"

	"simulate.example/simulate/internal/base/figure"
)

// Profiler is what the Lua scripts cost, as their own profiler shows it.
type Profiler struct {
	// Instructions has a sample for each tick, over all scripts and rooms.
	Instructions      Spread `json:"instructions"`
	InstructionsTotal int64  `json:"instructions_total"`
	// SimMs is a tick's mean work, and the next three are parts of it.
	SimMs     *float64 `json:"sim_ms"`
	ScriptMs  *float64 `json:"script_ms"`
	PhysicsMs *float64 `json:"physics_ms"`
	NetworkMs *float64 `json:"network_ms"`
	// MemoryMB is about the most that the scripts were found to hold.
	MemoryMB float64 `json:"memory_mb"`
	// Scripts are by system or hook.
	Scripts map[string]ScriptCost `json:"scripts"`
	// HotLines are those that took the most instructions, hottest first.
	HotLines []HotLine `json:"hot_lines"`
}

// ScriptCost is the mean call of one system or hook.
type ScriptCost struct {
	Calls        int64    `json:"calls"`
	AvgMs        *float64 `json:"avg_ms"`
	Instructions float64  `json:"instructions"`
}

// HotLine is one line of a script, and all the instructions that it took.
type HotLine struct {
	Location     string `json:"location"`
	Instructions int64  `json:"instructions"`
}

func (r *Report) scriptSection() section {
	s := section{label: "Scripts"}
	if r.Tick == nil || r.Tick.Profiler == nil {
		return s
	}
	p := r.Tick.Profiler
	whole := func(count float64) string { return figure.Count(int64(count + 0.5)) }
	s.say("instructions per tick %s", spreadText(p.Instructions, whole))
	if p.ScriptMs != nil {
		s.lines[0] += "; " + figure.Millis(*p.ScriptMs) + " on average"
	}
	total := func(c ScriptCost) float64 { return c.Instructions * float64(c.Calls) }
	if costliest := firstFew(p.Scripts, total, func(name string, c ScriptCost) string { return name + " " + whole(c.Instructions) }); costliest != "" {
		s.say("per call: %s", costliest)
	}
	var lines []string
	for _, line := range p.HotLines[:min(len(p.HotLines), 3)] {
		lines = append(lines, line.Location+" "+figure.Percent(float64(line.Instructions)/float64(max(p.InstructionsTotal, 1))))
	}
	if len(lines) > 0 {
		s.say("hottest lines: %s", strings.Join(lines, ", "))
	}
	return s
}
