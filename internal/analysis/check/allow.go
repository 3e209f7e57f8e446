package check

import (
	"maps"
	"slices"
	"strings"

	"simulate.example/simulate/report"
)

// allows reports whether check.allow takes a finding: by its kind, or by the one variable or field that it names.
func allows(allow []string, f report.Finding) bool {
	return !f.Stops && (slices.Contains(allow, f.Kind) ||
		f.Kind == hiddenState && f.Variable != "" && withinAny(f.Variable, allowedVariables(allow)) ||
		f.Kind == overflow && slices.Contains(allow, overflow+":"+f.Field))
}

func allowedVariables(allow []string) (names []string) {
	for _, entry := range allow {
		if name, ok := strings.CutPrefix(entry, hiddenState+":"); ok {
			names = append(names, name)
		}
	}
	return names
}

func (c *checker) allowsKind(kind string) bool {
	return slices.Contains(c.game.Scenario.Check.Allow, kind)
}

// Allowing is the entry of check.allow that takes a warning, and as little else as it can.
func Allowing(f report.Finding) string {
	switch {
	case f.Kind == hiddenState && f.Variable != "":
		return hiddenState + ":" + f.Variable
	case f.Kind == overflow:
		return overflow + ":" + f.Field
	}
	return f.Kind
}

// Warnings lists the kinds that check.allow can take.
func Warnings() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(kind string) bool { return kinds[kind].stops || kind == hashChanged })
}
