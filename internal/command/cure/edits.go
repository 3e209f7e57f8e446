package cure

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

//go:embed edited.ts
var editedModule []byte

// editModule has a scenario load its world through a module that sends one more path of a body, or sends it as another type.
func editModule(path, field string, wire world.Type) func(*scenarios.Scenario, string) error {
	return func(s *scenarios.Scenario, scratch string) error {
		original, _ := json.Marshal(s.Path(s.World.Module)) // strings always can be
		edit, _ := json.Marshal(map[string]any{"path": path, "field": field, "type": wire})
		text := bytes.ReplaceAll(editedModule, []byte("'original'"), original)
		s.World.Module = filepath.Join(scratch, "edited.ts")
		return os.WriteFile(s.World.Module, fmt.Appendf(nil, "const EDIT = %s;\n%s", edit, text), 0o600)
	}
}

// editSchema gives a scenario the game's schema, with one collection changed.
func editSchema(g *game.Game, name string, change func(*world.Collection)) func(*scenarios.Scenario, string) error {
	return func(s *scenarios.Scenario, _ string) error {
		s.Schema = slices.Clone(g.Layout.Source)
		c := &s.Schema[g.Layout.Find(name).Index]
		c.Fields, c.State = slices.Clone(c.Fields), slices.Clone(c.State)
		change(c)
		return nil
	}
}

// inSchema is a change to a collection: an override if the scenario has the schema, and else an edit to the world.
func inSchema(g *game.Game, change, name, key string, value any, edit func(*world.Collection)) candidate {
	if slices.ContainsFunc(g.Scenario.Schema, func(c world.Collection) bool { return c.Name == name }) && strings.Count(name+key, ".") <= 1 {
		return setting(g, change, "schema."+name+"."+key, value)
	}
	return candidate{change: change, location: g.Name, edit: editSchema(g, name, edit)}
}

func predictCollection(g *game.Game, name string) candidate {
	return inSchema(g, "predict the other "+name+" too", name, "predicted", true, func(c *world.Collection) { c.Predicted = true })
}

func collectionOf(g *game.Game, culprit report.Culprit) *layout.Collection {
	name, _, _ := strings.Cut(culprit.Body, "/")
	return g.Layout.Find(name)
}

func widenToExact(g *game.Game, culprit report.Culprit) []candidate {
	return widen(g, culprit, world.F64)
}

// widenToFit offers the narrowest whole type that holds both the value and the present type's range.
// Larger values may follow the one that was seen, so it offers f64 as well.
func widenToFit(g *game.Game, culprit report.Culprit) (some []candidate) {
	wholes, present := []world.Type{world.U8, world.I8, world.U16, world.I16, world.U32, world.I32}, typeOf(g, culprit)
	low, high := present.Limits()
	fits := slices.IndexFunc(wholes, func(t world.Type) bool {
		least, greatest := t.Limits()
		return least <= min(low, culprit.Value) && greatest >= max(high, culprit.Value)
	})
	if fits >= 0 && slices.Contains(wholes, present) {
		some = widen(g, culprit, wholes[fits])
	}
	return append(some, widen(g, culprit, world.F64)...)
}

func typeOf(g *game.Game, culprit report.Culprit) world.Type {
	if collection := collectionOf(g, culprit); collection != nil {
		for _, field := range collection.Fields {
			if field.Name == culprit.Field {
				return field.Type
			}
		}
	}
	return ""
}

func widen(g *game.Game, culprit report.Culprit, to world.Type) []candidate {
	from := typeOf(g, culprit)
	if from == "" || from == to {
		return nil
	}
	name := collectionOf(g, culprit).Name
	change := fmt.Sprintf("send %s of %s as %s, not %s", culprit.Field, name, to, from)
	if g.Scenario.World.Lua != "" && collectionOf(g, culprit).Owned {
		return []candidate{{change: change, location: g.Name, obstacle: "a Lua game cannot be changed from outside; give the field that type in `synced`"}}
	}
	if isPlainObject(g, collectionOf(g, culprit)) {
		return []candidate{{change: change, location: g.Name, obstacle: "a spawnable object cannot be changed from outside; give the field that type in its `synced`"}}
	}
	if g.Plain != nil && collectionOf(g, culprit).Owned {
		return []candidate{{change: change, location: g.Name, edit: editModule(culprit.Field, "", to)}}
	}
	return []candidate{inSchema(g, change, name, "fields."+culprit.Field, to, func(c *world.Collection) {
		c.Fields[slices.IndexFunc(c.Fields, func(f world.Field) bool { return f.Name == culprit.Field })].Type = to
	})}
}

// isPlainObject reports whether a collection is a plain game's own, other than its players.
func isPlainObject(g *game.Game, c *layout.Collection) bool {
	return g.Plain != nil && !c.Owned && c.Index < len(g.Schema)
}

// publicPath leads to a value by names alone, with no private field, list or map on the way.
var publicPath = regexp.MustCompile(`^[\w$]+(\.[\w$]+)*$`)

// syncedField is the name that a variable has in a stepper's edited schema.
const syncedField = "synced_by_cure"

func syncVariable(g *game.Game, culprit report.Culprit) []candidate {
	if culprit.Variable == "" {
		return nil
	}
	c, collection := candidate{change: "sync " + culprit.Variable, location: g.Name}, collectionOf(g, culprit)
	switch {
	case collection == nil:
		c.obstacle = "it belongs to no body, so no row can carry it; move it onto a body, or work it out in each step"
	case g.Scenario.World.Lua != "":
		c.obstacle = "a Lua game cannot be changed from outside; keep it on the player, and add it to `synced`"
	case g.Scenario.World.Module == "" || !publicPath.MatchString(culprit.Variable):
		c.obstacle = "only a public property of a body in TypeScript can be synced from outside; add it to `state` and to the state hooks"
	case g.Room.HasWorld:
		c.obstacle = "a room config's stepper cannot be changed from outside; add it to the entity's fields and `state`, and to the state hooks"
	case isPlainObject(g, collection):
		c.obstacle = "a spawnable object cannot be changed from outside; add it to the `synced` of " + collection.Name
	case g.Plain != nil:
		c.change, c.edit = c.change+": add it to `synced`", editModule(culprit.Variable, "", "")
	default:
		c.change += fmt.Sprintf(": add it to the fields and `state` of %s, and move it in the state hooks", collection.Name)
		if len(g.Scenario.Schema) > 0 {
			c.location = g.Scenario.Where("schema." + collection.Name + ".state")
		}
		inModule := editModule(culprit.Variable, syncedField, "")
		declared := editSchema(g, collection.Name, func(c *world.Collection) {
			c.Fields = append(c.Fields, world.Field{Name: syncedField, Type: world.F64})
			c.State = append(c.State, syncedField)
		})
		c.edit = func(s *scenarios.Scenario, scratch string) error {
			return errors.Join(declared(s, scratch), inModule(s, scratch))
		}
	}
	return []candidate{c}
}
