package diagnose

import (
	"slices"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// swaps is a set of things that a trial takes from the server and not the client.
type swaps uint

const (
	writes swaps = 1 << iota
	inputs
	shift
	timestep
	unrounded
	unmapped
	uncapped
	others
	serverSide
	// verbatim takes every row just as the server had it.
	verbatim
	// everyProxy is no truth of the server's: it keeps the proxies that the client culled.
	everyProxy
	// frames is none either: it runs update ahead of each step.
	frames

	everything = writes | inputs | shift | timestep | unrounded | unmapped | others | serverSide | verbatim
)

// ownSwaps need no truth about other bodies. They are tried in this order.
var ownSwaps = []swaps{writes, inputs, shift, timestep, unrounded, unmapped}

var swapFacts = map[swaps]struct {
	name  string
	cause cause.Kind
}{
	writes:     {"the server's writes", cause.ServerWrite},
	inputs:     {"the inputs that the server applied", cause.LateInput},
	shift:      {"the inputs shifted by one step", cause.TickOffset},
	timestep:   {"the server's timestep", cause.Timestep},
	unrounded:  {"the unrounded starting state", cause.Precision},
	unmapped:   {"the pose channels that the schema does not map", cause.HiddenState},
	uncapped:   {"no query cap on either side", cause.QueryCap},
	others:     {"the other bodies as the server had them", cause.OtherBody},
	serverSide: {"the server's build of the world", cause.ServerOnly},
}

func (s swaps) has(swap swaps) bool { return s&swap != 0 }

func (s swaps) each() (singles []swaps) {
	for swap := writes; swap < verbatim; swap <<= 1 {
		if s.has(swap) {
			singles = append(singles, swap)
		}
	}
	return singles
}

func (s swaps) names() []string {
	if s.has(verbatim) {
		return []string{"everything, in a fresh server world"}
	}
	names := []string{}
	for _, swap := range s.each() {
		names = append(names, swapFacts[swap].name)
	}
	return names
}

// changes reports whether a swap would make any difference to a trial.
func (e *exam) changes(swap swaps) bool {
	switch {
	case e.always.has(swap):
		return false
	case swap == timestep:
		return e.Case.Timestep != float64(e.game.Timestep)
	case swap == others:
		return len(e.Case.Bodies) > 1 || !e.subject.Own || slices.ContainsFunc(e.Truth.Steps, func(facts []evidence.Fact) bool { return len(facts) > 1 })
	}
	if from, _ := e.writtenLast(); swap == writes && from != nil {
		return true
	}
	for i := range e.Case.Bodies {
		b := &e.Case.Bodies[i]
		if b.Vectors == nil {
			continue
		}
		if !slices.Equal(e.start(b, swap), b.Vectors[e.index(e.From)]) {
			return true
		}
		for step := e.From + 1; step <= e.Case.Step; step++ {
			if from, _ := e.written(b, step); swap == writes && from != nil || !slices.Equal(e.row(b, step, swap), b.Rows[e.index(step)]) {
				return true
			}
		}
	}
	return false
}

// start is the vector that a predicted body begins a trial with.
func (e *exam) start(b *evidence.Body, set swaps) layout.Vector {
	vector := slices.Clone(b.Vectors[e.index(e.From)])
	truth := e.shown(b, e.From)
	if truth == nil {
		return vector
	}
	bindings := e.collection(b).Bindings
	for entry := range vector {
		mapped := slices.ContainsFunc(bindings, func(binding layout.Binding) bool { return binding.Entry == entry })
		// Another's body may have started from an old row, which is no matter of rounding.
		if !e.takes(b, entry) {
			continue
		}
		if mapped && set.has(unrounded) && (b == e.subject || b.Own || b.MadeAt != 0 || e.always.has(unrounded)) || !mapped && set.has(unmapped) {
			vector[entry] = truth[entry]
		}
	}
	return vector
}

// row is the record that a predicted body's intents come from in one step of a trial.
func (e *exam) row(b *evidence.Body, step int64, set swaps) []float64 {
	collection, at := e.collection(b), e.index(step)
	row, fact := slices.Clone(b.Rows[at]), e.fact(step, b.Serial)
	if fact == nil {
		return row
	}
	if set.has(verbatim) {
		return fact.Applied
	}
	steered := set.has(inputs) && b.Own && fact.Missed && !fact.Overridden || set.has(others) && !b.Own && (e.blend == nil || b == e.subject)
	steered = steered || set.has(shift) && b.Own && !fact.Missed && !fact.Overridden && e.shifted(collection, at, fact)
	for field := range row {
		switch {
		case slices.Contains(collection.IntentFields, field):
			if steered || set.has(writes) && fact.Overridden && !e.omitted(b, step, field) {
				row[field] = fact.Applied[field]
			}
		case set.has(writes) && !e.omitted(b, anyStep, field) && !slices.ContainsFunc(collection.Bindings, func(binding layout.Binding) bool { return binding.Field == field }):
			row[field] = fact.Applied[field]
		}
	}
	return row
}

// shifted reports whether the server applied, in good time, the input that the
// client had meant for the step before or after. A shift is tried only then: by
// chance alone, one would cancel about one in a hundred errors of other causes.
func (e *exam) shifted(collection *layout.Collection, at int, fact *evidence.Fact) bool {
	for _, neighbour := range []int{at - 1, at + 1} {
		if neighbour < len(e.Case.Inputs) {
			row := slices.Clone(fact.Applied)
			if collection.Steer(e.Case.Inputs[neighbour], row); slices.Equal(row, fact.Applied) {
				return true
			}
		}
	}
	return false
}
