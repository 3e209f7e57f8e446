package core_test

import (
	"testing"
	"time"

	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/testkit/slider"
	"simulate.example/simulate/world"
)

// overPath runs ticks in which each snapshot is acknowledged a round trip after
// it left, and returns how many were sent.
func overPath(p *player, roundTrip time.Duration, ticks int) int {
	m, sentBefore := p.match, len(p.headers)
	for range ticks {
		m.now = m.Deadline()
		var ack int64
		for _, header := range p.headers {
			if header.Sent+roundTrip <= m.now {
				ack = header.Sequence
			}
		}
		p.send(wire.Input{Ack: ack})
		m.tick()
	}
	return len(p.headers) - sentBefore
}

func TestAQueueOnThePathThrottlesSnapshots(t *testing.T) {
	const quick, ticks = 2 * slider.Period, 100
	for name, c := range map[string]struct {
		first, then time.Duration
		want        int
	}{
		"a steady path":                   {quick, quick, ticks},
		"a steady path that is long":      {time.Second, time.Second, ticks},
		"a queue just short of 300 ms":    {quick, quick + 300*time.Millisecond, ticks},
		"a queue of a second":             {quick, quick + time.Second, ticks / 4},
		"a path that has gone silent":     {quick, time.Hour, ticks / 4},
		"a client that has never replied": {time.Hour, time.Hour, ticks},
	} {
		t.Run(name, func(t *testing.T) {
			p := start(t, world.Rules{}).join(0)
			if sent := overPath(p, c.first, ticks); sent != ticks {
				t.Fatalf("%d snapshots in the first %d ticks", sent, ticks)
			}
			overPath(p, c.then, 40)
			if sent := overPath(p, c.then, ticks); sent != c.want {
				t.Errorf("%d snapshots in %d ticks, want %d", sent, ticks, c.want)
			}
			overPath(p, c.first, 2)
			if sent := overPath(p, c.first, ticks); sent != ticks {
				t.Errorf("%d snapshots in %d ticks once the path had cleared", sent, ticks)
			}
			// A gap in the numbers would be counted as loss.
			for i, header := range p.headers {
				if header.Sequence != int64(i+1) {
					t.Fatalf("snapshot %d has the number %d", i+1, header.Sequence)
				}
			}
		})
	}
}

func TestTheThrottleStartsAt300msPastTheQuickestReply(t *testing.T) {
	p := start(t, world.Rules{}).join(0)
	overPath(p, 10*slider.Period, 20)
	overPath(p, slider.Period, 20)
	// The last snapshot is never acknowledged. It has waited 320 ms at the sixteenth tick from here.
	if sent := overPath(p, time.Hour, 15); sent != 15 {
		t.Errorf("%d snapshots in the first 15 ticks of silence", sent)
	}
	if sent := overPath(p, time.Hour, 3); sent != 0 {
		t.Errorf("%d snapshots in the next 3", sent)
	}
}

func TestOneSlowClientThrottlesNoOther(t *testing.T) {
	m := start(t, world.Rules{})
	slow, quick := m.join(0), m.join(1)
	for tick := range 100 {
		m.tick()
		m.now += time.Millisecond
		quick.send(wire.Input{Ack: quick.heard.Sequence})
		if tick == 0 {
			slow.send(wire.Input{Ack: 1})
		}
	}
	if len(quick.headers) != 100 || len(slow.headers) > 50 {
		t.Errorf("in 100 ticks the quick client got %d snapshots and the slow one %d", len(quick.headers), len(slow.headers))
	}
}
