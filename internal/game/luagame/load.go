// Package luagame makes a world of a Lua file that defines spawn and step. It
// infers the schema, and builds the stepper.
//
// It knows nothing of rooms, or of the scripts that run in them.
package luagame

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// collection is the name of a plain game's one collection.
const collection = "players"

// spawns is how many results of spawn the rooms take their players from.
const spawns = 1024

// plan is a game, and how its tables lie in a row: the player's fields, then the inputs.
type plan struct {
	program        *luavm.Program
	scenario       *scenarios.Scenario
	fields, inputs []*field
	// whole says that the game syncs everything, so that a path which is not in known is a surprise.
	whole bool
	known *node
	// strings are those that a row's hash may stand for.
	strings             map[uint32]string
	unsynced, uncarried []string
}

// Load compiles a scenario's Lua world, and plays it a little to see what a player holds.
// Its error is a mistake in the user's input, or a [*fault.Fault].
func Load(scenario *scenarios.Scenario) (source game.Source, err error) {
	program, err := luavm.World(scenario)
	if err != nil {
		return source, err
	}
	defer func() {
		if value := recover(); value != nil {
			err = engine.Panicked(value)
		}
	}()
	p := &plan{program: program, scenario: scenario, strings: map[uint32]string{}}
	source, err = p.describe()
	if _, faulty := errors.AsType[*fault.Fault](err); err != nil && !faulty {
		err = fmt.Errorf("%s: %w", program.Entries[0].Name, err)
	}
	return source, err
}

func (p *plan) describe() (source game.Source, err error) {
	for _, text := range p.program.Strings {
		p.strings[hash(text)] = text
	}
	m := p.open(world.Server)
	if m.spawn == nil || m.step == nil {
		return source, errors.New("a world defines the functions `spawn` and `step`, as globals or in the table that it returns; a file of server code goes under `scripts`")
	}
	source = game.Source{
		Name: p.scenario.World.Lua, Runtime: luavm.Runtime, Build: p.program.Build, Files: p.program.Paths(), Predicts: true, Plain: &game.Plain{},
		LacksSaves: func() string { return "a Lua world has no hooks for that, so sync all that its step keeps" },
		NewHost:    func(schema *layout.Schema) (engine.Host, error) { return newHost(p, schema), nil },
	}
	if source.Plain.Inputs, err = p.readInputs(m.export("inputs")); err != nil {
		return source, err
	}
	timestep, isNumber := m.export("timestep").(lua.LNumber)
	if !isNumber && m.export("timestep") != lua.LNil {
		return source, errors.New("`timestep` must be a number of seconds, such as 1 / 60")
	}
	source.Tuning.Timestep = float64(timestep)
	seen := p.rehearse(m, source.Plain.Inputs, cmp.Or(float64(timestep), 1/cmp.Or(p.scenario.Server.TickRate, 60)))
	source.Plain.Solitary = !m.takesContext() && !seen.sharesState
	if err := p.chooseFields(seen, m.export("synced")); err != nil {
		return source, err
	}
	p.prefixInputs(source.Plain.Inputs)
	perStep, err := p.mapPose(seen, m)
	if err != nil {
		return source, err
	}
	if source.Tuning.Epsilon, err = p.readEpsilon(m.export("epsilon"), perStep); err != nil {
		return source, err
	}
	source.Schema, source.Notes, source.Plain.Spawns = world.Schema{p.collection()}, p.notes(source.Name), p.spawnRows()
	source.Plain.Legend = p.legend(source.Schema[0].Name)
	return source, nil
}

func (p *plan) spawnRows() (rows [][]float64) {
	m := p.open(world.Server)
	m.learned = p.strings // any side may meet these players
	for number := range spawns {
		player, row := m.newPlayer(rng.New(1, number, "plain spawn")), make([]float64, len(p.fields))
		for i, f := range p.fields {
			row[i] = f.read(m, player)
		}
		rows = append(rows, row)
	}
	return rows
}

// readEpsilon spreads each key over the fields under it. A velocity that is per step takes the default.
func (p *plan) readEpsilon(given lua.LValue, perStep []*field) (world.Epsilon, error) {
	epsilon := world.Epsilon{}
	table, _ := given.(*lua.LTable)
	if table == nil {
		table = luavm.NewTable()
		table.RawSetString("default", given)
	}
	for key, value := range luavm.Pairs(table) {
		number, ok := value.(lua.LNumber)
		if !ok || !(number >= 0) {
			return nil, errors.New("`epsilon` must be a distance, or a table of them by path")
		}
		if key.String() == "default" {
			epsilon["default"] = float64(number)
			continue
		}
		if err := requireKnown("epsilon", key.String(), names(p.fields)); err != nil {
			return nil, err
		}
		for _, f := range p.fields {
			if engine.Within(f.name, key.String()) {
				epsilon[f.name] = float64(number)
			}
		}
	}
	for _, f := range perStep {
		if _, stated := epsilon[f.name]; !stated {
			epsilon[f.name] = cmp.Or(epsilon["default"], layout.DefaultEpsilon)
		}
	}
	return epsilon, nil
}

func (p *plan) collection() world.Collection {
	c := world.Collection{Name: collection, Owned: true, Body: map[string]string{}, Intents: names(p.inputs)}
	for _, f := range p.fields {
		if c.Fields = append(c.Fields, world.Field{Name: f.name, Type: f.wire}); f.channel == noChannel {
			c.State = append(c.State, f.name)
		} else {
			c.Body[layout.ChannelNames[f.channel]] = f.name
		}
	}
	for _, f := range p.inputs {
		c.Fields = append(c.Fields, world.Field{Name: f.name, Type: f.wire})
	}
	return c
}

func (p *plan) notes(name string) []string {
	var position, velocity, state, clauses []string
	for _, f := range p.fields {
		switch {
		case f.channel == noChannel:
			state = append(state, f.String())
		case f.channel < layout.VX:
			position = append(position, f.String())
		default:
			velocity = append(velocity, f.String())
		}
	}
	labels := []string{"position", "velocity", "state", "inputs", "not synced", "cannot be carried, and left alone"}
	for i, items := range [][]string{position, velocity, state, names(p.inputs), p.unsynced, p.uncarried} {
		if len(items) > layout.MaxFields {
			items = append(items[:layout.MaxFields:layout.MaxFields], "and more")
		}
		if len(items) > 0 {
			clauses = append(clauses, labels[i]+" "+strings.Join(items, ", "))
		}
	}
	notes := []string{"Inferred from " + name + ": " + strings.Join(clauses, "; ") + "."}
	if len(position) == 0 {
		notes = append(notes, "No position was found among the synced fields, so distances are not measured and read 0. Name it in `position`.")
	}
	return notes
}
