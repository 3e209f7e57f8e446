// Package behave turns a scenario's patterns into one bot's inputs. It counts
// steps, and knows nothing of clocks, worlds or scripted behaviours.
//
// Scenarios pin state hashes that come from these inputs, so a change in what
// is drawn, or in which order, breaks users' builds.
package behave

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/base/pace"
	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// A value with no `every` is held for a time between these.
const (
	shortestHold = 100 * time.Millisecond
	longestHold  = 900 * time.Millisecond
)

// The values of an intent that has no pattern. An unsigned one is mostly a
// button, and now and then one of four directions or slots.
var (
	keyValues      = []float64{-1, 0, 1}
	unsignedValues = []float64{0, 0, 0, 0, 1, 1, 2, 3}
)

// Driver chooses one bot's inputs.
type Driver struct {
	intents           []intent
	random            *rand.Rand
	shortest, longest int
}

type intent struct {
	scenarios.Pattern
	kind *fieldtype.Codec
	// every and press are in steps. An every of 0 varies.
	every, press int
	// left is the steps until the next draw or press.
	left  int
	value float64
}

// New returns a driver that starts at a random point of each pattern, so that
// bots do not act in unison. The behaviour's Script is not its concern.
func New(schema *layout.Schema, b scenarios.Behavior, timestep pace.Timestep, random *rand.Rand) *Driver {
	steps := func(d time.Duration) int {
		if d <= 0 {
			return 0
		}
		return max(1, int(math.Round(timestep.Steps(d))))
	}
	d := &Driver{random: random, shortest: steps(shortestHold), longest: steps(longestHold)}
	for _, field := range schema.Input {
		pattern := b.Intents[field.Name]
		in := intent{Pattern: pattern, kind: fieldtype.Of(string(field.Type)), every: steps(pattern.Every), press: steps(pattern.Press)}
		in.Choose = slices.Clone(in.Choose)
		for i, word := range in.Words {
			in.Choose[i], _ = in.kind.Lookup(word) // the game has checked it
		}
		d.renew(&in)
		in.left = 1 + random.IntN(in.left)
		d.intents = append(d.intents, in)
	}
	return d
}

// Next fills one step's input, in the order of the schema's Input and rounded
// to its types. The position is that of the bot's own body.
func (d *Driver) Next(position world.Vec3, input []float64) {
	for i := range d.intents {
		in := &d.intents[i]
		if in.left == 0 {
			d.renew(in)
		}
		in.left--
		input[i] = in.kind.Round(in.current(position))
	}
}

func (in *intent) current(position world.Vec3) float64 {
	switch {
	case in.Seek != nil:
		return min(max(in.Seek.Target-along(in.Seek.Axis, position), -1), 1)
	case in.press == 0:
		return in.value
	case in.left < in.press:
		return 1
	}
	return 0
}

func along(axis string, position world.Vec3) float64 {
	switch axis {
	case "x":
		return position.X
	case "y":
		return position.Y
	}
	return position.Z
}

// renew starts an intent's next period.
func (d *Driver) renew(in *intent) {
	in.left = in.every
	if in.every == 0 {
		in.left = in.press + d.shortest + d.random.IntN(d.longest-d.shortest+1)
	}
	switch {
	case len(in.Choose) > 0:
		in.value = d.choose(in.Choose)
	case in.Between != nil:
		in.value = rng.Between(d.random, in.Between.Min, in.Between.Max)
	case in.Seek == nil && in.press == 0:
		in.value = d.suiting(in.kind)
	}
}

func (d *Driver) suiting(kind *fieldtype.Codec) float64 {
	switch {
	case kind.Words != nil:
		return float64(d.random.IntN(len(kind.Words)))
	case kind.Turn != 0:
		return rng.Between(d.random, -kind.Turn/2, kind.Turn/2)
	case kind.Least == 0 && kind.Scale == 0:
		return d.choose(unsignedValues)
	}
	// Half of the fractions come from a stick and half from keys, which rest at exactly 0.
	if (kind.Float() || kind.Scale != 0) && d.random.IntN(2) == 0 {
		return rng.Between(d.random, -1, 1) * max(1, kind.Scale)
	}
	return d.choose(keyValues) * max(1, kind.Scale)
}

func (d *Driver) choose(values []float64) float64 { return values[d.random.IntN(len(values))] }
