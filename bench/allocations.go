//go:build unix

package main

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"simulate.example/simulate"
	"simulate.example/simulate/bots"
	driving "simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/server/core"
	"simulate.example/simulate/predict"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

const module = "simulate.example/simulate/"

// Packages are named through their types, so that one which moves is not quietly left uncounted.
var (
	cores  = []string{reflect.TypeFor[core.Server]().PkgPath(), reflect.TypeFor[bots.Bot]().PkgPath(), reflect.TypeFor[predict.Predictor]().PkgPath()}
	driver = reflect.TypeFor[driving.Session]().PkgPath()
)

var (
	steadyAllocations = &row{measure: "Allocations per tick in the server, bot and predictor cores, once warm: 32 `runner` bots that keep each other in view"}
	allocations       = &row{measure: "The same for 200 `arena` bots, where rows are made and views change"}
)

func allocationTrial(l *lab) error {
	return errors.Join(l.countAllocations(steadyAllocations, "runner", 32), l.countAllocations(allocations, "arena", 200))
}

// countAllocations runs one seed for a shorter and a longer time, recording every
// allocation. The runs are alike until the shorter ends, so the difference is
// what the extra ticks allocated.
func (l *lab) countAllocations(into *row, name string, bots int) error {
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	var ticks [2]int64
	marks := []map[string]int64{coreAllocations()}
	for i, duration := range []time.Duration{10 * time.Second, 20 * time.Second} {
		r, err := l.inProcess(name, bots, duration)
		if err != nil {
			return err
		}
		ticks[i], marks = r.Tick.Count, append(marks, coreAllocations())
	}
	var total, most int64
	var worst string
	for function, after := range marks[2] {
		shorter, longer := marks[1][function]-marks[0][function], after-marks[1][function]
		total += longer - shorter
		if longer-shorter > most {
			most, worst = longer-shorter, function
		}
	}
	into.add(float64(max(0, total))/float64(ticks[1]-ticks[0]), 0, true)
	if total > 0 {
		l.note("In `%s` the cores allocated %d times in %d warm ticks, %d of them in `%s`. Diagnosis was off.", name, total, ticks[1]-ticks[0], most, worst)
	}
	return nil
}

func (l *lab) inProcess(name string, bots int, duration time.Duration) (*report.Report, error) {
	scenario, err := scenarios.Load(name)
	if err != nil {
		return nil, err
	}
	scenario.Bots, scenario.Duration, scenario.Diagnosis.Off = bots, duration, true
	r, err := simulate.Run(l.ctx, scenario)
	if err == nil && (r.Tick == nil || r.Bots.Finished != scenario.Bots) {
		err = fmt.Errorf("the run did not finish: %s", strings.Join(r.Reasons, "; "))
	}
	return r, err
}

// coreAllocations counts the allocations so far under a core, by the function that made them.
func coreAllocations() map[string]int64 {
	runtime.GC() // the profile is as of the last collection
	var records []runtime.MemProfileRecord
	n, fitted := runtime.MemProfile(nil, true)
	for !fitted {
		records = make([]runtime.MemProfileRecord, 2*n)
		n, fitted = runtime.MemProfile(records, true)
	}
	counts := map[string]int64{}
	for _, record := range records[:n] {
		if function, ok := chargeToCore(functionsOf(record.Stack())); ok {
			counts[function] += record.AllocObjects
		}
	}
	return counts
}

func functionsOf(stack []uintptr) (functions []string) {
	for frames, more := runtime.CallersFrames(stack), len(stack) > 0; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		functions = append(functions, frame.Function)
	}
	return functions
}

// chargeToCore takes a stack, innermost first. A core is charged for all that it
// calls, the world included, but for calls back into the driver.
func chargeToCore(functions []string) (innermost string, charged bool) {
	for _, function := range functions {
		name, ours := strings.CutPrefix(function, module)
		if !ours {
			continue
		}
		if innermost == "" {
			innermost = name
		}
		pkg, _, _ := strings.Cut(name, ".")
		if core := slices.Contains(cores, module+pkg); core || module+pkg == driver {
			return innermost, core
		}
	}
	return "", false
}
