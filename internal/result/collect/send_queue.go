package collect

import (
	"slices"
	"time"

	"simulate.example/simulate/report"
)

// draining is how long a send queue may take to empty, once QUIC has resumed.
const draining = time.Second

// addUnsent counts what a send queue dropped. A bot of nil is the server, which does not say whose they were.
func (r *Recorder) addUnsent(to *report.Unsent, b *bot, at time.Duration, count int) {
	switch {
	case count <= 0:
	case slices.ContainsFunc(r.disturbances, func(d disturbance) bool {
		return (b == nil || r.affects(d, b)) && d.from <= at && at < d.resumed()+draining
	}):
		to.Excused += int64(count)
	default:
		to.Dropped += int64(count)
	}
}

func (r *Recorder) sendQueues(s *span) *report.SendQueues {
	var queues report.SendQueues
	if r.sequenced() {
		queues.Inputs = new(s.unsentInputs)
	}
	if s.server.snapshots.packed > 0 {
		queues.Snapshots = new(s.unsentSnapshots)
	}
	if r.options.Virtual || queues == (report.SendQueues{}) {
		return nil
	}
	return &queues
}
