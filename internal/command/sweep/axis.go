package sweep

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const maxRuns = 256

// Axis is one key of a scenario and the values, in YAML, that it takes in turn.
type Axis struct {
	Key    string
	Values []string
}

// ParseAxis reads "KEY=A,B,C". A comma inside brackets or quotes is part of a value.
func ParseAxis(text string) (Axis, error) {
	key, values, _ := strings.Cut(text, "=")
	axis := Axis{Key: strings.TrimSpace(key), Values: splitValues(values)}
	if axis.Key == "" || slices.Contains(axis.Values, "") {
		return Axis{}, errors.New("write KEY=A,B,C with no empty value, such as network.rtt=50ms,100ms")
	}
	return axis, nil
}

func splitValues(text string) (values []string) {
	var quote rune
	start, depth := 0, 0
	for i, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == '[' || r == '{':
			depth++
		case r == ']' || r == '}':
			depth--
		case r == ',' && depth == 0:
			values, start = append(values, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(values, strings.TrimSpace(text[start:]))
}

// combine returns every combination of values by key. The last axis varies fastest.
func combine(axes []Axis) ([]map[string]string, error) {
	combinations := []map[string]string{{}}
	for _, axis := range axes {
		if _, repeated := combinations[0][axis.Key]; repeated {
			return nil, fmt.Errorf("%q is varied twice; give all its values to one --vary", axis.Key)
		}
		if len(combinations)*len(axis.Values) > maxRuns {
			return nil, fmt.Errorf("these values would need more than the limit of %d runs; vary fewer keys or values", maxRuns)
		}
		var longer []map[string]string
		for _, combination := range combinations {
			for _, value := range axis.Values {
				next := maps.Clone(combination)
				next[axis.Key] = value
				longer = append(longer, next)
			}
		}
		combinations = longer
	}
	return combinations, nil
}

// overrides are sorted, so that `network` comes before `network.rtt` and does not undo it.
func overrides(values map[string]string) (sorted []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		sorted = append(sorted, key+"="+values[key])
	}
	return sorted
}
