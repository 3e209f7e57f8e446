package replay

import (
	"fmt"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/layout"
)

// translation matches a recorded collection with today's, by name, so that a schema may gain and lose fields.
type translation struct {
	today *layout.Collection
	// fields and entries give the recorded index of each of today's, or -1.
	fields, entries []int
}

func translate(recorded, today *layout.Schema) ([]*translation, error) {
	var all []*translation
	for _, was := range recorded.Collections {
		t := &translation{today: today.Find(was.Name)}
		if t.today == nil {
			return nil, fmt.Errorf("the recording has the collection %q, and today's schema does not; name its own scenario with --scenario", figure.Clip(was.Name, 80))
		}
		for _, field := range t.today.Fields {
			t.fields = append(t.fields, was.Field(field.Name))
		}
		for channel := range layout.PoseChannels {
			t.entries = append(t.entries, channel)
		}
		for _, name := range t.today.State {
			if at := slices.Index(was.State, name); at >= 0 {
				t.entries = append(t.entries, layout.PoseChannels+at)
			} else {
				t.entries = append(t.entries, -1)
			}
		}
		all = append(all, t)
	}
	return all, nil
}

// row is a recorded row in today's fields. New ones have their spawn value.
func (t *translation) row(recorded []float64) []float64 {
	row := t.today.NewRow(nil)
	for field, from := range t.fields {
		if from >= 0 {
			row[field] = recorded[from]
		}
	}
	return row
}

// lay writes a recorded vector over one of today's.
func (t *translation) lay(recorded, vector layout.Vector) {
	for entry, from := range t.entries {
		if from >= 0 {
			vector[entry] = recorded[from]
		}
	}
}

// differing returns the first of today's entries that is not as recorded, or -1.
func (t *translation) differing(recorded, vector layout.Vector) int {
	for entry, from := range t.entries {
		if from >= 0 && journal.Bits(vector[entry]) != journal.Bits(recorded[from]) {
			return entry
		}
	}
	return -1
}
