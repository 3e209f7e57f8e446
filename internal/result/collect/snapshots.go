package collect

import (
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

// snapshots is what the server packed in a span, and what did not fit.
type snapshots struct {
	packed, datagrams, full int64
	stale                   histogram
}

func (s *snapshots) add(tick *measure.Snapshots, period time.Duration) {
	s.packed += int64(tick.Packed)
	s.datagrams += int64(tick.Packed + tick.Extra)
	s.full += int64(tick.Full)
	for steps, rows := range tick.Stale {
		if rows > 0 {
			s.stale.addMany(millis(time.Duration(steps)*period), int64(rows))
		}
	}
}

// figures is nil for a server that told of none.
func (s *snapshots) figures(out sheet) *report.Snapshots {
	if s.packed == 0 {
		return nil
	}
	return &report.Snapshots{Packed: s.packed, Datagrams: s.datagrams, Full: s.full, StaleMs: out.spread("stale_ms", &s.stale)}
}
