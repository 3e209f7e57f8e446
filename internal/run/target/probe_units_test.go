package target

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/wire"
)

func TestAProbesUnitsAreChecked(t *testing.T) {
	same := func(at time.Duration) time.Duration { return at }
	for name, c := range map[string]struct {
		// theirs is the probe's clock at a time, and read is when a line of that time is read.
		theirs, read func(time.Duration) time.Duration
		work         time.Duration
		want         string
	}{
		"nanoseconds":           {same, same, 5 * time.Millisecond, ""},
		"a coarse clock":        {func(at time.Duration) time.Duration { return at.Truncate(15625 * time.Microsecond) }, same, 5 * time.Millisecond, ""},
		"a generator held up":   {same, func(at time.Duration) time.Duration { return at + min(at/(4*time.Second), 1)*time.Minute }, 5 * time.Millisecond, ""},
		"microseconds":          {func(at time.Duration) time.Duration { return at / 1000 }, same, 5 * time.Microsecond, "clock moved 2 ms in 2,000 ms"},
		"no clock":              {func(time.Duration) time.Duration { return 0 }, same, 5 * time.Millisecond, "clock moved 0 ms in 2,000 ms"},
		"a clock that stops":    {func(at time.Duration) time.Duration { return min(at, 3*time.Second) }, same, 5 * time.Millisecond, "clock moved 0 ms in 2,000 ms"},
		"work 1,000 times over": {same, same, 5 * time.Second, "took 5,000 ms, but it began only 6 ms before"},
	} {
		var units probeUnits
		mistake := ""
		for at := time.Second; at < 11*time.Second; at += 200 * time.Millisecond {
			line := wire.Telemetry{Now: c.theirs(at), Ticks: []measure.Tick{{Start: c.theirs(at - 6*time.Millisecond), Work: c.work}}}
			mistake = cmp.Or(mistake, units.check(&line, c.read(at)))
		}
		if (mistake == "") != (c.want == "") || !strings.Contains(mistake, c.want) {
			t.Errorf("%s: got %q, want %q", name, mistake, c.want)
		}
	}
}

func TestAnImpossibleTickEndsTheRunAndIsNotCounted(t *testing.T) {
	run, err := observeLines(t, `{"now":9000000,"ticks":[{"step":1,"start":1000,"passes":1,"work":3100000000}]}`)
	rep := run.Recorder.Report(12 * time.Second)
	doubts, _ := json.Marshal(rep.Validity.Doubts)
	if _, measured := rep.Figure("tick.work_ms.max"); !errors.Is(err, ErrCutShort) || measured || !strings.Contains(string(doubts), "took 3,100 ms") {
		t.Errorf("%v, %s, measured: %v", err, doubts, measured)
	}
}
