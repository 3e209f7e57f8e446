package hunt

import (
	"math/rand/v2"
	"slices"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/behave"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// style is how a player chooses inputs for one play.
type style int

const (
	// patterned plays as the scenario's bots do.
	patterned style = iota
	// holding keeps its input for seconds, or until it gets nowhere, and so goes far.
	holding
	// nudging changes one intent at a time.
	nudging
	// tapping presses one intent at a time, and lets go between.
	tapping
	styles
)

// palette is the values that each intent may take: 0, and what some behaviour of the scenario can give.
// Any other could be one that the game's own client never sends.
type palette struct {
	behaviors []scenarios.Behavior
	// values are by place in the schema's Input, and pressed are those of them that are not 0.
	values, pressed [][]float64
}

func newPalette(g *game.Game) *palette {
	p := &palette{behaviors: []scenarios.Behavior{g.Scenario.Behavior}}
	for _, cohort := range g.Scenario.Cohorts {
		p.behaviors = append(p.behaviors, cohort.Behavior)
	}
	for _, field := range g.Layout.Input {
		values := []float64{0}
		for _, behavior := range p.behaviors {
			values = append(values, valuesOf(g, field, behavior.Intents[field.Name])...)
		}
		p.values = append(p.values, values)
		p.pressed = append(p.pressed, slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return value == 0 }))
	}
	return p
}

// valuesOf samples a pattern. The ends of a range come often, since faults gather there.
func valuesOf(g *game.Game, field world.Field, pattern scenarios.Pattern) (values []float64) {
	const draws = 64
	random := rng.New(g.Scenario.Seed, 0, "hunt/palette/"+field.Name)
	switch {
	case len(pattern.Choose) > 0:
		values = slices.Compact(slices.Sorted(slices.Values(pattern.Choose)))
	case pattern.Press > 0:
		values = []float64{1}
	case pattern.Seek != nil:
		values = []float64{-1, 1}
	case pattern.Between != nil:
		for range draws / 4 {
			span := pattern.Between
			values = append(values, span.Min, span.Max, rng.Between(random, span.Min, span.Max), rng.Between(random, span.Min, span.Max))
		}
	default:
		values = make([]float64, draws)
		for i := range values {
			behave.New(&layout.Schema{Input: []world.Field{field}}, scenarios.Behavior{}, g.Timestep, random).Next(world.Vec3{}, values[i:])
		}
	}
	for i, value := range values {
		values[i] = field.Type.Round(value)
	}
	return values
}

// hand steers one player.
type hand struct {
	*palette
	style  style
	random *rand.Rand
	driver *behave.Driver
	// wait is the steps until its next change.
	wait int
	// position is the player's. At the step gotOn it was at anchor, and it has not left that place since.
	position, anchor world.Vec3
	gotOn            int
}

func (p *palette) newHand(g *game.Game, s style, step int, random *rand.Rand) *hand {
	h := &hand{palette: p, style: s, random: random, gotOn: step}
	if s == patterned {
		h.driver = behave.New(g.Layout, p.behaviors[random.IntN(len(p.behaviors))], g.Timestep, random)
	} else if s == holding && step > 0 && random.IntN(3) > 0 {
		h.wait = 1 + random.IntN(longHold) // what led here may lead further
	}
	return h
}

// The longest that a style keeps an input, and that holding bears with getting nowhere, in steps.
const (
	longHold  = 2000
	shortHold = 30
	tapHold   = 5
	stuck     = 90
)

// next changes an input for a step.
func (h *hand) next(step int, input []float64) {
	if h.driver != nil {
		h.driver.Next(h.position, input)
		return
	}
	if h.wait--; len(input) == 0 || h.wait > 0 && step-h.gotOn < stuck {
		return
	}
	h.gotOn = step
	one := h.random.IntN(len(input))
	switch h.style {
	case holding:
		for i := range input {
			if i == one || h.random.IntN(2) == 0 {
				input[i] = h.draw(h.values[i])
			}
		}
		h.wait = 1 + h.random.IntN(longHold>>h.random.IntN(6))
	case nudging:
		input[one], h.wait = h.draw(h.values[one]), 1+h.random.IntN(shortHold)
	default:
		resting := !slices.ContainsFunc(input, func(value float64) bool { return value != 0 })
		if clear(input); resting && len(h.pressed[one]) > 0 {
			input[one] = h.draw(h.pressed[one])
		}
		h.wait = 1 + h.random.IntN(tapHold)
	}
}

func (h *hand) draw(values []float64) float64 { return values[h.random.IntN(len(values))] }
