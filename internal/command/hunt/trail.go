package hunt

import (
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game"
)

// Trail is the inputs of one room, from its opening. Every intent starts at 0.
type Trail struct {
	// Kind is that of the finding which it leads to.
	Kind string `json:"kind"`
	// Players all join before the first step.
	Players []int `json:"players"`
	// Steps are played, and the trials run on those after From.
	Steps  int      `json:"steps"`
	From   int      `json:"from"`
	Inputs []Change `json:"inputs"`
}

// Change gives a player's intent a value from a step on.
type Change struct {
	Step   int     `json:"step"`
	Player int     `json:"player"`
	Intent string  `json:"intent"`
	Value  float64 `json:"value"`
}

// control is one intent of one player.
type control struct {
	player int
	intent string
}

func (c Change) control() control { return control{c.Player, c.Intent} }

// tidy leaves out the changes that do nothing.
func (t Trail) tidy() Trail {
	held := map[control]float64{}
	t.Inputs = slices.DeleteFunc(append([]Change{}, t.Inputs...), func(c Change) bool {
		same := held[c.control()] == c.Value
		held[c.control()] = c.Value
		return same || c.Step > t.Steps || !slices.Contains(t.Players, c.Player)
	})
	return t
}

// Lines lists the inputs for a person, a line for each step that changes any.
func (t *Trail) Lines(g *game.Game) (lines []string) {
	var line strings.Builder
	for i, c := range t.Inputs {
		opens := i == 0 || t.Inputs[i-1].Step != c.Step
		if opens {
			fmt.Fprintf(&line, "step %-*d", len(fmt.Sprint(t.Steps)), c.Step)
		}
		if opens || t.Inputs[i-1].Player != c.Player {
			fmt.Fprintf(&line, "  p%d", c.Player)
		}
		fmt.Fprintf(&line, " %s=%s", c.Intent, word(g, c))
		if i+1 == len(t.Inputs) || t.Inputs[i+1].Step != c.Step {
			lines = append(lines, line.String())
			line.Reset()
		}
	}
	return lines
}

func word(g *game.Game, c Change) string {
	for _, collection := range g.Layout.Owned {
		if field := collection.Field(c.Intent); field >= 0 && collection.Codecs[field].Word(c.Value) != "" {
			return collection.Codecs[field].Word(c.Value)
		}
	}
	return fmt.Sprintf("%.6g", c.Value)
}

// leg is the part of a trail that one play added to another's.
type leg struct {
	parent *leg
	// from is the parent's last step that it shares.
	from    int
	changes []Change
}

// through returns all the changes up to the end of a step.
func (l *leg) through(step int) []Change {
	if l == nil {
		return nil
	}
	own, _ := slices.BinarySearchFunc(l.changes, step+1, func(c Change, step int) int { return c.Step - step })
	return append(l.parent.through(min(l.from, step)), l.changes[:own]...)
}
