package scenarios

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

const (
	maxScripts               = 100
	maxEventTables           = 64
	maxEventColumns          = 32
	defaultInstructionBudget = 1_000_000
)

// EventTable is a kind of event that scripts read as a global of its name.
type EventTable struct {
	Name string
	// Every is how often each bot sends one. If it is 0, only behaviours do.
	Every time.Duration
	// Columns give the values that the bots send, each by Choose or Between.
	Columns map[string]Pattern
}

// IsLua reports whether a name is that of a Lua file.
func IsLua(name string) bool { return strings.EqualFold(filepath.Ext(name), ".lua") }

// Instructions is the most that one call of Lua code may take.
func (s *Server) Instructions() int { return cmp.Or(s.InstructionBudget, defaultInstructionBudget) }

func (s *Scenario) scriptKeys() []key {
	scripts := list(&s.Scripts, script).atMost(maxScripts).then(func(n *node) {
		if len(s.Scripts) > 0 && (s.Adapter != Adapter{}) {
			n.fail("scripts run in simulate's own server, and an adapter plays against yours; remove one of the two")
		}
	})
	return []key{
		{"scripts", scripts, "Lua files that run in the server's tick, or a built-in script's name."},
		{"shapes", dictionary(&s.Shapes, solid).atMost(layout.MaxCollections), "A shape by collection, for a schema that the world brings."},
		{"event_tables", ordered(&s.EventTables, eventTable).atMost(maxEventTables), "Events that the bots send, and that scripts read as tables of these names."},
	}
}

func script(name *string) shape {
	return text(name).then(func(n *node) {
		if !IsLua(*name) && strings.ContainsAny(*name, `./\`) {
			n.want("a .lua file")
		}
	})
}

func eventTable(t *EventTable) (*string, shape) {
	return &t.Name, section(
		key{"every", duration(&t.Every, time.Millisecond, maxTime).shownIf(t.Every > 0), "How often each bot sends one. Default: only behaviors do."},
		key{"columns", dictionary(&t.Columns, eventColumn).atMost(maxEventColumns), "What the bots send in each column: a value, {choose: [...]} or {between: [a, b]}."},
	).then(func(n *node) {
		if len(t.Columns) > 0 && t.Every == 0 {
			n.fail("say how often the bots send these columns, such as `every: 2s`")
		}
	})
}

func eventColumn(p *Pattern) shape {
	return p.shape().then(func(n *node) {
		if n.key == "count" || n.key == "sender" {
			n.fail("every event table has its own %s; choose another name", n.key)
		} else if p.Press > 0 || p.Seek != nil || p.Every > 0 {
			n.fail("each event draws its values afresh; write a value, {choose: [...]} or {between: [a, b]}")
		}
	})
}

func solid(s *world.Shape) shape {
	var half []float64
	if s.Radius == 0 {
		half = []float64{s.Half.X, s.Half.Y, s.Half.Z}
	}
	return section(
		key{"sphere", distance(&s.Radius).shownIf(s.Radius > 0), "Its radius."},
		key{"box", list(&half, distance).then(func(n *node) {
			if len(half) != 3 {
				n.fail("write how far it reaches from its centre along x, y and z, such as [0.5, 1, 0.5]")
				return
			}
			s.Half = world.Vec3{X: half[0], Y: half[1], Z: half[2]}
		}), "How far it reaches from its centre along x, y and z."},
	).then(func(n *node) { n.exactlyOne("sphere", "box") })
}
