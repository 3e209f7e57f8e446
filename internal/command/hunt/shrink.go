package hunt

import (
	"context"
	"slices"

	"simulate.example/simulate/internal/base/fewest"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/report"
)

// The effort of shrinking, in steps, so that it repeats. A world in another process gets a tenth of it.
const (
	shrinkSteps = 1_000_000
	openSteps   = 100
	// restartSteps is about what a new process costs.
	restartSteps = 2000
)

// shrinker looks for a simpler trail with the same finding.
type shrinker struct {
	*worker
	best  Trail
	want  report.Finding
	spent int
	// slack is the steps after a finding that it has been seen to need.
	slack int
	err   error
}

func shrink(ctx context.Context, g *game.Game, trail Trail, want report.Finding) (Trail, error) {
	s := &shrinker{worker: &worker{ctx: ctx, game: lookingFor(g, want.Kind)}, want: want}
	defer s.close()
	// Each try of a hang would take seconds.
	if s.keep(trail, want); want.Kind == fault.Hang {
		return s.best, nil
	}
	s.dropPlayers()
	whole := s.best
	if whole.From = 0; s.best.From == 0 || s.try(whole) {
		for before := -1; before != s.best.Steps+len(s.best.Inputs); {
			before = s.best.Steps + len(s.best.Inputs)
			s.holdControls()
			s.dropChanges()
			s.shortenWaits()
		}
	}
	return s.best, s.err
}

// try keeps a trail if it has the finding.
func (s *shrinker) try(t Trail) bool {
	f, found := s.find(t)
	if found {
		s.keep(t, f)
	}
	return found
}

func (s *shrinker) find(t Trail) (_ report.Finding, found bool) {
	if s.err != nil || s.spent > shrinkSteps || len(t.Players) == 0 {
		return report.Finding{}, false
	}
	cost := t.Steps + openSteps
	if s.host == nil {
		cost += restartSteps
	}
	var findings []report.Finding
	findings, s.err = s.playOut(t, s.screenPlay)
	if source := s.game.Scenario.World; source.Module != "" || len(source.Exec) > 0 {
		cost *= 10
	}
	s.spent += cost
	for _, f := range findings {
		if f.Kind == fault.Hang {
			s.spent = shrinkSteps + 1
		} else if f.Kind == s.want.Kind && (f.Type == "" || f.Field == s.want.Field) {
			return f, true
		}
	}
	return report.Finding{}, false
}

// lookAhead is more steps than a rebased world has run on past the step that it is put back to.
const lookAhead = 8

// keep ends a trail at its finding, or as soon after it as the finding still comes. Hidden
// state can show in one step because of what a client had already predicted of later ones.
func (s *shrinker) keep(t Trail, f report.Finding) {
	if s.best = t.tidy(); f.Step == nil {
		return
	}
	// Room code that clamps a value does so before the next step has its number.
	end := int(*f.Step)
	if f.Type != "" {
		end++
	}
	for cut := t; end > t.From && s.slack <= lookAhead && end+s.slack < t.Steps; s.slack = 2*s.slack + 2 {
		cut.Steps = end + s.slack
		if f.Stops || s.finds(cut.tidy()) {
			s.best = cut.tidy()
			return
		}
	}
}

func (s *shrinker) finds(t Trail) bool {
	_, found := s.find(t)
	return found
}

func (s *shrinker) tryInputs(inputs []Change) bool {
	t := s.best
	t.Inputs = inputs
	return s.try(t.tidy())
}

func (s *shrinker) dropPlayers() {
	fewest.Of(s.best.Players, func(players []int) bool {
		t := s.best
		t.Players = players
		return s.try(t.tidy())
	})
}

// holdControls tries leaving each control alone, and then holding it throughout at the value that it had for longest.
func (s *shrinker) holdControls() {
	var controls []control
	for _, c := range s.best.Inputs {
		if !slices.Contains(controls, c.control()) {
			controls = append(controls, c.control())
		}
	}
	for _, one := range controls {
		var others []Change
		held, longest, last := map[float64]int{}, 0.0, Change{}
		for _, c := range append(slices.Clone(s.best.Inputs), Change{s.best.Steps + 1, one.player, one.intent, 0}) {
			if c.control() != one {
				others = append(others, c)
				continue
			}
			if held[last.Value] += c.Step - last.Step; last.Value != 0 && (longest == 0 || held[last.Value] > held[longest]) {
				longest = last.Value
			}
			last = c
		}
		if changes := len(s.best.Inputs) - len(others); changes > 0 && !s.tryInputs(others) && changes > 1 {
			s.tryInputs(slices.Insert(others, 0, Change{1, one.player, one.intent, longest}))
		}
	}
}

func (s *shrinker) dropChanges() { fewest.Of(s.best.Inputs, s.tryInputs) }

// shortenWaits brings each change, and all that follows it, nearer to the one before.
func (s *shrinker) shortenWaits() {
	for i := 0; i < len(s.best.Inputs); i++ {
		wait := func() int {
			switch {
			case i >= len(s.best.Inputs):
				return 0
			case i == 0:
				return s.best.Inputs[0].Step - 1
			}
			return s.best.Inputs[i].Step - s.best.Inputs[i-1].Step - 1
		}
		for going := wait() > 0 && !s.tryEarlier(i, wait()); going; {
			going = wait() > 1 && s.tryEarlier(i, wait()/2)
		}
	}
}

func (s *shrinker) tryEarlier(first, steps int) bool {
	t := s.best
	t.Inputs, t.Steps = slices.Clone(t.Inputs), t.Steps-steps
	for i := first; i < len(t.Inputs); i++ {
		t.Inputs[i].Step -= steps
	}
	return s.try(t)
}
