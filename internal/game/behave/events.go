package behave

import (
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/pace"
	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Sender makes one bot's events for a scenario's event tables.
type Sender struct {
	tables []sentTable
	random *rand.Rand
}

type sentTable struct {
	scenarios.EventTable
	// every and left are in ticks.
	every, left int
}

// NewSender starts at a random point of each period, so that bots do not send in unison.
func NewSender(tables []scenarios.EventTable, timestep pace.Timestep, random *rand.Rand) *Sender {
	s := &Sender{random: random}
	for _, table := range tables {
		if table.Every > 0 {
			every := max(1, int(math.Round(timestep.Steps(table.Every))))
			s.tables = append(s.tables, sentTable{table, every, 1 + random.IntN(every)})
		}
	}
	return s
}

// Append adds one tick's events to a list. They have only a name and data.
func (s *Sender) Append(events []world.Event) []world.Event {
	for i := range s.tables {
		t := &s.tables[i]
		if t.left--; t.left > 0 {
			continue
		}
		t.left = t.every
		values := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(t.Columns)) {
			values[name] = s.draw(t.Columns[name])
		}
		data, _ := json.Marshal(values) // a scenario's numbers are finite
		events = append(events, world.Event{Name: t.Name, Data: data})
	}
	return events
}

func (s *Sender) draw(p scenarios.Pattern) any {
	if p.Between != nil {
		return rng.Between(s.random, p.Between.Min, p.Between.Max)
	}
	at := s.random.IntN(len(p.Choose))
	switch word, isWord := p.Words[at]; {
	case !isWord:
		return p.Choose[at]
	case strings.EqualFold(word, "true"), strings.EqualFold(word, "false"):
		return strings.EqualFold(word, "true")
	default:
		return word
	}
}
