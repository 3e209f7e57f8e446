package world

import (
	"crypto/sha256"
	"fmt"
)

// Schema lists the collections of rows that the server sends to clients.
type Schema []Collection

// Collection is one kind of row.
type Collection struct {
	Name string `json:"name"`
	// Owned gives each bot one row, which it steers through the intents.
	Owned bool `json:"owned,omitempty"`
	// Count is how many rows the server owns when a room opens.
	Count int `json:"count,omitempty"`
	// Predicted lets a bot simulate rows it does not own. Otherwise they are proxies.
	Predicted bool    `json:"predicted,omitempty"`
	Fields    []Field `json:"fields"`
	// Body maps a pose channel (x y z qx qy qz qw vx vy vz wx wy wz) to a field.
	Body map[string]string `json:"body,omitempty"`
	// Intents are the fields that steer a body.
	Intents []string `json:"intents,omitempty"`
	// State are the fields that the stepper owns and that are not a pose.
	State []string `json:"state,omitempty"`
	// Spawn gives fields their first value. Others start at 0, and qw at 1.
	Spawn map[string]Range `json:"spawn,omitempty"`
	// Spawnable lets a step add and remove the collection's rows, through [Context.Rows].
	Spawnable bool `json:"spawnable,omitempty"`
	// Shape, if set, lets the spatial queries of Lua scripts find the rows.
	Shape *Shape `json:"shape,omitempty"`
	// Mass is what a script's impulses and forces are divided by. 0 is 1.
	Mass float64 `json:"mass,omitempty"`
}

// Shape is a sphere of some Radius, or a box that reaches Half from its centre along each axis and never turns.
type Shape struct {
	Radius float64 `json:"radius,omitempty"`
	Half   Vec3    `json:"half,omitzero"`
}

// Field is one named number of a row.
type Field struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// Range is a span from which a value is drawn. Equal ends make a constant.
type Range struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// Hash identifies what two ends must agree on to read each other's rows.
// Counts, spawn values and Predicted are not part of it.
func (s Schema) Hash() string {
	var text []byte
	for _, c := range s {
		// fmt prints maps in key order.
		text = fmt.Appendf(text, "%q %t %q %q %q %q\n", c.Name, c.Owned, c.Fields, c.Body, c.Intents, c.State)
	}
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:8])
}

// Record is a view of one row's values, in the order of its collection's fields.
type Record struct {
	Fields []Field
	Values []float64
}

// Has reports whether the row has a field, for code that serves several collections.
func (r Record) Has(name string) bool { return r.index(name) >= 0 }

// Get returns a field's value. Like Set, it panics on a field that the row lacks:
// a mistyped intent would read 0 on both sides, and the run would pass.
func (r Record) Get(name string) float64 { return *r.value(name) }

// Set changes a field's value.
func (r Record) Set(name string, value float64) { *r.value(name) = value }

func (r Record) value(name string) *float64 {
	i := r.index(name)
	if i < 0 {
		panic(fmt.Sprintf("the row has no field %q; its fields are %v", name, r.Fields))
	}
	return &r.Values[i]
}

func (r Record) index(name string) int {
	for i := range r.Fields {
		if r.Fields[i].Name == name {
			return i
		}
	}
	return -1
}
