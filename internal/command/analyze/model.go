package analyze

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"simulate.example/simulate/internal/analysis/infer"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// model is the game's own step, and how the traces' keys stand to its fields.
type model struct {
	game *game.Game
	host engine.Host
	// Tolerance is of the collection that every body is taken to be in.
	layout.Tolerance
	// columns has the column of each binding.
	columns  []int
	findings []infer.Finding
}

func loadModel(ctx context.Context, options Options) (*model, error) {
	// What the scenario says of its bots and their limits has no bearing on traces.
	overrides := slices.Concat([]string{"cohorts=null", "events=null", "thresholds=null"}, options.Overrides)
	scenario, err := scenarios.Load(options.World, overrides...)
	if scenarios.IsModule(options.World) {
		path, _ := json.Marshal(options.World) // a string always can be
		scenario, err = scenarios.Parse("--world", fmt.Appendf(nil, "world: %s", path), overrides...)
	}
	if err != nil {
		return nil, err
	}
	g, err := load.Game(ctx, scenario, options.Worlds)
	if err != nil {
		return nil, err
	}
	players := slices.IndexFunc(g.Layout.Owned, (*layout.Collection).Physical)
	if players < 0 || !g.Predicts {
		return nil, fmt.Errorf("--world: %s steps no body that a player owns", g.Name)
	}
	m := &model{game: g, Tolerance: g.Layout.Owned[players].Tolerance(g.Epsilon(), float64(g.Timestep))}
	if m.host, err = g.StartHost(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *model) close() { _ = m.host.Close() } // any fault has come through a step

// acknowledge is for traces that are numbered by inputs, whatever the scenario says.
func (m *model) acknowledge() {
	if server := &m.game.Scenario.Server; !server.Acknowledges() {
		server.Inputs = "queue"
	}
}

// adoptModel has the traces read and judged by the world's fields, timestep and tolerances.
func (a *analysis) adoptModel() error {
	m, j := a.model, &a.judge
	a.game.Timestep, a.game.Scenario.Server.TickRate = m.game.Timestep, m.game.Scenario.Server.TickRate
	j.timestep, j.epsilon, j.columns.model = float64(m.game.Timestep), maps.Clone(m.game.Epsilon()), m
	for _, b := range m.Bindings {
		column, field := b.Entry, m.Fields[b.Field].Name
		if column >= layout.PoseChannels {
			j.columns.names = append(j.columns.names, field)
		}
		name := j.columns.names[column]
		if limit, keyed := j.epsilon[field]; keyed {
			j.epsilon[name] = limit
		}
		if j.columns.types[name] != "" || j.columns.types[field] != "" {
			return fmt.Errorf("--type: the world has %s as %s; change it there", field, b.Type)
		}
		m.columns, j.columns.types[name] = append(m.columns, column), b.Type
	}
	return nil
}

// set takes a key of a line. It may name a field in place of its channel, hold nested fields, or be an intent.
func (m *model) set(c *columns, l *line, key string, raw json.RawMessage) error {
	var nested map[string]json.RawMessage
	if raw[0] == '{' && json.Unmarshal(raw, &nested) == nil {
		for _, inner := range slices.Sorted(maps.Keys(nested)) {
			if name := key + "." + inner; !slices.Contains(c.ignored, name) {
				if err := m.set(c, l, name, nested[inner]); err != nil {
					return err
				}
			}
		}
		return nil
	}
	field := slices.IndexFunc(m.Fields, func(f world.Field) bool { return canonical(f.Name) == key })
	if slices.Contains(m.IntentFields, field) {
		return m.setIntent(l, field, raw)
	}
	if at := slices.IndexFunc(m.Bindings, func(b layout.Binding) bool { return b.Field == field }); at >= 0 {
		key = c.names[m.columns[at]]
	}
	return c.setField(l, key, raw)
}

// setInput takes the intents of an input. One that it leaves out is 0, and other keys do not matter.
func (m *model) setInput(l *line, raw json.RawMessage) error {
	var input map[string]json.RawMessage
	if json.Unmarshal(raw, &input) != nil {
		return fmt.Errorf("input is %s; with --world it must be an object of %s", shown(raw), strings.Join(m.Intents, ", "))
	}
	if l.intents == nil && input != nil && len(input) == 0 {
		l.intents = make([]float64, len(m.game.Layout.Input))
	}
	for _, key := range slices.Sorted(maps.Keys(input)) {
		if at := slices.IndexFunc(m.Intents, func(name string) bool { return strings.EqualFold(name, key) }); at >= 0 {
			if err := m.setIntent(l, m.IntentFields[at], input[key]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *model) setIntent(l *line, field int, raw json.RawMessage) error {
	value, err := typedValue(m.Codecs[field], raw, true)
	if err != nil {
		return fmt.Errorf("the intent %q is %s; %w", m.Fields[field].Name, shown(raw), err)
	}
	if l.intents == nil {
		l.intents = make([]float64, len(m.game.Layout.Input))
	}
	l.intents[m.InputOffset+slices.Index(m.IntentFields, field)] = m.Codecs[field].Round(value)
	return nil
}

// lacking names a field of the body that a line does not have, if there is one.
func (m *model) lacking(l *line) string {
	for i, column := range m.columns {
		if l.has>>column&1 == 0 {
			return m.Fields[m.Bindings[i].Field].Name
		}
	}
	return ""
}

// row returns a line as a snapshot would carry it. A field that it lacks is as in another.
func (m *model) row(l, other *line) []float64 {
	row := m.NewRow(nil)
	for i, b := range m.Bindings {
		from := l
		if l.has>>m.columns[i]&1 == 0 {
			from = other
		}
		row[b.Field] = b.Round(from.values[m.columns[i]])
	}
	return row
}
