// Package layout compiles a schema into indexes, and moves numbers between a
// row, as the wire carries it, and a body's vector, as the stepper holds it.
package layout

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/world"
)

// Limits on a schema. One bit of a 64-bit mask stands for each field.
const (
	MaxCollections = 64
	MaxFields      = 64
)

// MaxRows is the most rows that a room opens with, and that its rules can fill it to.
const MaxRows = 1 << 16

// Schema is a checked schema.
type Schema struct {
	Source      world.Schema
	Collections []*Collection
	// Owned are the collections in which each bot has a row.
	Owned []*Collection
	// Input is what a bot sends for one step: the intents of each owned collection in turn.
	Input []world.Field
	// Spawns says that some collection is spawnable.
	Spawns bool
	// Legend is nil unless the game is a plain one.
	Legend *Legend
}

// Collection is a checked collection.
type Collection struct {
	world.Collection
	Index int
	// Codecs has the type of each field, parsed.
	Codecs []*fieldtype.Codec
	// Circular says that a coordinate of the position is an angle.
	Circular bool
	// Bindings tie vector entries to fields: the mapped channels, then the state.
	Bindings []Binding
	// IntentFields and StateFields are indexes into Fields.
	IntentFields, StateFields []int
	// InputOffset is where an owned collection's intents start in Schema.Input.
	InputOffset int
	// Spawns, if there are any, are first rows to choose from, in place of the Spawn ranges.
	Spawns [][]float64
	// Solitary says that no step can see a row that it does not move, so that a client needs no proxy of one.
	Solitary bool

	legend *Legend
}

// Binding ties one entry of a Vector to one field of a row.
type Binding struct {
	Entry, Field int
	Type         world.Type
	*fieldtype.Codec
}

// Problem is a mistake in a schema.
type Problem struct {
	// Path leads to the mistake from the schema, such as {"skaters", "body", "vx"}.
	Path    []string
	Message string
}

func (p *Problem) Error() string {
	return strings.Join(append([]string{"schema"}, p.Path...), ".") + ": " + p.Message
}

// Compile checks a schema. Its error joins one [*Problem] for each mistake.
func Compile(source world.Schema) (*Schema, error) {
	if len(source) == 0 || len(source) > MaxCollections {
		return nil, &Problem{Message: fmt.Sprintf("has %d collections; it needs 1 to %d", len(source), MaxCollections)}
	}
	schema := &Schema{Source: source}
	var problems []error
	rows := 0
	for i, declared := range source {
		c := &Collection{Collection: declared, Index: i, InputOffset: len(schema.Input)}
		if schema.Find(c.Name) != nil {
			problems = append(problems, &Problem{[]string{c.Name}, "is declared twice"})
		}
		if c.Count < 0 || c.Count > MaxRows-rows {
			problems = append(problems, &Problem{[]string{c.Name, "count"}, fmt.Sprintf("is %d; the counts must add up to 0 to %d rows", c.Count, MaxRows)})
		} else {
			rows += c.Count
		}
		problems = append(problems, c.bind()...)
		if schema.Spawns = schema.Spawns || c.Spawnable; c.Spawnable && (c.Owned || len(c.Body)+len(c.State) == 0) {
			problems = append(problems, &Problem{[]string{c.Name, "spawnable"}, "is for a collection that is not owned, and that has `body` or `state`"})
		}
		schema.Collections = append(schema.Collections, c)
		if c.Owned {
			schema.Owned = append(schema.Owned, c)
			for _, field := range c.IntentFields {
				schema.Input = append(schema.Input, c.Fields[field])
			}
		}
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return schema, nil
}

// Find returns the collection with a name, or nil.
func (s *Schema) Find(name string) *Collection {
	for _, c := range s.Collections {
		if c.Name == name {
			return c
		}
	}
	return nil
}

func (c *Collection) bind() (problems []error) {
	complain := func(message string, path ...string) {
		problems = append(problems, &Problem{append([]string{c.Name}, path...), message})
	}
	if len(c.Fields) == 0 || len(c.Fields) > MaxFields {
		complain(fmt.Sprintf("has %d fields; it needs 1 to %d", len(c.Fields), MaxFields), "fields")
		return problems
	}
	for i, field := range c.Fields {
		if _, err := fieldtype.Parse(string(field.Type)); err != nil {
			complain(err.Error(), "fields", field.Name)
		}
		c.Codecs = append(c.Codecs, fieldtype.Of(string(field.Type)))
		if c.Field(field.Name) != i {
			complain("is declared twice", "fields", field.Name)
		}
	}
	roles := map[string]string{}
	claim := func(name string, path ...string) (int, bool) {
		field := c.Field(name)
		if field < 0 {
			complain(fmt.Sprintf("%q is not a field; add it under fields", name), path...)
		} else if role, taken := roles[name]; taken {
			complain(fmt.Sprintf("field %q is already used in %s; a field has one role", name, role), path...)
		}
		roles[name] = path[0]
		return field, field >= 0
	}
	for _, channel := range slices.Sorted(maps.Keys(c.Body)) {
		if entry := slices.Index(ChannelNames[:], channel); entry < 0 {
			complain("is not a pose channel; use "+strings.Join(ChannelNames[:], ", "), "body", channel)
		} else if field, ok := claim(c.Body[channel], "body", channel); ok {
			b := Binding{entry, field, c.Fields[field].Type, c.Codecs[field]}
			c.Bindings, c.Circular = append(c.Bindings, b), c.Circular || b.Turn != 0 && entry <= Z
			if b.Words != nil {
				complain(fmt.Sprintf("field %q is not a number; list it under state", c.Body[channel]), "body", channel)
			} else if b.Turn != 0 && entry >= VX {
				complain(fmt.Sprintf("field %q is an angle, but a velocity does not wrap round; make it f32", c.Body[channel]), "body", channel)
			}
		}
	}
	slices.SortFunc(c.Bindings, func(a, b Binding) int { return a.Entry - b.Entry })
	for i, name := range c.State {
		if field, ok := claim(name, "state"); ok {
			c.StateFields = append(c.StateFields, field)
			c.Bindings = append(c.Bindings, Binding{PoseChannels + i, field, c.Fields[field].Type, c.Codecs[field]})
		}
	}
	for _, name := range c.Intents {
		if field, ok := claim(name, "intents"); ok {
			c.IntentFields = append(c.IntentFields, field)
		}
	}
	if c.Shape != nil && c.ShapeProblem(c.Shape) != "" {
		complain(c.ShapeProblem(c.Shape), "shape")
	}
	if !(c.Mass >= 0) {
		complain("must be above 0", "mass")
	}
	for _, name := range slices.Sorted(maps.Keys(c.Spawn)) {
		if c.Field(name) < 0 {
			complain("is not a field; add it under fields", "spawn", name)
		}
	}
	return problems
}

// Field returns the index of a field, or -1.
func (c *Collection) Field(name string) int {
	return slices.IndexFunc(c.Fields, func(f world.Field) bool { return f.Name == name })
}

// Physical reports whether the collection's rows have bodies.
func (c *Collection) Physical() bool { return len(c.Bindings) > 0 }

// Width is the length of the collection's vectors.
func (c *Collection) Width() int { return PoseChannels + len(c.StateFields) }

// EntryName names a vector entry: its field if it has one, else its channel.
func (c *Collection) EntryName(entry int) string {
	for _, b := range c.Bindings {
		if b.Entry == entry {
			return c.Fields[b.Field].Name
		}
	}
	return ChannelNames[entry]
}

// Record wraps a row's values.
func (c *Collection) Record(row []float64) world.Record {
	return world.Record{Fields: c.Fields, Values: row}
}

// NewRow returns spawn values. With no random stream, each is the middle of its range.
func (c *Collection) NewRow(random *rand.Rand) []float64 {
	if len(c.Spawns) > 0 && random != nil {
		return c.spawned(random.IntN(len(c.Spawns)))
	}
	row := make([]float64, len(c.Fields))
	if name, mapped := c.Body["qw"]; mapped {
		row[c.Field(name)] = 1
	}
	for i, field := range c.Fields {
		if span, ok := c.Spawn[field.Name]; ok && random != nil {
			row[i] = field.Type.Round(rng.Between(random, span.Min, span.Max))
		} else if ok {
			row[i] = field.Type.Round((span.Min + span.Max) / 2)
		}
	}
	return row
}

// NewVector returns a row's body, at rest and unrotated in the channels it does not map.
func (c *Collection) NewVector(row []float64) Vector {
	return c.Reset(row, make(Vector, c.Width()))
}

// Reset makes a vector what NewVector would return, and returns it.
func (c *Collection) Reset(row []float64, vector Vector) Vector {
	clear(vector)
	vector[QW] = 1
	c.Lay(row, vector)
	return vector
}

// Lay writes a row's mapped channels and state over a vector.
func (c *Collection) Lay(row []float64, vector Vector) {
	for _, b := range c.Bindings {
		vector[b.Entry] = row[b.Field]
	}
}

// Sync writes a vector's mapped channels and state to a row, rounded for the wire.
func (c *Collection) Sync(vector Vector, row []float64) {
	for i := range c.Bindings {
		b := &c.Bindings[i]
		row[b.Field] = b.Round(vector[b.Entry])
	}
}

// Steer writes an owned collection's share of an input to a row.
func (c *Collection) Steer(input, row []float64) {
	for i, field := range c.IntentFields {
		row[field] = input[c.InputOffset+i]
	}
}
