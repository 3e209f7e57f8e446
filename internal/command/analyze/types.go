package analyze

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/world"
)

// parseTypes reads each "field=type".
func parseTypes(given []string) (map[string]world.Type, error) {
	types := map[string]world.Type{}
	for _, text := range given {
		field, spelling, _ := strings.Cut(text, "=")
		field, spelling = canonical(strings.TrimSpace(field)), strings.TrimSpace(spelling)
		if !strings.HasPrefix(spelling, "[") {
			spelling = strings.ToLower(strings.ReplaceAll(spelling, " ", ""))
		}
		if field == "" || spelling == "" || strings.HasPrefix(spelling, "{") {
			return nil, fmt.Errorf("--type %.100q: write a field and its type, such as yaw=degrees, x=i16*0.01 or mode=[walk, swim]", text)
		}
		if _, err := fieldtype.Parse(spelling); err != nil {
			return nil, fmt.Errorf("--type %.100q: %s", text, strings.Replace(err.Error(), "{type: i16, scale: 0.01}", "i16*0.01", 1))
		}
		types[field] = world.Type(spelling)
	}
	return types, nil
}

// checkTypes refuses a field that no line had, since a misspelt one would quietly stay a plain number.
func (a *analysis) checkTypes() error {
	c := a.judge.columns
	for _, field := range slices.Sorted(maps.Keys(c.types)) {
		if a.judged > 0 && !slices.Contains(c.names, field) {
			return fmt.Errorf("--type: %s", suggest.Unknown("field", field, c.names))
		}
	}
	return nil
}

// typedValue reads a value, or one of its type's names. A type would clamp what it cannot hold, and so hide a gap.
func typedValue(codec *fieldtype.Codec, raw json.RawMessage, state bool) (float64, error) {
	var word string
	if codec.Words != nil && raw[0] == '"' && json.Unmarshal(raw, &word) == nil {
		if at := slices.Index(codec.Words, word); at >= 0 {
			return float64(at), nil
		}
		if _, err := parseNumber(raw); err != nil {
			return 0, fmt.Errorf("it must be one of %s", figure.Clip(strings.Join(codec.Words, ", "), 200))
		}
	}
	value, err := parseValue(raw, state)
	if err == nil && (value < codec.Least || value > codec.Greatest) {
		err = fmt.Errorf("its type holds only %g to %g", codec.Least, codec.Greatest)
	}
	return value, err
}
