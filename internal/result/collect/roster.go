package collect

import (
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

// roster is who came and went.
type roster struct {
	report.Bots
	playing  map[int]bool
	byCohort map[int]int
	errors   map[string]*int
	// outlasted have taken a turn since the end.
	outlasted map[int]bool
}

// Requested changes how many bots the run asks for.
func (r *Recorder) Requested(delta int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.roster.Requested += delta
}

// Joined says that the server welcomed a bot.
func (r *Recorder) Joined(bot int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	roster := &r.roster
	if roster.playing == nil {
		roster.playing, roster.byCohort = map[int]bool{}, map[int]int{}
	}
	if roster.playing[bot] {
		return
	}
	cohort := r.game.CohortOf(bot)
	roster.playing[bot] = true
	roster.byCohort[cohort]++
	roster.Joined++
	if r.predicts(cohort) {
		roster.Predicting++
	} else {
		roster.Interpolating++
	}
}

// JoinFailed says that a bot gave up joining.
func (r *Recorder) JoinFailed(_ int, reason string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.roster.Failed++
	r.roster.blame(reason)
}

// Dropped says that a bot lost its connection before the end.
func (r *Recorder) Dropped(bot int, reason string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.roster.playing[bot] {
		delete(r.roster.playing, bot)
		r.retire(bot)
		r.roster.Dropped++
		r.roster.blame(reason)
	}
}

// Left says that a bot went on purpose, before the end.
func (r *Recorder) Left(bot int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.roster.playing[bot] {
		delete(r.roster.playing, bot)
		r.retire(bot)
		r.roster.Left++
	}
}

// BotsOutlasted reports whether every bot that still plays has taken a turn since the end, and so was not stuck in one.
func (r *Recorder) BotsOutlasted() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for bot := range r.roster.playing {
		if !r.roster.outlasted[bot] {
			return false
		}
	}
	return true
}

func (r *roster) seeOut(turns []measure.Turn) {
	if r.outlasted == nil {
		r.outlasted = map[int]bool{}
	}
	for i := range turns {
		r.outlasted[turns[i].Bot] = true
	}
}

func (r *Recorder) predicts(cohort int) bool {
	return r.game.Predicts && r.game.Cohorts[cohort].Predict
}

func (r *roster) blame(reason string) {
	count, _ := entry(&r.errors, reason)
	*count++
}

func (r *roster) figures() report.Bots {
	bots := r.Bots
	bots.Finished = bots.Joined - bots.Dropped
	if len(r.errors) > 0 {
		bots.Errors = map[string]int{}
	}
	for reason, count := range r.errors {
		bots.Errors[reason] = *count
	}
	return bots
}
