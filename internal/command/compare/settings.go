package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"simulate.example/simulate/report"
)

// Difference is a setting that is not the same in every run. A side whose
// repeats disagree lists each value.
type Difference struct {
	Key  string `json:"key"`
	Base string `json:"base"`
	New  string `json:"new"`
}

func differences(base, next []*report.Report) []Difference {
	before, after := conditions(base), conditions(next)
	keys := map[string]bool{}
	for _, run := range slices.Concat(before, after) {
		for key := range run {
			keys[key] = true
		}
	}
	found := []Difference{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if a, b := valuesOf(before, key), valuesOf(after, key); len(a) > 1 || !slices.Equal(a, b) {
			found = append(found, Difference{key, strings.Join(a, ", "), strings.Join(b, ", ")})
		}
	}
	return found
}

// conditions are each run's settings, and what else could move its figures.
func conditions(runs []*report.Report) (all []map[string]string) {
	for _, run := range runs {
		one := map[string]string{"mode": string(run.Mode), "world.build": string(run.World.Build), "world.runtime": string(run.World.Runtime), "machine": machineOf(run)}
		if run.Machine != nil {
			one["machine.version"] = string(run.Machine.Version)
		}
		maps.Copy(one, run.Settings)
		all = append(all, one)
	}
	return all
}

func valuesOf(runs []map[string]string, key string) (values []string) {
	for _, run := range runs {
		values = append(values, cmp.Or(run[key], "(unset)"))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// machineOf names the kind of machine, and a remote server's host.
func machineOf(run *report.Report) string {
	m := run.Machine
	if m == nil {
		return ""
	}
	kind := fmt.Sprintf("%s, %d cores, %s/%s", m.CPU, m.Cores, m.OS, m.Arch)
	if m.Server != "" {
		kind += ", server " + cmp.Or(m.Server[:max(strings.LastIndexByte(m.Server, ':'), 0)], m.Server)
	}
	return kind
}

// incomparableClocks says why the runs' timings cannot be compared, or "" if they can.
func incomparableClocks(runs []*report.Report) string {
	for _, run := range runs {
		if run.Mode != runs[0].Mode {
			return "the runs are not all live or all virtual"
		}
		if run.Mode != report.Virtual && (run.Machine == nil || machineOf(run) != machineOf(runs[0])) {
			return "measured on different machines"
		}
	}
	return ""
}
