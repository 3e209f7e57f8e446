package collect

import (
	"fmt"
	"slices"

	"simulate.example/simulate/report"
)

// Amend has a change made to every report from now on.
func (r *Recorder) Amend(change func(*report.Report)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.amendments = append(r.amendments, change)
}

// Note adds a sentence for the user.
func (r *Recorder) Note(note string) {
	r.Amend(func(rep *report.Report) { rep.Notes = append(slices.Clip(rep.Notes), note) })
}

// Doubt makes the run inconclusive, for a reason that no figure shows.
func (r *Recorder) Doubt(format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	r.Amend(func(rep *report.Report) {
		if !slices.Contains(rep.Validity.Doubts, reason) {
			rep.Validity.Doubts = append(rep.Validity.Doubts, reason)
		}
	})
}

// Starve is Doubt, where the fault is the generator's. No failed threshold outranks it.
func (r *Recorder) Starve(format string, args ...any) {
	r.Doubt(format, args...)
	r.Amend(func(rep *report.Report) { rep.Validity.Starved = true })
}

func (r *Recorder) amend(rep *report.Report) {
	r.mutex.Lock()
	amendments := r.amendments
	r.mutex.Unlock()
	for _, change := range amendments {
		change(rep)
	}
}
