package extern

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// description is what a world says of itself. Its keys are a module's exports.
type description struct {
	Runtime             string       `json:"runtime"`
	Schema              world.Schema `json:"schema"`
	Timestep            *float64     `json:"timestep"`
	Epsilon             epsilon      `json:"epsilon"`
	MaxPredictedBodies  *int         `json:"maxPredictedBodies"`
	SmoothingHalfLifeMs *float64     `json:"smoothingHalfLifeMs"`
	SmoothingSnapUnits  *float64     `json:"smoothingSnapUnits"`
	RenderLagTicks      *int         `json:"renderLagTicks"`
	Saves               bool         `json:"saves"`
	Configures          bool         `json:"configures"`
	MaxWorlds           *int         `json:"maxWorlds"`
	SolverWorkers       *int         `json:"solverWorkers"`
	SolverPrecision     string       `json:"solverPrecision"`

	// Only the Node host says these.
	NoFactory    bool     `json:"noFactory"`
	MissingHooks []string `json:"missingHooks"`
	Behaviors    []string `json:"behaviors"`
	Mistakes     []string `json:"mistakes"`
	Notes        []string `json:"notes"`
	Loaded       []string `json:"loaded"`

	Plain *plainDescription `json:"plain"`
	Room  *roomConfig       `json:"room"`
}

// epsilon is a number for each name, or one number for the default.
type epsilon world.Epsilon

func (e *epsilon) UnmarshalJSON(text []byte) error {
	if text[0] != '{' && string(text) != "null" {
		text = fmt.Appendf(nil, `{"default": %s}`, text)
	}
	return json.Unmarshal(text, (*world.Epsilon)(e))
}

// adopt checks a world's description, and completes its source.
func (p *program) adopt(text []byte, scenario *scenarios.Scenario, source *game.Source) error {
	var d description
	if err := json.Unmarshal(text, &d); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			want := map[reflect.Kind]string{reflect.Float64: "a number", reflect.Int: "a whole number", reflect.Struct: "an object", reflect.Bool: "true or false"}[wrong.Type.Kind()]
			return fmt.Errorf("%s: %s must be %s", source.Name, figure.Clean(cmp.Or(wrong.Field, "its description")), cmp.Or(want, "of another type than "+wrong.Value))
		}
		if json.Valid(text) {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
		return fmt.Errorf("%s: its description is not JSON: %w", source.Name, err)
	}
	if err := d.check(source.Name); err != nil {
		return err
	}
	if source.Build = p.build(d.Loaded); p.data != nil {
		source.Files = p.data(d.Loaded)
	}
	source.Runtime = cmp.Or(figure.CleanLines(d.Runtime), source.Runtime)
	source.Schema, source.Predicts, source.Tuning, source.Behaviors = d.Schema, !d.NoFactory, d.tuning(), d.Behaviors
	source.Solver, source.LacksSaves = world.Solver{Workers: value(d.SolverWorkers), Precision: d.SolverPrecision}, p.lacksSaves
	if !d.Configures {
		source.LacksSettings = p.lacksSettings()
	}
	p.saves, p.maxWorlds = d.Saves, value(d.MaxWorlds)
	if p.keep != nil {
		if err := errors.Join(d.adoptModules(source), p.keep(&d)); err != nil {
			return err
		}
	}
	schema := scenario.Schema
	if len(schema) == 0 {
		schema = source.Schema
	}
	source.Notes = slices.Concat(source.Notes, unknownKeys(source.Name, text), d.notes(source.Name, schema))
	return nil
}

func (p *program) lacksSettings() string {
	if p.introduce == nil {
		return `fill in .configure of sim_game, or act on Configure and put "configures": true in its description`
	}
	return "give its stepper a configure method"
}

// adoptModules takes in a plain game and a room config, which only the Node host describes.
func (d *description) adoptModules(source *game.Source) (err error) {
	if d.Room != nil {
		err = d.Room.adopt(source)
	}
	if d.Plain != nil && err == nil {
		source.Plain, err = d.Plain.read(source.Name)
	}
	return err
}

// unknownKeys are only notes, since a later version may add keys.
func unknownKeys(name string, text []byte) (notes []string) {
	var known []string
	for field := range reflect.TypeFor[description]().Fields() {
		known = append(known, field.Tag.Get("json"))
	}
	var given map[string]json.RawMessage
	_ = json.Unmarshal(text, &given) // it has been read once
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if slices.ContainsFunc(known, func(k string) bool { return strings.EqualFold(k, key) }) {
			continue
		}
		note := fmt.Sprintf("The description of %s has the key %.100q, which is not used.", name, key)
		if nearest := suggest.Nearest(key, known); nearest != "" {
			note += fmt.Sprintf(" Did you mean %q?", nearest)
		}
		notes = append(notes, note)
	}
	return notes
}

func (d *description) notes(name string, schema world.Schema) (notes []string) {
	for _, note := range d.Notes {
		notes = append(notes, figure.Clean(note))
	}
	if d.RenderLagTicks != nil && *d.RenderLagTicks == 0 {
		notes = append(notes, "A renderLagTicks of 0 takes the default; set prediction.render_lag_ticks to 0 in the scenario instead.")
	}
	need := func(what, outcome string, declares func(world.Collection) bool, hooks ...string) {
		hooks = slices.DeleteFunc(hooks, func(hook string) bool { return !slices.Contains(d.MissingHooks, hook) })
		if i := slices.IndexFunc(schema, declares); i >= 0 && len(hooks) > 0 {
			notes = append(notes, fmt.Sprintf("%s declares %s, but the stepper of %s has no %s, so %s.", schema[i].Name, what, name, strings.Join(hooks, " or "), outcome))
		}
	}
	need("intents", "they steer nothing", func(c world.Collection) bool { return len(c.Intents) > 0 && len(c.Body) > 0 }, "applyIntent")
	need("state", "that state does not survive a rebase", func(c world.Collection) bool { return len(c.State) > 0 }, "readState", "writeState")
	return notes
}

func (d *description) check(name string) error {
	var mistakes []error
	for _, mistake := range d.Mistakes {
		mistakes = append(mistakes, errors.New(figure.CleanLines(mistake)))
	}
	require := func(ok bool, export, want string) {
		if !ok {
			mistakes = append(mistakes, fmt.Errorf("%s: %s must be %s", name, export, want))
		}
	}
	require(d.Timestep == nil || *d.Timestep > 0, "timestep", "a number of seconds, such as 1 / 60")
	require(d.MaxPredictedBodies == nil || *d.MaxPredictedBodies > 0, "maxPredictedBodies", "1 or more")
	require(value(d.SmoothingHalfLifeMs) >= 0 && value(d.SmoothingHalfLifeMs) <= 60_000, "smoothingHalfLifeMs", "from 0 to 60000")
	require(value(d.SmoothingSnapUnits) >= 0, "smoothingSnapUnits", "0 or more")
	require(value(d.RenderLagTicks) >= 0 && value(d.RenderLagTicks) <= 240, "renderLagTicks", "from 0 to 240")
	require(d.MaxWorlds == nil || *d.MaxWorlds > 0, "maxWorlds", "1 or more")
	require(d.SolverWorkers == nil || *d.SolverWorkers > 0, "solverWorkers", "1 or more")
	require(slices.Contains([]string{"", "single", "double"}, d.SolverPrecision), "solverPrecision", `"single" or "double"`)
	for _, key := range slices.Sorted(maps.Keys(d.Epsilon)) {
		require(d.Epsilon[key] >= 0, fmt.Sprintf("the epsilon of %q", key), "0 or more")
	}
	return errors.Join(mistakes...)
}

func (d *description) tuning() world.Tuning {
	tuning := world.Tuning{
		Timestep: value(d.Timestep), Epsilon: world.Epsilon(d.Epsilon),
		MaxPredictedBodies: value(d.MaxPredictedBodies), RenderLagTicks: value(d.RenderLagTicks),
	}
	// An exported 0 becomes the least that is not, since a zero field takes the default.
	if d.SmoothingHalfLifeMs != nil {
		tuning.SmoothingHalfLife = max(1, time.Duration(*d.SmoothingHalfLifeMs*float64(time.Millisecond)))
	}
	if d.SmoothingSnapUnits != nil {
		tuning.SmoothingSnapUnits = max(math.SmallestNonzeroFloat64, *d.SmoothingSnapUnits)
	}
	return tuning
}

func value[T any](optional *T) (found T) {
	if optional != nil {
		found = *optional
	}
	return found
}
