package room

import (
	"math"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
)

// noteClamped tells the tick's account of a value that a field's type cannot hold.
func (r *Room) noteClamped(c *layout.Collection, id string, field int, value float64) {
	if c.Codecs[field].Clamps(value) {
		r.tally.Overflows = measure.AddOverflow(r.tally.Overflows, measure.Overflow{
			Collection: c.Name, ID: id, Field: c.Fields[field].Name, Step: r.step,
			Value: min(max(value, -math.MaxFloat64), math.MaxFloat64), // JSON has no infinity
		})
	}
}

// sync rounds the body into its row.
func (e *Entity) sync() {
	e.Layout.Sync(e.Now, e.Values)
	for i := range e.Layout.Bindings {
		if b := &e.Layout.Bindings[i]; b.Clamps(e.Now[b.Entry]) {
			e.room.noteClamped(e.Layout, e.Name, b.Field, e.Now[b.Entry])
		}
	}
}
