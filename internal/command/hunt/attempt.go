package hunt

import (
	"math/rand/v2"
	"slices"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

// attempt is one play of the search: back to a state, on from there, and the trials on what was added.
type attempt struct {
	// search is read only for what never changes, and through archive.had.
	search             *search
	number, knownPlays int
	knownCode          code
	placeSize          float64
	start              state

	done     chan struct{}
	err      error
	findings []report.Finding
	trail    Trail
	leg      *leg
	// steps counts all that rooms took for it.
	steps     int
	sightings []sighting
	// ran is the code that the room ran, and branches all that the host told of, in the trials too.
	ran      code
	branches [][]engine.Branch
	extents  extents
	sites    []measure.Site
	// strides are how far players moved in a step, while the size of a place is not known.
	strides []float64

	seen    map[feature]bool
	lastNew int
	bodies  int
}

// traceEvery is the steps between looks at which code ran, since a look costs as much as many steps.
const traceEvery = 100

func (a *attempt) run(w *worker) {
	// The trials begin a little early, so that they replay across the join.
	const overlap = 4
	a.seen, a.leg = map[feature]bool{}, &leg{parent: a.start.leg, from: a.start.step}
	a.trail = Trail{Players: a.search.players, Steps: max(a.start.step, 1), From: max(a.start.step-overlap, 0)}
	a.findings, a.err = w.do(func() ([]report.Finding, error) {
		p, err := w.open(a.trail.Players)
		if err != nil {
			return nil, err
		}
		var newCode []int
		if err = p.follow(a.leg.through(a.start.step), a.start.step); err == nil {
			a.branches = append(a.branches, w.loaded)
			a.ran = ranIn(w.loaded).union(a.trace(w))
			newCode, err = a.explore(p)
		}
		played, findings := p.finish(a.trail.From)
		if a.steps, a.sites = p.step, p.account.Sites; err != nil || len(findings) > 0 {
			return findings, err
		}
		if findings, err = w.screenPlay(played); err != nil || len(findings) > 0 {
			return findings, err
		}
		if err = a.placeCode(w, newCode); err == nil {
			a.trace(w)
		}
		return nil, err
	})
	if a.seen = nil; len(a.findings) > 0 {
		a.trail.Inputs = a.leg.through(a.trail.Steps)
	}
}

func (a *attempt) trace(w *worker) code {
	branches := w.branches()
	if branches != nil {
		a.branches = append(a.branches, branches)
	}
	return ranIn(branches)
}

// explore plays on for as long as that reaches something new. It returns the steps after which new code ran.
func (a *attempt) explore(p *play) (newCode []int, err error) {
	g, from := p.game, p.step
	random := rng.New(g.Scenario.Seed, a.number, "hunt/play")
	hands := a.hands(random)
	patience, last := (30+from/16)<<random.IntN(4), min(2*from+900, mostSteps)
	if a.placeSize == 0 {
		patience, last = 200, 200
	}
	input, traced := make([]float64, len(g.Layout.Input)), from
	a.lastNew = from
	for going := from < last; going; {
		for _, player := range p.players {
			copy(input, p.inputs[player])
			hands[player].next(p.step+1, input)
			for i, field := range g.Layout.Input {
				if input[i] != p.inputs[player][i] {
					a.leg.changes = append(a.leg.changes, Change{p.step + 1, player, field.Name, input[i]})
					p.set(a.leg.changes[len(a.leg.changes)-1])
				}
			}
		}
		a.trail.Steps = p.step + 1
		if err := p.tick(); err != nil {
			return nil, err
		}
		a.observe(p, hands)
		going = p.step < min(last, a.lastNew+patience) && (p.step < traceEvery || p.step*a.bodies < mostBodySteps)
		if !going || p.step == traced+traceEvery {
			ran := a.trace(p.worker)
			if ran.firstBeyond(a.knownCode.union(a.ran)) >= 0 {
				newCode = append(newCode, traced)
			}
			a.ran, traced = a.ran.union(ran), p.step
		}
	}
	return newCode, nil
}

// hands gives each player a style. Whoever reached the state most often gets one that suits what they reached.
func (a *attempt) hands(random *rand.Rand) []*hand {
	g, hands := a.search.game, make([]*hand, mostPlayers)
	for _, player := range a.trail.Players {
		s := style(random.IntN(int(styles)))
		if (player == a.start.player || a.start.sort == branch) && random.IntN(2) == 0 {
			if s = tapping; a.start.isOfPose(g.Layout) {
				s = holding
			}
		}
		hands[player] = a.search.palette.newHand(g, s, a.start.step, random)
	}
	return hands
}

func (f feature) isOfPose(schema *layout.Schema) bool {
	return f.sort == place || f.sort == placeWithValue || f.sort == value &&
		slices.ContainsFunc(schema.Collections[f.collection].Bindings, func(b layout.Binding) bool {
			return b.Field == int(f.field) && b.Entry < layout.PoseChannels
		})
}

// observe notes what the step reached.
func (a *attempt) observe(p *play, hands []*hand) {
	player := -1
	visit := func(f feature) {
		if a.seen[f] {
			return
		}
		a.seen[f], a.sightings = true, append(a.sightings, sighting{f, p.step, player})
		if !a.search.archive.had(f, a.knownPlays) {
			a.lastNew = p.step
		}
	}
	var rows [layout.MaxCollections]int
	for _, e := range p.room.Entities() {
		player, a.bodies = e.Player, max(a.bodies, int(e.Serial))
		rows[e.Layout.Index]++
		a.extents.add(p.game.Layout, e.Layout, e.Values)
		featuresOf(e, a.placeSize, visit)
		if player < 0 || !e.Layout.Physical() {
			continue
		}
		h, stride := hands[player], layout.Distance(e.Before.Position(), e.After.Position())
		if h.position = e.Now.Position(); stride > 0 && a.placeSize == 0 {
			a.strides = append(a.strides, stride)
		}
		if layout.Distance(h.position, h.anchor) > a.placeSize {
			h.anchor, h.gotOn = h.position, p.step
		}
	}
	player = -1
	for collection := range p.game.Layout.Collections {
		visit(feature{group{rowCount, int16(collection), 0}, count(float64(rows[collection]))})
	}
}

// placeCode plays the trail again to find the very steps that ran new code, since the next input may undo what they did.
func (a *attempt) placeCode(w *worker, after []int) error {
	const mostStretches = 3
	if len(after) == 0 {
		return nil
	}
	p, err := w.open(a.trail.Players)
	if err != nil {
		return err
	}
	defer p.room.Close()
	known, changes := a.knownCode, a.leg.through(a.trail.Steps)
	for _, from := range after[:min(len(after), mostStretches)] {
		err = p.follow(changes, from)
		for known = known.union(a.trace(w)); err == nil && p.step < min(from+traceEvery, a.trail.Steps); {
			err = p.follow(changes, p.step+1)
			ran := ranIn(w.branches())
			if offset := ran.firstBeyond(known); offset >= 0 {
				a.sightings = append(a.sightings, sighting{feature{group{sort: branch}, [4]int32{int32(offset)}}, p.step, -1})
				known = known.union(ran)
			}
		}
		if err != nil {
			return err
		}
	}
	a.steps += p.step
	return nil
}
