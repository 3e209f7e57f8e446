package scenarios

import (
	"strings"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

func schema(collections *world.Schema) shape {
	return ordered(collections, collection).atMost(layout.MaxCollections).then(func(n *node) {
		if n.null() {
			return
		}
		_, err := layout.Compile(*collections)
		for _, mistake := range layout.Problems(err) {
			at := n
			for _, key := range mistake.Path {
				if child := at.child(key); child != nil {
					at = child
				}
			}
			n.doc.fail(at.place, "%s: %s", printable(strings.Join(append([]string{n.path}, mistake.Path...), ".")), mistake.Message)
		}
	})
}

func collection(c *world.Collection) (*string, shape) {
	return &c.Name, section(
		key{"owned", boolean(&c.Owned), "Each bot owns one row."},
		key{"count", integer(&c.Count, 0, layout.MaxRows), "How many rows the server owns."},
		key{"predicted", boolean(&c.Predicted), "Bots also predict the rows that they do not own, up to the cap."},
		key{"fields", ordered(&c.Fields, field).atMost(layout.MaxFields), "Each field's type."},
		key{"body", dictionary(&c.Body, text), "The field that holds each pose channel."},
		key{"intents", list(&c.Intents, text), "The fields that steer a body."},
		key{"state", list(&c.State, text), "The fields that the stepper owns and that are not a pose."},
		key{"spawn", dictionary(&c.Spawn, spawn), "Each field's first value: a number or {between: [a, b]}."},
	).require("fields", "{x: f32, z: f32}")
}

func field(f *world.Field) (*string, shape) {
	return &f.Name, choice(&f.Type, "type", "u8", "u16", "u32", "i8", "i16", "i32", "f32", "f64")
}

func spawn(r *world.Range) shape {
	return section(key{"between", span(r), "The least and greatest value to draw."}).
		require("between", "[-20, 20]").
		orShort(anyNumber(&r.Min).then(func(*node) { r.Max = r.Min }))
}
