package scenarios

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"simulate.example/simulate/internal/base/fieldtype"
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
		key{"spawnable", boolean(&c.Spawnable), "A step may add and remove its rows, and bots predict those that their own bodies make."},
		key{"fields", ordered(&c.Fields, field).atMost(layout.MaxFields), "Each field's type."},
		key{"body", dictionary(&c.Body, text), "The field that holds each pose channel."},
		key{"intents", list(&c.Intents, text), "The fields that steer a body."},
		key{"state", list(&c.State, text), "The fields that the stepper owns and that are not a pose."},
		key{"shape", optional(&c.Shape, solid), "What the queries of Lua scripts find: {sphere: RADIUS} or {box: [X, Y, Z]}."},
		key{"mass", number(&c.Mass, 1e-9, 1e12).shownIf(c.Mass != 0), "What a script's impulses and forces are divided by. Default: 1."},
		key{"spawn", dictionary(&c.Spawn, func(r *world.Range) shape { return spawn(c, r) }), "Each field's first value: a number, a name, true, false or {between: [a, b]}."},
	).require("fields", "{x: f32, z: f32}")
}

func field(f *world.Field) (*string, shape) { return &f.Name, fieldType(&f.Type) }

// fieldType is a word, a quantised number or a list of names.
func fieldType(t *world.Type) shape {
	var names []string
	scale := 1.0
	word := choice(t, "type", fieldtype.Simple...)
	scaled := section(
		key{"type", choice(t, "integer type", fieldtype.Integers...), "The integer that travels."},
		key{"scale", number(&scale, fieldtype.MinScale, fieldtype.MaxScale), "What one count of it is worth."},
	).require("type", "i16").require("scale", "0.01")
	listed := list(&names, text).atMost(fieldtype.MaxNames)
	return shape{
		read: func(n *node) {
			switch {
			case n.isMapping():
				scaled.read(n)
				*t = world.Scaled(*t, scale)
			case n.kind == yaml.SequenceNode:
				listed.read(n)
				*t = world.Names(names...)
			case strings.ContainsAny(n.scalar(), "*["): // as the settings show it
				*t = world.Type(n.scalar())
			default:
				word.read(n)
			}
		},
		show: word.show,
		schema: func() object {
			return object{"anyOf": []object{
				word.schema(), scaled.schema(), {"type": "array", "items": object{"type": "string"}}, {"type": "string", "pattern": `[*\[]`},
			}}
		},
	}
}

// spawn is read after the collection's fields, since a name is looked up in its field's type.
func spawn(c *world.Collection, r *world.Range) shape {
	constant := numberOrWord(&r.Min, func(n *node) {
		at := slices.IndexFunc(c.Fields, func(f world.Field) bool { return f.Name == n.key })
		if at < 0 {
			return // the schema's check names it
		}
		var err error
		if r.Min, err = fieldtype.Of(string(c.Fields[at].Type)).Lookup(n.scalar()); err != nil {
			n.fail("%v", err)
		}
	})
	return section(key{"between", span(r), "The least and greatest value to draw."}).
		require("between", "[-20, 20]").
		orShort(constant.then(func(*node) { r.Max = r.Min }))
}

// numberOrWord is a field's value. It leaves a name, true or false to readWord.
func numberOrWord(value *float64, readWord func(*node)) shape {
	either := anyNumber(value)
	readNumber := either.read
	either.read = func(n *node) {
		if _, numeric := parseNumber(n.scalar()); numeric || n.scalar() == "" {
			readNumber(n)
		} else {
			readWord(n)
		}
	}
	either.schema = func() object { return object{"type": []string{"number", "string", "boolean"}} }
	return either
}
