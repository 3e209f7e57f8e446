// Package plain makes a world from a player's struct and the function that
// steps it. It infers the schema, and builds the [world.Stepper].
package plain

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"simulate.example/simulate/internal/base/inferred"
	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/world"
)

// Game is a game whose players are values of one struct type, steered by values of another.
//
// Numbers, booleans, nested structs and arrays are carried, exported or not. A
// field is named by its path, with each name's first word in lower case:
// "pos.x", "onGround", "cooldowns.2". Pointers, slices, maps and functions are
// left alone, and so is a string unless Types lists its names.
type Game[Player, Input any] struct {
	// Name is what a scenario's `world:` key calls it.
	Name string
	// Inputs say what bots press, by path. A field with no entry gets values that suit its type.
	Inputs map[string]Values
	// Spawn makes a new player. Of the context, only Params is set.
	Spawn func(random *rand.Rand, context world.Context) Player
	// Step advances one player by dt seconds.
	Step func(player *Player, input Input, dt float64, context *Context[Player])
	// Synced lists the paths that the game's netcode sends, which are all that
	// a rebase restores. The default is everything.
	Synced []string
	// Types gives wire types by path. Any other field travels without loss.
	Types map[string]world.Type
	// Position and Velocity are the paths of vectors that lack a usual name, such
	// as "pos" or "vel". A velocity is per second; for one that is not, write "-".
	Position, Velocity string
	Tuning             world.Tuning
	// Spawnable lists the kinds of object that steps make and remove, each a [Spawnable].
	Spawnable []Kind[Player]
}

// Values are what bots give one input.
type Values struct{ values inferred.Values }

// Choose picks from a list. A boolean is 0 or 1.
func Choose(first float64, more ...float64) Values {
	return Values{inferred.Values{Choose: append([]float64{first}, more...)}}
}

// Between draws from a range.
func Between(least, greatest float64) Values {
	return Values{inferred.Values{Min: min(least, greatest), Max: max(least, greatest)}}
}

// Context is what a step may know beside its player. It is valid during the call.
type Context[Player any] struct {
	world.Context
	bodies []*body[Player]
	// made has the objects of each kind, in order of id.
	made []madeList
	// stepping is the body that is stepping, and acting is its id or its maker's.
	stepping world.Body
	acting   string
}

// Others are the players other than the [Context.Maker] as this side knows them, in order of id.
func (c *Context[Player]) Others() iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		for _, b := range c.bodies {
			if b.id != c.acting && !yield(&b.player) {
				return
			}
		}
	}
}

// collection is the name of a plain game's players.
const collection = "players"

// World returns the game's definition, to which Rules, Behaviors and Params may
// be added. Room code finds a *Player in a row's body with [PlayerOf].
func (g Game[Player, Input]) World() (world.Definition, error) {
	p, err := g.plan()
	if g.Spawn == nil || g.Step == nil {
		err = errors.New("it needs both Spawn and Step")
	}
	if err != nil {
		return world.Definition{}, fmt.Errorf("the plain game %q: %w", g.Name, err)
	}
	described := &inferred.Game{Inputs: map[string]inferred.Values{}, Notes: p.notes(g.Name)}
	schema, plans := world.Schema{p.collection()}, []*plan{}
	for _, kind := range g.Spawnable {
		its, c, err := kind.describe()
		if err != nil {
			return world.Definition{}, fmt.Errorf("the plain game %q, in %s: %w", g.Name, c.Name, err)
		}
		schema, plans = append(schema, c), append(plans, its)
		described.Notes = append(described.Notes, its.notes(g.Name+"'s "+c.Name)...)
	}
	for _, input := range p.inputs {
		if given, ok := g.Inputs[input.path]; ok {
			described.Inputs[input.name] = given.values
		}
	}
	described.Spawn = func(random *rand.Rand, params map[string]any) []float64 {
		player, row := g.Spawn(random, world.Context{Params: params}), make([]float64, len(p.fields))
		for i := range p.fields {
			row[i] = p.fields[i].read(unsafe.Pointer(&player))
		}
		return row
	}
	return world.Definition{
		Name: g.Name, Schema: schema, Tuning: g.Tuning, Inferred: described,
		New: func(context world.Context) world.Stepper {
			s := &stepper[Player, Input]{game: &g, plan: p, context: Context[Player]{Context: context}}
			for i, its := range plans {
				s.context.made = append(s.context.made, madeList{collection: schema[i+1].Name, plan: its})
			}
			return s
		},
	}, nil
}

// PlayerOf returns the player, or the spawnable object, in the body of a plain game's row. It is nil if that holds none.
func PlayerOf[Player any](of world.Body) *Player {
	if b, ok := of.(*body[Player]); ok {
		return &b.player
	}
	if m, ok := of.(*made); ok {
		object, _ := m.object.(*Player)
		return object
	}
	return nil
}

// plan is how a game's structs lie in a row: the player's fields, then the inputs.
type plan struct {
	// of is a nil pointer to the struct.
	of                  any
	fields, inputs      []field
	unsynced, leftAlone []string
}

func (g *Game[Player, Input]) plan() (*plan, error) {
	player, input := walker{synced: g.Synced, types: g.Types}, walker{}
	if err := cmp.Or(player.walkStruct(reflect.TypeFor[Player]()), input.walkStruct(reflect.TypeFor[Input]())); err != nil {
		return nil, err
	}
	p := &plan{of: (*Player)(nil), fields: player.fields, inputs: input.fields, unsynced: player.unsynced, leftAlone: player.leftAlone}
	switch {
	case len(input.leftAlone) > 0:
		return nil, fmt.Errorf("the input %s is not a number or a boolean", input.leftAlone[0])
	case len(p.fields) == 0:
		return nil, errors.New("the player has no number or boolean to carry")
	case len(p.fields)+len(p.inputs) > maxFields:
		return nil, fmt.Errorf("the player has %d fields, and a row holds %d with the inputs; list what your netcode sends in Synced", len(p.fields), maxFields)
	}
	for i, in := range p.inputs {
		if slices.Contains(paths(p.fields), in.path) {
			p.inputs[i].name = "input." + in.path
		}
	}
	return p, errors.Join(
		requireKnown("Synced", g.Synced, slices.Concat(paths(p.fields), p.unsynced)),
		requireKnown("Types", slices.Sorted(maps.Keys(g.Types)), paths(p.fields)),
		requireExact(slices.Sorted(maps.Keys(g.Inputs)), paths(p.inputs)),
		p.mapVector("Position", g.Position, inferred.PositionNames, 0),
		p.mapVector("Velocity", g.Velocity, inferred.VelocityNames, velocityChannels),
	)
}

func paths(fields []field) (all []string) {
	for _, f := range fields {
		all = append(all, f.path)
	}
	return all
}

func requireKnown(key string, given, known []string) error {
	for _, path := range given {
		if !slices.ContainsFunc(known, func(k string) bool { return within(k, path) }) {
			return fmt.Errorf("in %s, %s", key, suggest.Unknown("field", path, known))
		}
	}
	return nil
}

func requireExact(given, inputs []string) error {
	for _, path := range given {
		if !slices.Contains(inputs, path) {
			return fmt.Errorf("in Inputs, %s", suggest.Unknown("input", path, inputs))
		}
	}
	return nil
}

func (p *plan) collection() world.Collection {
	c := world.Collection{Name: collection, Owned: true, Body: map[string]string{}}
	for _, f := range slices.Concat(p.fields, p.inputs) {
		c.Fields = append(c.Fields, world.Field{Name: f.name, Type: f.wire})
	}
	for _, f := range p.fields {
		if f.channel == noChannel {
			c.State = append(c.State, f.name)
		} else {
			c.Body[channelNames[f.channel]] = f.name
		}
	}
	for _, f := range p.inputs {
		c.Intents = append(c.Intents, f.name)
	}
	return c
}

func (p *plan) notes(name string) []string {
	var position, velocity, state, inputs, clauses []string
	for _, f := range p.fields {
		text := f.name
		if f.wire != world.F64 {
			text += " (" + string(f.wire) + ")"
		}
		switch {
		case f.channel == noChannel:
			state = append(state, text)
		case f.channel < velocityChannels:
			position = append(position, text)
		default:
			velocity = append(velocity, text)
		}
	}
	for _, f := range p.inputs {
		inputs = append(inputs, f.name)
	}
	labels := []string{"position", "velocity", "state", "inputs", "not synced", "cannot be carried, and left alone"}
	for i, items := range [][]string{position, velocity, state, inputs, p.unsynced, p.leftAlone} {
		if len(items) > 0 {
			clauses = append(clauses, labels[i]+" "+strings.Join(items, ", "))
		}
	}
	notes := []string{"Inferred from " + name + ": " + strings.Join(clauses, "; ") + "."}
	if len(position) == 0 {
		notes = append(notes, "No position was found among the synced fields, so distances are not measured. Name it in Position.")
	}
	return notes
}
