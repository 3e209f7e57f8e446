package target

import (
	"slices"
	"sync/atomic"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// traffic is what all of a run's connections through an adapter have carried.
type traffic struct {
	// heard is set by each snapshot.
	heard atomic.Bool
	// ownless snapshots had no row of their bot's.
	snapshots, ownless atomic.Int64
	// lostInputs are those that the link lost, and that no later message repeats.
	lostInputs atomic.Int64
}

func (t *traffic) receive(s *adapter.Snapshot) {
	t.heard.Store(true)
	if t.snapshots.Add(1); !slices.ContainsFunc(s.Rows, func(row adapter.Row) bool { return row.Own }) {
		t.ownless.Add(1)
	}
}

// note says what would otherwise pass for a clean run, or for a fault of the server.
func (t *traffic) note(rep *report.Report) {
	ownless, all := t.ownless.Load(), t.snapshots.Load()
	if ownless*2 > all && ownless < all {
		rep.Notes = append(slices.Clip(rep.Notes), figure.Percent(float64(ownless)/float64(all))+
			" of snapshots had no row of the bot's own, so its prediction was not judged in them. Unless players spend that long out of play, check the id that the adapter gives as the bot's.")
	}
	if lost := t.lostInputs.Load(); lost > 0 {
		rep.Notes = append(slices.Clip(rep.Notes), "The network lost "+figure.Plural(lost, "input")+
			" on the way to the adapter, which cannot send again what it never got. Such a loss reads as dropped-input, and is no fault of the server.")
	}
}
