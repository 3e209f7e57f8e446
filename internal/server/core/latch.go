package core

import (
	"slices"

	"simulate.example/simulate/internal/game"
)

// latch keeps the presses of inputs that no step used, for the next step.
type latch struct {
	// intents are indexes into an input. kept and used are by intent: the press
	// that waits, or 0, and what the last step ran with.
	intents    []int
	kept, used []float64
	pressed    []float64
}

func newLatch(g *game.Game) (l latch) {
	names := g.Scenario.Server.Latched()
	for i, field := range g.Layout.Input {
		if slices.Contains(names, field.Name) {
			l.intents = append(l.intents, i)
		}
	}
	l.kept, l.used, l.pressed = make([]float64, len(l.intents)), make([]float64, len(l.intents)), make([]float64, len(g.Layout.Input))
	return l
}

// keep takes an input that no step will get. A button that was down in the last step has had its press used.
func (l *latch) keep(input []float64) {
	for i, at := range l.intents {
		if input[at] != 0 && l.used[i] == 0 {
			l.kept[i] = input[at]
		}
	}
}

// apply returns a step's input with the kept presses in it, and whether that changed it. Nil is idle.
func (l *latch) apply(input []float64) (_ []float64, changed bool) {
	if len(l.intents) == 0 {
		return input, false
	}
	clear(l.pressed)
	copy(l.pressed, input)
	for i, at := range l.intents {
		if l.pressed[at] == 0 && l.kept[i] != 0 {
			l.pressed[at], changed = l.kept[i], true
		}
		l.kept[i], l.used[i] = 0, l.pressed[at]
	}
	return l.pressed, changed
}
