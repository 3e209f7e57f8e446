package infer

import (
	"fmt"
	"math"
	"slices"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// knownGrids are the multiples that servers round to, coarsest first.
var knownGrids = []float64{1, 1.0 / 8, 0.1, 1.0 / 16, 1.0 / 32, 1.0 / 64, 0.01, 1.0 / 128, 1.0 / 256, 0.001, 1.0 / 1024, 0.0001}

// With under fewSightings, a value on usualGrid is taken as perhaps rounded.
const fewSightings, usualGrid = 4, 0.01

// roundingsWeighed is how many legs a server that rounds its own state is held to.
const roundingsWeighed = 32

// findGrids finds the fields whose values are all multiples of one number, though the client's are not.
func (q *inquiry) findGrids() {
	q.grids = make([]float64, len(q.Bindings))
	// The first sighting may be a spawn, which nothing has rounded yet.
	sightings, finest := q.Past.Sightings[1:], math.Inf(1)
	isRounded := func(b layout.Binding, grid float64) (sent, predicted bool) {
		off := func(value float64) bool { return math.Abs(value-roundTo(value, grid)) > lastBits(b, value) }
		sent = !slices.ContainsFunc(sightings, func(s evidence.Sighting) bool { return off(s.Row[b.Field]) })
		return sent, sent && !slices.ContainsFunc(sightings, func(s evidence.Sighting) bool { return off(s.Predicted[b.Entry]) })
	}
	for i, b := range q.Bindings {
		values := map[float64]bool{}
		for at := 0; at < len(sightings) && len(values) < 3; at++ {
			values[sightings[at].Row[b.Field]] = true
		}
		grids := knownGrids
		if b.Scale > 0 {
			grids = []float64{b.Scale}
		} else if len(values) < 3 {
			continue
		}
		for _, grid := range grids {
			if sent, predicted := isRounded(b, grid); sent {
				if !predicted {
					q.grids[i], finest = grid, min(finest, grid)
				}
				break
			}
		}
	}
	// A field that has hardly changed shows no grid of its own, but may share another's.
	for i, b := range q.Bindings {
		if q.grids[i] == 0 && finest < 1 && b.Entry < layout.PoseChannels {
			if sent, _ := isRounded(b, finest); sent {
				q.grids[i] = finest
			}
		}
	}
}

func roundTo(value, grid float64) float64 { return math.Floor(value/grid+0.5) * grid }

func (q *inquiry) rounds() bool { return slices.Max(q.grids) > 0 }

// roundingCovers reports whether some start that rounds to the first row can end at one that rounds to the last.
func (q *inquiry) roundingCovers(whole *leg) bool {
	if !q.rounds() {
		return false
	}
	var trials []*trial
	for i, b := range q.Bindings {
		for _, side := range []float64{-0.5, 0.5} {
			t := q.trial(whole)
			t.start = slices.Clone(t.start)
			t.start[b.Entry] += side * max(q.grids[i], lastBits(b, t.start[b.Entry]))
			trials = append(trials, t)
		}
	}
	q.run(trials...)
	for i, gap := range q.gaps(whole, whole.plain) {
		reach := q.noise(whole, i) + q.grids[i]/2
		for both := range slices.Chunk(trials, 2) {
			reach += max(math.Abs(q.gaps(whole, both[0].end)[i]-gap), math.Abs(q.gaps(whole, both[1].end)[i]-gap))
		}
		if !(math.Abs(gap) <= reach) {
			return false
		}
	}
	return true
}

// roundingMayAddUp reports whether a server that rounds after each step could be as far off as a leg is.
func (q *inquiry) roundingMayAddUp(l *leg) bool {
	// Too few values show no grid, but do not rule one out.
	early := len(q.Past.Sightings) < fewSightings
	if !early && !q.rounds() {
		return false
	}
	for i, gap := range q.gaps(l, l.plain) {
		b, each := q.Bindings[i], q.slack(l, i)
		if value := l.to.Row[b.Field]; early && math.Abs(value-roundTo(value, usualGrid)) <= lastBits(b, value) {
			each = max(each, usualGrid)
		}
		if math.Abs(gap) > each*float64(len(l.inputs)+1)/2 {
			return false
		}
	}
	return true
}

func (q *inquiry) roundedSnapshots() Finding {
	field, grid := q.roundedField()
	return Finding{Cause: cause.Precision, Field: field, Message: fmt.Sprintf("the snapshots round %s to multiples of %v", field, grid)}
}

// roundedField prefers the one that was mispredicted.
func (q *inquiry) roundedField() (name string, grid float64) {
	wrong := q.wrongField()
	for i, b := range q.Bindings {
		if field := q.Fields[b.Field].Name; q.grids[i] > 0 && (grid == 0 || field == wrong) {
			name, grid = field, q.grids[i]
		}
	}
	return name, grid
}

// roundedState tries a server that goes on from its rounded state, so that the errors add up.
// It may round after each step, or as it sends a snapshot.
func (q *inquiry) roundedState(l *leg) []fit {
	if !q.rounds() {
		return nil
	}
	var legs []*leg
	for at := q.last(); at > 1 && (len(legs) < roundingsWeighed || q.Past.Sightings[at].Step > l.from.Step); at-- {
		if pair := q.leg(at-1, at); pair != nil && (moved(q.Collection, pair.from.Row, pair.to.Row) || pair.to.Step > l.from.Step) {
			legs = append(legs, pair)
		}
	}
	for _, every := range []int{1, evidence.PastSpan} {
		exact, near := 0, 0
		ends, halfway := q.stepRounded(legs, every)
		for i, pair := range legs {
			if !q.differ(pair, ends[i], q.NewVector(pair.to.Row)) {
				exact++
			} else if halfway[i] && q.miss(pair, ends[i]) <= 2 {
				near++
			}
		}
		if exact+near == len(legs) && exact*3 > near {
			field, grid := q.roundedField()
			return []fit{{Finding{Cause: cause.Precision, Field: field, Message: fmt.Sprintf("the server rounds its own %s to multiples of %v", field, grid)}, true}}
		}
	}
	return nil
}

// stepRounded rounds after every so many steps. The legs go side by side, to share
// their calls into the world. Halfway says that some value might have gone either way.
func (q *inquiry) stepRounded(legs []*leg, every int) (ends []layout.Vector, halfway []bool) {
	ends, halfway = make([]layout.Vector, len(legs)), make([]bool, len(legs))
	for i, l := range legs {
		ends[i] = l.start
	}
	for done := 0; ; done += every {
		var trials []*trial
		var going []int
		for i, l := range legs {
			if done < len(l.inputs) {
				from := *l.from
				from.Step += int64(done)
				part := &leg{from: &from, to: l.to, start: ends[i], inputs: l.inputs[done:min(done+every, len(l.inputs))]}
				trials, going = append(trials, q.trial(part)), append(going, i)
			}
		}
		if len(trials) == 0 {
			return ends, halfway
		}
		q.run(trials...)
		for at, i := range going {
			ends[i] = trials[at].end
			halfway[i] = q.round(ends[i]) || halfway[i]
		}
	}
}

func (q *inquiry) round(vector layout.Vector) (halfway bool) {
	for i, b := range q.Bindings {
		if value := vector[b.Entry]; q.grids[i] > 0 {
			vector[b.Entry] = roundTo(value, q.grids[i])
			halfway = halfway || q.grids[i]/2-math.Abs(vector[b.Entry]-value) <= lastBits(b, value)
		}
	}
	return halfway
}
