package rundir

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// readWhole is [report.Read] for a file that a run wrote, so no part may be missing or at odds with another.
func readWhole(from io.Reader) (*report.Report, error) {
	var data bytes.Buffer
	rep, err := report.Read(io.TeeReader(from, &data))
	if err != nil {
		return nil, err
	}
	var stored any
	if err := json.NewDecoder(transform.NewReader(&data, unicode.BOMOverride(transform.Nop))).Decode(&stored); err != nil {
		return nil, err
	}
	problem := verdict.Contradiction(rep)
	if path := missing(stored, reflect.TypeFor[report.Report]()); path != "" {
		problem = fmt.Sprintf("it lacks %.100q", path[1:])
	}
	if problem != "" {
		return nil, fmt.Errorf("the report is damaged: %s; run the scenario again", problem)
	}
	return rep, nil
}

// missing returns the path, led by a dot, of a field that every report has and this one lacks. Those added since the first release may be left out.
func missing(stored any, of reflect.Type) string {
	if of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	if !slices.Contains([]reflect.Kind{reflect.Struct, reflect.Map, reflect.Slice, reflect.Array}, of.Kind()) {
		return ""
	}
	switch stored := stored.(type) {
	case []any:
		for i, item := range stored {
			if path := missing(item, of.Elem()); path != "" {
				return fmt.Sprint(".", i, path)
			}
		}
	case map[string]any:
		if of.Kind() == reflect.Struct {
			return missingField(stored, of)
		}
		for _, key := range slices.Sorted(maps.Keys(stored)) {
			if path := missing(stored[key], of.Elem()); path != "" {
				return "." + key + path
			}
		}
	}
	return ""
}

func missingField(stored map[string]any, of reflect.Type) string {
	for _, field := range reflect.VisibleFields(of) {
		name, optional, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		value, present := stored[name]
		uncounted, _ := stored["uncounted"].([]any) // the counts that a probe did not tell
		if optional == "" && (!present || value == nil && isNeverNull(field.Type) && !slices.Contains(uncounted, any(name))) {
			return "." + name
		}
		if path := missing(value, field.Type); path != "" {
			return "." + name + path
		}
	}
	return ""
}

// isNeverNull is true of the sections and numbers in which null would be read as 0.
func isNeverNull(t reflect.Type) bool {
	return !slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Map, reflect.Slice, reflect.String, reflect.Interface}, t.Kind())
}
