package infer

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/layout"
)

// placement is where a trial has the other bodies that moved.
type placement int

const (
	asPredicted placement = iota
	atStart
	atEnd
	// A body that moves before the subject in each step is one step further along than one that moves after.
	movingFirst
	movingLast
	absent
	// simulated bodies take their share of a push, which a proxy does not.
	simulated
)

const maxMovers = 8

func (q *inquiry) nearestMovers() (movers []int) {
	for body, move := range q.Past.Moves {
		if body != q.Subject && move.After != nil && moved(q.collectionOf(body), move.Before, move.After) {
			movers = append(movers, body)
		}
	}
	here := q.NewVector(q.Row).Position()
	away := make(map[int]float64, len(movers))
	for _, body := range movers {
		away[body] = layout.DistanceSquared(here, q.collectionOf(body).NewVector(q.Past.Moves[body].After).Position())
	}
	slices.SortStableFunc(movers, func(a, b int) int { return cmp.Compare(away[a], away[b]) })
	return movers[:min(len(movers), maxMovers)]
}

// place puts a body where the last two snapshots showed it.
func (q *inquiry) place(body int, t *trial, index int) {
	move, collection := q.Past.Moves[body], q.collectionOf(body)
	vector, after := collection.NewVector(move.Before), collection.NewVector(move.After)
	switch t.others {
	case absent:
		q.pin(body, nil)
		return
	case simulated:
		q.simulate(body, t, index, vector, move.After)
		return
	case atEnd:
		vector = after
	case movingFirst, movingLast:
		if t.others == movingFirst {
			index++
		}
		for axis := range layout.Z + 1 {
			vector[axis] += (after[axis] - vector[axis]) * float64(index) / float64(len(t.inputs))
		}
	}
	q.pin(body, &layout.Pin{Vector: vector})
}

// otherBodies tries the other bodies where the snapshots showed them. Their paths are known
// only roughly, so a tenth of the error may remain. Touched says that they make a difference.
func (q *inquiry) otherBodies(l *leg) (fits []fit, touched bool) {
	var trials []*trial
	for others := atStart; others <= simulated && len(q.movers) > 0; others++ {
		t := q.trial(l)
		t.others, trials = others, append(trials, t)
	}
	placed := len(trials)
	for step := 0; step < min(len(l.inputs), maxRun) && q.Owned && !q.subject.Own; step++ {
		t := q.trial(l)
		t.turnsAt, trials = step, append(trials, t)
	}
	q.run(trials...)
	for i, t := range trials {
		touched = touched || i < placed && q.differ(l, t.end, l.plain)
		if q.miss(l, t.end) <= max(1, q.miss(l, l.plain)/10) {
			message := "another body was not where the client had it"
			if i >= placed {
				message = "the body's own player changed its input"
			}
			return []fit{{Finding: Finding{Cause: cause.OtherBody, Message: message}}}, true
		}
	}
	return nil, touched
}

// differ reports whether two ends of a leg are further apart than noise.
func (q *inquiry) differ(l *leg, a, b layout.Vector) bool {
	first, second := q.gaps(l, a), q.gaps(l, b)
	for i := range first {
		if apart := first[i] - second[i]; max(apart, -apart) > q.noise(l, i) {
			return true
		}
	}
	return false
}
