package diagnose

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
)

// NameBody gives a proof of [cause.OtherBody] its culprit: the body and field that
// matter, and how the client had them. Its error is the fault of a world that could not go on.
func NameBody(g *game.Game, host engine.Host, proof *evidence.Proof, fetch Fetch) error {
	e := resume(g, host, proof)
	if proof.ServerStep == 0 { // else the server's answer would need renumbering
		e.fetch = fetch
	}
	if e.nameOtherBody(); e.fault == nil {
		proof.Cause, proof.Culprit, proof.Narrowed = e.Cause, e.Culprit, e.Narrowed
	}
	return e.fault
}

// resume takes up a proof where [Examine] left it.
func resume(g *game.Game, host engine.Host, proof *evidence.Proof) *exam {
	proof = cmp.Or(proof.Retimed, proof)
	e := newExam(g, host, proof.Case, nil)
	e.Proof = *proof
	if e.Trials = slices.Clone(e.Trials); e.startsInDrift() && e.Trials[0].Vanished {
		e.spanHoldsError()
	}
	return e
}

// blend is a world in the server's order, with some bodies as the server had them and the rest as the client did.
type blend struct {
	// members rise by serial.
	members, chosen []*member
}

// member is a body that either side had.
type member struct {
	serial     uint32
	collection *layout.Collection
	id         string
	// slots are those of the client's bodies: a row that left and came back has two.
	slots []int
	// distance is the nearest that the server had it to the subject, or infinite if the truth lacks it.
	distance float64
}

func (e *exam) members() []*member {
	bySerial := map[uint32]*member{}
	find := func(serial uint32, collection int, id string) *member {
		if bySerial[serial] == nil {
			bySerial[serial] = &member{serial: serial, collection: e.game.Layout.Collections[collection], id: id, distance: math.Inf(1)}
		}
		return bySerial[serial]
	}
	for slot := range e.Case.Bodies {
		b := &e.Case.Bodies[slot]
		m := find(b.Serial, b.Collection, b.ID)
		m.slots = append(m.slots, slot)
	}
	for step := e.From + 1; step <= e.Case.Step; step++ {
		subject := e.fact(step, e.subject.Serial).After.Position()
		for _, fact := range e.Truth.At(step + e.Offset) {
			m := find(fact.Serial, fact.Collection, fact.ID)
			m.distance = min(m.distance, layout.Distance(subject, fact.After.Position()))
		}
	}
	return slices.SortedFunc(maps.Values(bySerial), func(a, b *member) int { return cmp.Compare(a.serial, b.serial) })
}

func (s *scratch) placeBlend(step int64) {
	s.dismissGuests(step)
	for _, m := range s.blend.members {
		if !slices.Contains(s.blend.chosen, m) {
			for _, slot := range m.slots {
				s.placeAsClient(slot, step)
			}
		} else if fact := s.fact(step, m.serial); fact != nil {
			s.placeGuest(fact, step)
		}
	}
}

func (e *exam) nameOtherBody() {
	members := e.members()
	enough := func(chosen []*member) bool {
		e.blend = &blend{members, chosen}
		defer func() { e.blend = nil }()
		return e.try(others)
	}
	reordered := !slices.IsSortedFunc(e.Case.Bodies, func(a, b evidence.Body) int { return cmp.Compare(a.Serial, b.Serial) })
	suspects := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.serial == e.subject.Serial })
	if len(suspects) == 0 || (reordered || !e.subject.Own) && enough(nil) {
		e.nameWithoutOthers()
		return
	}
	slices.SortStableFunc(suspects, func(a, b *member) int { return cmp.Compare(a.distance, b.distance) })
	needed := fewest(suspects, enough)
	// A body that the truth lacks was either removed or too far off to be told of.
	if fetch := e.fetch; math.IsInf(needed[0].distance, 1) && !e.Truth.Everyone && fetch != nil {
		if truth, err := fetch(Request(e.Case, evidence.MaxNearest)); err == nil && e.covers(truth, e.From) {
			if e.Truth, e.fetch = truth, nil; e.try(others) {
				e.nameOtherBody()
				return
			}
		}
	}
	e.nameSight(needed)
}

// nameWithoutOthers is for an error that vanishes with every other body as the client had it.
func (e *exam) nameWithoutOthers() {
	for step := e.From + 1; step <= e.Case.Step && !e.subject.Own; step++ {
		for _, field := range e.tolerance.IntentFields {
			if e.subject.Rows[e.index(step)][field] != e.fact(step, e.subject.Serial).Applied[field] {
				e.blameStale(e.subjectsCulprit(e.tolerance.Fields[field].Name))
				return
			}
		}
	}
	e.blame(cause.Culprit{}, "the client made its bodies in another order than the server, and the step depends on that order")
}

// nameSight finds how the client had the bodies that matter, and blames the nearest.
func (e *exam) nameSight(needed []*member) {
	nearest := needed[0]
	culprit := culpritIn(nearest.collection, nearest.id, "")
	if len(needed) == 1 {
		e.narrowedTo("%s as the server had it", culprit.Body)
	}
	stale, unseen, gone := e.compareSight(nearest)
	enough := func(some []int) bool { return e.tryFresher(needed, some) }
	switch {
	case len(stale) > 0 && enough(stale):
		field := fewest(stale, enough)[0]
		if culprit.Field = nearest.collection.Fields[field].Name; len(needed) == 1 {
			e.narrowedTo("%s of %s as the server had it", culprit.Field, culprit.Body)
		}
		if binding, value := e.overflowOf(nearest, field); binding != nil {
			e.blameOverflow(culprit, binding, value)
		} else {
			e.blameStale(culprit)
		}
	case unseen:
		culprit.Sight = cause.OutOfView
		then := ""
		if limit := e.game.Scenario.Server.VisibleBodies; limit > 0 && len(e.Case.Bodies) > limit {
			then = "; try a higher server.visible_bodies"
		}
		e.blame(culprit, "%s was not in view%s", culprit.Body, then)
	case gone:
		culprit.Sight = cause.Stale
		e.blame(culprit, "%s was stale: the client still had it, and the server no longer had it near", culprit.Body)
	case e.Case.Bodies[nearest.slots[0]].Vectors != nil:
		e.blameStale(culprit)
	default:
		culprit.Sight = cause.Proxy
		e.blame(culprit, "%s is a proxy, which the client does not step and which never gives way", culprit.Body)
	}
}

func (e *exam) blameStale(culprit cause.Culprit) {
	culprit.Sight = cause.Stale
	if culprit.Field == "" {
		e.blame(culprit, "%s was stale on the client", culprit.Body)
	} else {
		e.blame(culprit, "%s of %s was stale on the client", culprit.Field, culprit.Body)
	}
}

// began is the body of a fact as the server's step found it, or nil.
func (e *exam) began(step int64, fact *evidence.Fact) layout.Vector {
	if fact == nil {
		return nil
	}
	if last := e.fact(step-1, fact.Serial); fact.Before == nil && last != nil {
		return last.After
	}
	return fact.Before
}

// held is a body as one of the client's steps found it, or nil.
func (e *exam) held(b *evidence.Body, step int64) layout.Vector {
	at := e.index(step)
	if b.Vectors != nil {
		return b.Vectors[at-1]
	}
	if b.Pins[at] == nil {
		return nil
	}
	vector := slices.Clone(b.Pins[at].Vector)
	vector.SetPose(new(b.Pins[at].PoseAt(step)))
	return vector
}

// compareSight returns the fields in which the client had a body wrong, and whether
// in some step only the server had it, or only the client.
func (e *exam) compareSight(m *member) (stale []int, unseen, gone bool) {
	for step := e.From + 1; step <= e.Case.Step; step++ {
		truth, seen := e.began(step, e.fact(step, m.serial)), false
		for _, slot := range m.slots {
			b := &e.Case.Bodies[slot]
			held := e.held(b, step)
			if seen = seen || held != nil; held == nil || truth == nil {
				continue
			}
			for _, binding := range m.collection.Bindings {
				if held[binding.Entry] != truth[binding.Entry] {
					stale = append(stale, binding.Field)
				}
			}
			for _, field := range m.collection.IntentFields {
				if b.Rows != nil && b.Rows[e.index(step)][field] != e.fact(step, m.serial).Applied[field] {
					stale = append(stale, field)
				}
			}
		}
		unseen, gone = unseen || truth != nil && !seen, gone || truth == nil && seen
	}
	return slices.Compact(slices.Sorted(slices.Values(stale))), unseen, gone
}

// tryFresher reports whether the error vanishes if the client keeps some bodies as it
// does, but knows them better: some fields of the first, and all of the rest.
func (e *exam) tryFresher(members []*member, fields []int) bool {
	original := e.Case
	defer func() { e.Case, e.subject, e.freshened = original, &original.Bodies[original.Subject], nil }()
	fresher := *original
	fresher.Bodies = slices.Clone(original.Bodies)
	for _, m := range members {
		e.freshened = append(e.freshened, m.slots...)
		for _, slot := range m.slots {
			e.freshen(&fresher.Bodies[slot], func(field int) bool { return m != members[0] || slices.Contains(fields, field) })
		}
	}
	e.Case, e.subject = &fresher, &fresher.Bodies[fresher.Subject]
	return e.judge(others, e.restep(e.always), e.Case.Row)
}

// freshen gives the copy of a client's body the server's value of some fields.
func (e *exam) freshen(b *evidence.Body, known func(field int) bool) {
	b.Vectors, b.Rows, b.Pins = slices.Clone(b.Vectors), slices.Clone(b.Rows), slices.Clone(b.Pins)
	for step := e.From + 1; step <= e.Case.Step; step++ {
		at, vector, truth := e.index(step), slices.Clone(e.held(b, step)), e.began(step, e.fact(step, b.Serial))
		if vector == nil || truth == nil {
			continue
		}
		for _, binding := range e.collection(b).Bindings {
			if known(binding.Field) {
				vector[binding.Entry] = truth[binding.Entry]
			}
		}
		if b.Vectors == nil {
			b.Pins[at] = &layout.Pin{Vector: vector}
			continue
		}
		b.Vectors[at-1], b.Rows[at] = vector, slices.Clone(b.Rows[at])
		for _, field := range e.collection(b).IntentFields {
			if known(field) {
				b.Rows[at][field] = e.fact(step, b.Serial).Applied[field]
			}
		}
	}
}

// overflowOf returns a value of a body's field that its type clamped, in a step in which the client had the clamped one.
func (e *exam) overflowOf(m *member, field int) (*layout.Binding, float64) {
	for i := range m.collection.Bindings {
		binding := &m.collection.Bindings[i]
		for step := e.From + 1; step <= e.Case.Step && binding.Field == field; step++ {
			truth := e.began(step, e.fact(step, m.serial))
			if truth != nil && binding.Clamps(truth[binding.Entry]) && slices.ContainsFunc(m.slots, func(slot int) bool {
				held := e.held(&e.Case.Bodies[slot], step)
				return held != nil && held[binding.Entry] == binding.Round(truth[binding.Entry])
			}) {
				return binding, truth[binding.Entry]
			}
		}
	}
	return nil, 0
}

// othersOverflow reports whether some other body held a value that its type clamps.
func (e *exam) othersOverflow() bool {
	for _, facts := range e.Truth.Steps {
		for i := range facts {
			bindings := e.game.Layout.Collections[facts[i].Collection].Bindings
			for b := range bindings {
				if facts[i].Serial != e.subject.Serial && bindings[b].Clamps(facts[i].After[bindings[b].Entry]) {
					return true
				}
			}
		}
	}
	return false
}
