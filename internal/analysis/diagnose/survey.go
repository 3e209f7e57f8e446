package diagnose

import (
	"slices"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game/behave"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/world"
)

const (
	// A survey repeats the case's own steps for ownSteps, and then plays the bot's behaviour up to surveySteps.
	ownSteps, surveySteps = 120, 480
	// Under that behaviour the bodies go back to the case's start after each stint, so that they stay near it.
	stint = 90
	// surveyVariables bounds all of a survey's listings together.
	surveyVariables = 150_000
)

// surveyFrames are the lengths of a survey's frames in turn, in steps.
var surveyFrames = []float64{1, 1, oddFrame, 1, 0.5}

// survey plays on from the step, and returns the states that the world passed through, as changes
// to the one it began in. So only variables that play changes are ever tried, and only with likely values.
func (s *search) survey(side world.Side, base []engine.Change) (states [][]engine.Change) {
	var start, fresh []engine.Variable
	w := s.beginWith(side, nil)
	w.variables(&fresh)
	w.Close()
	w = s.beginWith(side, base)
	defer w.Close()
	w.variables(&start)
	s.collect()
	s.size = max(s.size, len(start))

	bot := s.Case.Bot
	driver := behave.New(s.game.Layout, s.game.Cohorts[s.game.CohortOf(bot)].Behavior, s.game.Timestep, rng.New(uint64(s.step), bot, "survey"))
	input, every := make([]float64, len(s.game.Layout.Input)), 1+surveySteps*s.size/surveyVariables
	// The listings come at uneven steps, or a variable that goes round could look the same in all of them.
	listings, chance := []*[]engine.Variable{&fresh}, rng.New(uint64(s.step), bot, "survey/listings")
	for n := 1; n <= surveySteps; n++ {
		// The first rounds end with the step itself, as the client's replays did.
		own := s.Case.From + 1 + int64(n-1)%(s.step-s.Case.From)
		if n <= ownSteps && own == s.Case.From+1 || n > ownSteps && n%stint == 0 {
			w.restart()
		}
		driver.Next(s.subject.Vectors[s.index(s.From)].Position(), input)
		for _, slot := range w.running {
			b := &s.Case.Bodies[slot]
			row := slices.Clone(b.Rows[s.index(own)])
			if n > ownSteps && b.Own {
				s.collection(b).Steer(input, row)
			}
			w.SetRow(slot, row)
		}
		w.Step(s.step, w.dt)
		if w.Update(w.dt * surveyFrames[n%len(surveyFrames)]); chance.IntN(every) == 0 {
			listings = append(listings, new([]engine.Variable))
			w.variables(listings[len(listings)-1])
		}
	}
	s.collect()
	s.work += surveySteps*w.nextSlot + len(listings)*s.size/5
	for _, listing := range listings {
		states = append(states, s.ownFirst(engine.Changes(start, *listing)))
	}
	return states
}

// ownFirst parts the changes to other bodies from the rest, and puts them last.
func (s *search) ownFirst(changes []engine.Change) []engine.Change {
	var own, others []engine.Change
	for _, change := range changes {
		near, far := engine.Change{Name: change.Name}, engine.Change{Name: change.Name}
		for _, v := range change.Set {
			if v.Slot == s.Case.Subject || v.Slot == engine.NoBody {
				near.Set = append(near.Set, v)
			} else {
				far.Set = append(far.Set, v)
			}
		}
		own, others = append(own, near), append(others, far)
	}
	return slices.DeleteFunc(append(own, others...), func(change engine.Change) bool { return change.Set == nil })
}
