package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/world"
)

// search looks for the variables that one step depended on.
type search struct {
	*Tracer
	*probe
}

func variablesOf(changes []engine.Change) (variables []engine.Variable) {
	for _, change := range changes {
		variables = append(variables, change.Set...)
	}
	return variables
}

func (s *scratch) variables(into *[]engine.Variable) { s.World.(engine.Inspector).Variables(into) }

// beginWith opens a world as a side had it when the step began, with some variables changed.
func (s *search) beginWith(side world.Side, changes []engine.Change) *scratch {
	w := s.begin(side, engine.Options{Inspect: true})
	s.work += trialWork + w.nextSlot + s.size/5
	if len(changes) > 0 {
		// Of two values for one variable, the later is wanted.
		w.World.(engine.Inspector).SetVariables(variablesOf(changes))
		w.restart()
	}
	return w
}

func (s *search) missWith(side world.Side, changes []engine.Change) miss {
	return s.finish(side, s.beginWith(side, changes))()
}

// differs reports whether some changes make any difference to the step.
func (s *search) differs(side world.Side, base, changes []engine.Change) bool {
	return s.missWith(side, slices.Concat(base, changes)).less(s.missWith(side, base)).size() > s.arose/100
}

// fit returns the fewest changes, after those of base, with which a fresh world repeats a side's step.
func (s *search) fit(side world.Side, base []engine.Change) ([]engine.Change, bool) {
	enough := func(changes []engine.Change) bool { return s.fits(s.missWith(side, slices.Concat(base, changes))) }
	if enough(nil) {
		return nil, true
	}
	found := s.recall(side, base, enough)
	if before := s.work; found == nil && s.waste <= maxWaste {
		if found = s.discover(side, base); found == nil {
			s.waste += s.work - before
		}
	}
	if found == nil {
		return nil, false
	}
	found = fewest(found, enough)
	if s.fitted == nil {
		s.fitted = map[world.Side][][]engine.Change{}
	}
	portable := s.withSlot(found, s.Case.Subject, ownSlot)
	rest := slices.DeleteFunc(s.fitted[side], func(old []engine.Change) bool { return reflect.DeepEqual(old, portable) })
	s.fitted[side] = slices.Insert(rest[:min(len(rest), remembered-1)], 0, portable)
	return found, true
}

// recall tries what fitted earlier cases: as it was, and then with its numbers tuned.
func (s *search) recall(side world.Side, base []engine.Change, enough func([]engine.Change) bool) []engine.Change {
	var earlier [][]engine.Change
	for _, changes := range s.fitted[side] {
		if changes = s.withSlot(changes, ownSlot, s.Case.Subject); enough(changes) {
			return changes
		}
		if !slices.ContainsFunc(earlier, func(other []engine.Change) bool { return namesOf(other) == namesOf(changes) }) {
			earlier = append(earlier, changes)
		}
	}
	for _, changes := range earlier {
		if tuned := s.tune(side, base, changes); tuned != nil {
			return tuned
		}
	}
	return nil
}

// withSlot copies some changes, and moves those of one slot to another.
func (*search) withSlot(changes []engine.Change, from, to int) (moved []engine.Change) {
	for _, change := range changes {
		change.Set = slices.Clone(change.Set)
		for i := range change.Set {
			if change.Set[i].Slot == from {
				change.Set[i].Slot = to
			}
		}
		moved = append(moved, change)
	}
	return moved
}

// outcome is a state that was tried.
type outcome struct {
	changes []engine.Change
	miss    miss
}

// trialsAtOnce keeps the wait for one batch so short that a busy machine does not make it look like a hang.
const trialsAtOnce = 16

// tryEach returns the outcomes that differ from a step without any change, the nearest to fitting first.
func (s *search) tryEach(side world.Side, base []engine.Change, states [][]engine.Change) (outcomes []outcome) {
	unchanged := s.missWith(side, base)
	for batch := range slices.Chunk(states, trialsAtOnce) {
		var pending []func() miss
		for _, changes := range batch {
			pending = append(pending, s.finish(side, s.beginWith(side, slices.Concat(base, changes))))
		}
		for i, changes := range batch {
			if m := pending[i](); m.less(unchanged).size() > s.arose/100 {
				outcomes = append(outcomes, outcome{changes, m})
			}
		}
	}
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.miss.size(), b.miss.size()) })
	return outcomes
}

// discover tries the states that play leads to: whole, then a variable at a time, and then tuned.
func (s *search) discover(side world.Side, base []engine.Change) []engine.Change {
	states := s.survey(side, base)
	outcomes := s.tryEach(side, base, states)
	if len(outcomes) == 0 {
		return nil
	}
	if s.fits(outcomes[0].miss) {
		return outcomes[0].changes
	}
	bearing := s.bearing(side, base, outcomes)
	var singles [][]engine.Change
	seen := map[string]bool{}
	for _, change := range slices.Concat(states...) {
		if key := fmt.Sprint(change); !seen[key] && slices.ContainsFunc(bearing, named(change.Name)) {
			seen[key], singles = true, append(singles, []engine.Change{change})
		}
	}
	if alone := s.tryEach(side, base, singles); len(alone) > 0 && s.fits(alone[0].miss) {
		return alone[0].changes
	}
	for _, changes := range append(slices.Collect(slices.Chunk(bearing, 1)), bearing) {
		if tuned := s.tune(side, base, changes); tuned != nil {
			return tuned
		}
	}
	if len(bearing) == 1 {
		s.suspect = s.withSlot(bearing, s.Case.Subject, ownSlot)
	}
	return nil
}

func named(name string) func(engine.Change) bool {
	return func(change engine.Change) bool { return change.Name == name }
}

// bearing returns a change of each variable that the step depends on, as far as some outcomes show.
func (s *search) bearing(side world.Side, base []engine.Change, outcomes []outcome) (found []engine.Change) {
	differs := func(changes []engine.Change) bool { return s.differs(side, base, changes) }
	for at := 0; at < len(outcomes) && len(found) < maxNeeded; {
		rest := slices.DeleteFunc(slices.Clone(outcomes[at].changes), func(c engine.Change) bool { return slices.ContainsFunc(found, named(c.Name)) })
		if len(rest) > 0 && differs(rest) {
			found = append(found, fewest(rest, differs)...)
		} else {
			at += 1 + len(outcomes)/16
		}
	}
	return found
}

// tune moves the numbers of some changes, one at a time, until the step fits. It returns nil if it does not.
func (s *search) tune(side world.Side, base, changes []engine.Change) []engine.Change {
	changes = s.withSlot(changes, ownSlot, s.Case.Subject)
	var numbers []*string
	for _, change := range changes {
		for i := range change.Set {
			if _, err := strconv.ParseFloat(change.Set[i].Value, 64); err == nil {
				numbers = append(numbers, &change.Set[i].Value)
			}
		}
	}
	if len(numbers) > maxNeeded {
		return nil
	}
	for _, number := range slices.Repeat(numbers, min(len(numbers), 3)) {
		set := func(x float64) {
			if math.Abs(x-math.Round(x)) < 1e-6 {
				x = math.Round(x) // it may be an integer
			}
			*number = strconv.FormatFloat(x, 'f', -1, 64)
		}
		x, _ := strconv.ParseFloat(*number, 64) // it parsed above
		nudge := x / 16
		if x == math.Round(x) {
			nudge = 1
		}
		best, least := s.solve(x, x+nudge, func(x float64) miss {
			set(x)
			return s.missWith(side, slices.Concat(base, changes))
		})
		if set(best); s.fits(least) {
			return changes
		}
	}
	return nil
}
