package netem

import (
	"math/rand/v2"
	"time"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/scenarios"
)

const (
	// A sender learns of a loss from the acknowledgement of a later message: after a round trip, and about noticeAfter.
	noticeAfter = 20 * time.Millisecond
	// A message that is lost again waits for a timer of a round trip and TCP's least timeout, which then doubles.
	leastTimeout = 200 * time.Millisecond
	longestWait  = time.Minute
)

// Reliable is a Path under a transport such as TCP. A lost message is sent again,
// and holds up those behind it. It is not safe for concurrent use.
type Reliable struct {
	*Path
	resends *rand.Rand
	// released is when the last message arrives.
	released time.Duration
}

// NewReliable is [New] for such a transport.
func NewReliable(n scenarios.Network, seed uint64, bot int, d Direction) *Reliable {
	return &Reliable{Path: New(n, seed, bot, d), resends: rng.New(seed, bot, "resend/"+string(d))}
}

// Send returns when a message sent at now arrives. Every one is delivered, in order.
func (r *Reliable) Send(now time.Duration) (arrives time.Duration, delivered bool) {
	if arrives, delivered = r.Path.Send(now); !delivered {
		arrives = r.resend(now) + r.network.RTT/2
	}
	r.released = max(r.released, arrives)
	return r.released, true
}

// resend returns when the copy that gets through leaves. A burst has passed
// by the time of a resend, so each is lost at the link's mean rate.
func (r *Reliable) resend(lost time.Duration) time.Duration {
	at := lost + r.network.RTT + noticeAfter
	for timeout := r.network.RTT + leastTimeout; timeout < longestWait && r.resends.Float64() < r.network.Loss; timeout *= 2 {
		at += timeout
	}
	for r.blackedOut(at) {
		for _, blackout := range r.blackouts {
			if blackout.from <= at {
				at = max(at, blackout.until)
			}
		}
	}
	return at
}
