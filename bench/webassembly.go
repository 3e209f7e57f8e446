//go:build unix

package main

import (
	"fmt"
	"math"
	"path/filepath"
	"time"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

var (
	wasmCPU   = &row{measure: "Total CPU, 200 bots of the small C world as WebAssembly, in a valid run", unit: " cores", target: 2}
	wasmCalls = &row{measure: "Calling into a WebAssembly world, to steer, step and read 32 bodies", unit: " µs", against: "the pile's step", target: 0.1}
)

func wasmTrial(l *lab) error {
	built := map[string]string{}
	for name, source := range map[string]string{"runner": "scenarios/c-world/world.c", "pile": "scenarios/c-world/pile.c", "hollow": "bench/wasm/hollow.c"} {
		built[name] = "world=" + filepath.Join(l.bin, name+".wasm")
		if _, err := l.execute(nil, "clang", "--target=wasm32-wasi", "-mexec-model=reactor", "-Wl,--stack-first", "-O2", "-g", "-o", filepath.Join(l.bin, name+".wasm"), source); err != nil {
			return fmt.Errorf("building WebAssembly, which needs clang, lld and wasi-libc: %w", err)
		}
	}
	calls, err := l.timePile(built["hollow"])
	if err != nil {
		return err
	}
	whole, err := l.timePile(built["pile"])
	if err != nil {
		return err
	}
	wasmCalls.add(calls, whole-calls, true)

	s, err := l.live("scenarios/c-world/scenario.yaml", 200, "--set", built["runner"])
	if err == nil {
		err = s.measured()
	}
	if err == nil {
		wasmCPU.add((figure(s.Cost.BotsCPUS)+figure(s.Cost.ServerCPUS))/s.Progress.MeasuredS, 0, s.Validity.OK)
	}
	return err
}

// timePile returns the microseconds in which a world steps and reads 32 boxes, stacked four deep. It takes the best of several spells.
func (l *lab) timePile(override string) (float64, error) {
	scenario, err := scenarios.Load(filepath.Join(l.root, "scenarios/c-world/pile.yaml"), override)
	if err != nil {
		return 0, err
	}
	g, err := load.Game(l.ctx, scenario, nil)
	if err != nil {
		return 0, err
	}
	host, err := g.StartHost()
	if err != nil {
		return 0, err
	}
	defer host.Close() //nolint:errcheck // any fault has come through Collect
	const bodies, steps, spells = 32, 500, 10
	w, boxes := host.Open(engine.Options{Side: world.Server}), g.Layout.Find("boxes")
	for slot := range bodies {
		row := boxes.Record(boxes.NewRow(nil))
		layer := float64(slot / 8)
		row.Set("x", float64(slot%4)-1.5+0.25*float64(slot/8%2))
		row.Set("y", layer+0.5)
		row.Set("z", float64(slot/4%2)-0.5+0.1*layer)
		w.Create(slot, boxes, fmt.Sprint(slot), row.Values)
	}
	best, read := math.Inf(1), make(layout.Vector, boxes.Width())
	for range spells {
		began := time.Now()
		for step := range int64(steps) {
			w.Step(step, float64(g.Timestep))
			for slot := range bodies {
				w.Read(slot, read)
			}
		}
		best = min(best, time.Since(began).Seconds()*1e6/steps)
	}
	return best, host.Collect()
}
