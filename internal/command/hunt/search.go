package hunt

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game"
)

// mostAhead is the most plays that are planned and not yet taken in, and so the most cores that are used.
const mostAhead = 128

// search plans plays in order, and takes in their outcomes in the same order. A play knows
// only of those that were taken in before it was planned, so the workers' timing changes nothing.
type search struct {
	game    *game.Game
	palette *palette
	players []int
	archive *archive
	random  *rand.Rand
	covered coverage
	// ran is the code that rooms have run.
	ran code
}

func newSearch(g *game.Game) *search {
	s := &search{
		game: g, palette: newPalette(g), random: rng.New(g.Scenario.Seed, 0, "hunt/choices"),
		archive: &archive{states: map[feature]*state{}, byGroup: map[group][]*state{}},
	}
	for player := range mostPlayers {
		if size := g.Scenario.Server.RoomSize; size == 0 || player < size {
			s.players = append(s.players, player)
		}
	}
	return s
}

// ahead is how many plays may be under way once so many are planned. Early plays have most to learn from each
// other, and all need the first, which measures the size of a place.
func (s *search) ahead(planned int) int {
	if s.covered.Plays == 0 {
		return 1
	}
	return min(2+planned/6, mostAhead)
}

// run returns the first play with a finding, or nil once the time or the steps are spent.
func (s *search) run(parent context.Context, options Options, workers int) (*attempt, error) {
	ctx, cancel := context.WithCancel(parent)
	if options.Time > 0 {
		defer time.AfterFunc(options.Time, cancel).Stop()
	}
	queue := make(chan *attempt, mostAhead)
	var working sync.WaitGroup
	defer working.Wait()
	defer close(queue)
	defer cancel()
	for range min(workers, mostAhead) {
		working.Go(func() { s.work(ctx, queue) })
	}
	var underWay []*attempt
	for planned := 0; options.Time > 0 || s.covered.Steps < options.Steps; underWay = underWay[1:] {
		for ; len(underWay) < s.ahead(planned); planned++ {
			underWay = append(underWay, s.plan(planned))
			queue <- underWay[len(underWay)-1]
		}
		a := underWay[0]
		if <-a.done; a.err != nil && ctx.Err() != nil {
			return firstFound(underWay), parent.Err()
		} else if a.err != nil {
			return nil, a.err
		}
		if s.takeIn(a); len(a.findings) > 0 {
			return a, nil
		}
		if options.Progress != nil {
			options.Progress(s.covered.Steps, s.archive.places)
		}
	}
	return nil, nil
}

// firstFound keeps a finding that was only waiting for its turn when the time ran out.
func firstFound(attempts []*attempt) *attempt {
	for _, a := range attempts {
		if <-a.done; len(a.findings) > 0 {
			return a
		}
	}
	return nil
}

func (s *search) work(ctx context.Context, queue <-chan *attempt) {
	w := &worker{ctx: ctx, game: s.game, traces: true}
	defer func() { w.close() }()
	for a := range queue {
		if a.err = ctx.Err(); a.err == nil {
			a.run(w)
		}
		if a.err != nil || len(a.findings) > 0 {
			// A Go world that hangs keeps its goroutine, and so its worker.
			w.close()
			w = &worker{ctx: ctx, game: s.game, traces: true}
		}
		close(a.done)
	}
}

func (s *search) plan(number int) *attempt {
	a := &attempt{
		search: s, number: number, knownPlays: int(s.covered.Plays), knownCode: s.ran, placeSize: s.covered.PlaceSize,
		start: state{sighting: sighting{player: -1}}, done: make(chan struct{}),
	}
	if chosen := s.archive.choose(s.random); chosen != nil {
		a.start = *chosen
	}
	return a
}

func (s *search) takeIn(a *attempt) {
	if a.number == 0 {
		s.covered.PlaceSize = placeSizeFor(a.strides, float64(s.game.Timestep))
	}
	s.archive.add(a.number, a.leg, a.sightings)
	s.ran = s.ran.union(a.ran)
	s.covered.add(a)
}
