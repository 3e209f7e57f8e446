package hunt

import (
	"math/rand/v2"
	"sync"
)

// mostFeatures bounds the archive's memory.
const mostFeatures = 500_000

// archive holds the shortest known way to each feature. Only the search changes it.
type archive struct {
	mutex  sync.RWMutex
	states map[feature]*state
	// groups are in the order they were first reached, and so is each one's list.
	groups  []group
	byGroup map[group][]*state
	places  int
}

// state is a moment of some play, at which a feature was reached.
type state struct {
	sighting
	leg *leg
	// play is the number of the first that reached it, and visits counts those that reached it or began at it.
	play, visits int
}

// sighting is a feature, the step that reached it, and the player who did, or -1.
type sighting struct {
	feature
	step, player int
}

// had reports whether one of the first so many plays reached a feature. So the answer does not depend on when it is asked.
func (a *archive) had(f feature, plays int) bool {
	a.mutex.RLock()
	defer a.mutex.RUnlock()
	s := a.states[f]
	return s != nil && s.play < plays
}

func (a *archive) add(play int, by *leg, sightings []sighting) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, seen := range sightings {
		if s := a.states[seen.feature]; s != nil {
			if s.visits++; seen.step < s.step {
				s.sighting, s.leg = seen, by
			}
		} else if len(a.states) < mostFeatures {
			s = &state{seen, by, play, 1}
			if a.byGroup[seen.group] == nil {
				a.groups = append(a.groups, seen.group)
			}
			a.states[seen.feature], a.byGroup[seen.group] = s, append(a.byGroup[seen.group], s)
			if seen.sort == place {
				a.places++
			}
		}
	}
}

// choose returns a state to play on from, or nil. It favours those that are seldom reached, and
// spends about as many steps on a far one as on a near one that is as rare.
func (a *archive) choose(random *rand.Rand) *state {
	const sample, newest, playSteps = 32, 16, 200
	var overall draw
	for _, g := range a.groups {
		var within draw
		states := a.byGroup[g]
		for i := range min(len(states), sample+newest) {
			s := states[len(states)-1-i]
			if i >= newest && len(states) > sample+newest {
				s = states[random.IntN(len(states))]
			}
			within.offer(s, 1/(float64(s.visits)*float64(s.visits)*float64(s.step+playSteps)), random)
		}
		s := within.chosen
		overall.offer(s, 1/(float64(s.visits)*float64(s.step+playSteps)), random)
	}
	if overall.chosen != nil {
		overall.chosen.visits++
	}
	return overall.chosen
}

// draw picks one of the states that it is offered, in proportion to their weights.
type draw struct {
	chosen *state
	total  float64
}

func (d *draw) offer(s *state, weight float64, random *rand.Rand) {
	if d.total += weight; random.Float64()*d.total <= weight {
		d.chosen = s
	}
}
