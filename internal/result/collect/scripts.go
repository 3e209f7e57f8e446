package collect

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

const (
	hotLines = 10
	// maxLines is far more than scripts have, and bounds what a server can make us keep.
	maxLines = 100_000
)

var instructionCounts = geometry{scale: 1, top: 1e13, digits: 3}

// scripts is what the Lua scripts cost.
type scripts struct {
	perTick   instructions
	perCall   map[string]*instructions
	lines     map[string]int64
	frames    measure.Frame
	heldBytes int
}

type instructions struct {
	histogram
	total int64
}

func (i *instructions) count(used int) {
	i.geometry, i.total = instructionCounts, i.total+int64(used)
	i.add(float64(used))
}

func (s *scripts) add(tick *measure.Tick) {
	if tick.Scripts.HeldBytes == 0 && s.lines == nil {
		return
	}
	if s.lines == nil {
		s.lines = map[string]int64{}
	}
	used := 0
	for _, call := range tick.Scripts.Calls {
		counts, _ := entry(&s.perCall, call.Name)
		counts.count(call.Instructions)
		used += call.Instructions
	}
	s.perTick.count(used)
	for location, count := range tick.Scripts.Lines {
		if location = figure.Clip(location, maxNameLength); len(s.lines) < maxLines || s.lines[location] > 0 {
			s.lines[location] += int64(count)
		}
	}
	frame := tick.Frame()
	s.frames = measure.Frame{
		Sim: s.frames.Sim + frame.Sim, Script: s.frames.Script + frame.Script,
		Physics: s.frames.Physics + frame.Physics, Network: s.frames.Network + frame.Network,
	}
	s.heldBytes = max(s.heldBytes, tick.Scripts.HeldBytes)
}

// write adds to a tick whose systems are filled in. Virtual time passes in no script, even where it models a tick's cost.
func (s *scripts) write(out sheet, tick *report.Tick, live bool) {
	if s.lines == nil {
		return
	}
	out = out.keeping(detail{})
	p := &report.Profiler{
		Instructions: out.spread("", &s.perTick.histogram), InstructionsTotal: s.perTick.total,
		MemoryMB: float64(s.heldBytes) / (1 << 20), Scripts: map[string]report.ScriptCost{}, HotLines: []report.HotLine{},
	}
	if tick.Profiler = p; live {
		ticks := p.Instructions.Count
		p.SimMs, p.ScriptMs = verdict.Ratio(millis(s.frames.Sim), ticks), verdict.Ratio(millis(s.frames.Script), ticks)
		p.PhysicsMs, p.NetworkMs = verdict.Ratio(millis(s.frames.Physics), ticks), verdict.Ratio(millis(s.frames.Network), ticks)
	}
	for name, counts := range s.perCall {
		system, spread := tick.Systems[name], out.spread("", &counts.histogram)
		cost := report.ScriptCost{Calls: spread.Count, Instructions: float64(counts.total) / float64(spread.Count)}
		if live && system.TotalMs != nil {
			cost.AvgMs = verdict.Ratio(*system.TotalMs, system.Calls)
		}
		system.Instructions = &spread
		tick.Systems[name], p.Scripts[name] = system, cost
	}
	for location, count := range s.lines {
		p.HotLines = append(p.HotLines, report.HotLine{Location: location, Instructions: count})
	}
	slices.SortFunc(p.HotLines, func(a, b report.HotLine) int {
		return cmp.Or(cmp.Compare(b.Instructions, a.Instructions), cmp.Compare(a.Location, b.Location))
	})
	p.HotLines = slices.Clone(p.HotLines[:min(len(p.HotLines), hotLines)])
}
