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
	// places has, for each of today's fields whose list of names has changed, today's place of each recorded name.
	places map[int][]float64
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
		if err := t.matchNames(was); err != nil {
			return nil, err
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

// matchNames lets a list gain names and change its order.
func (t *translation) matchNames(was *layout.Collection) error {
	t.places = map[int][]float64{}
	for field, from := range t.fields {
		today := t.today.Codecs[field]
		if from < 0 || today.Words == nil || today.Bool || was.Codecs[from].Bool || slices.Equal(today.Words, was.Codecs[from].Words) {
			continue
		}
		for _, name := range was.Codecs[from].Words {
			place := slices.Index(today.Words, name)
			if place < 0 {
				return fmt.Errorf("the recording's %s may be %q, and today's schema has no such name; name its own scenario with --scenario", t.today.Fields[field].Name, name)
			}
			t.places[field] = append(t.places[field], float64(place))
		}
	}
	return nil
}

// value is a recorded value as one of today's fields has it.
func (t *translation) value(field int, recorded float64) float64 {
	if places := t.places[field]; recorded >= 0 && recorded < float64(len(places)) {
		return places[int(recorded)]
	}
	return recorded
}

// entry is one of today's entries as a recorded vector has it.
func (t *translation) entry(recorded layout.Vector, entry int) float64 {
	if entry < layout.PoseChannels {
		return recorded[entry]
	}
	return t.value(t.today.StateFields[entry-layout.PoseChannels], recorded[t.entries[entry]])
}

// row is a recorded row in today's fields. New ones have their spawn value.
func (t *translation) row(recorded []float64) []float64 {
	row := t.today.NewRow(nil)
	for field, from := range t.fields {
		if from >= 0 {
			row[field] = t.value(field, recorded[from])
		}
	}
	return row
}

// lay writes a recorded vector over one of today's.
func (t *translation) lay(recorded, vector layout.Vector) {
	for entry, from := range t.entries {
		if from >= 0 {
			vector[entry] = t.entry(recorded, entry)
		}
	}
}

// differing returns the first of today's entries that is not as recorded, or -1.
func (t *translation) differing(recorded, vector layout.Vector) int {
	for entry, from := range t.entries {
		if from >= 0 && journal.Bits(vector[entry]) != journal.Bits(t.entry(recorded, entry)) {
			return entry
		}
	}
	return -1
}
