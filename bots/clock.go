package bots

import (
	"math"
	"slices"
	"time"

	"simulate.example/simulate/internal/base/pace"
	"simulate.example/simulate/internal/net/wire"
)

// clock learns from the echo in each snapshot where the server's steps lie on
// the bot's own time.
type clock struct {
	timestep pace.Timestep
	sentAt   [256]time.Duration // by the datagram's sequence
	sequence int64
	echoed   int64
	// answered is when the echoed datagram was sent.
	answered time.Duration

	// A datagram sent at time t reaches the server at step Steps(t) + offset.
	// Each sample measures that outright, so there is no feedback to oscillate.
	synced  bool
	offset  float64
	samples [7]float64
	taken   int

	// The server's clock is the bot's plus skew, by the quickest recent round trip.
	rtt, quickest, skew time.Duration
}

// send numbers a datagram that leaves now.
func (c *clock) send(now time.Duration) int64 {
	c.sequence++
	c.sentAt[c.sequence%int64(len(c.sentAt))] = now
	return c.sequence
}

// quickestAging lets an old quick round trip give way, so that skew follows a drifting clock.
const quickestAging = 100 * time.Microsecond

func (c *clock) observe(h *wire.Header, arrived time.Duration) {
	if h.Echo <= c.echoed || h.Echo > c.sequence || c.sequence-h.Echo >= int64(len(c.sentAt)) {
		return
	}
	c.echoed = h.Echo
	sent := c.sentAt[h.Echo%int64(len(c.sentAt))]
	c.answered, c.rtt = sent, max(0, arrived-sent-(h.Sent-h.EchoArrived))
	if c.quickest += quickestAging; !c.synced || c.rtt <= c.quickest {
		c.quickest, c.skew = c.rtt, h.EchoArrived-sent-c.rtt/2
	}

	sample := float64(h.Step) + c.timestep.Steps(h.EchoArrived-h.Due-sent)
	c.samples[c.taken%len(c.samples)] = sample
	c.taken++
	sorted := c.samples
	recent := sorted[:min(c.taken, len(sorted))]
	slices.Sort(recent)
	// The median ignores a stray packet. Jitter is then averaged out, but a clock that slipped is followed at once.
	if median := recent[(len(recent)-1)/2]; !c.synced || math.Abs(median-c.offset) > 2 {
		c.offset = median
	} else {
		c.offset += (median - c.offset) / 8
	}
	c.synced = true
}

// age is the time from a snapshot's deadline to its arrival.
func (c *clock) age(h *wire.Header, arrived time.Duration) time.Duration {
	return max(0, arrived+c.skew-h.Due)
}

// slack keeps a bot whose inputs arrive right at a step's edge from flipping between two steps.
const slack = 0.2

// target returns the step to have predicted by now, so that inputs arrive
// margin whole steps early. It is one past the present while the clocks agree.
func (c *clock) target(now time.Duration, present int64, margin int) int64 {
	aim := c.timestep.Steps(now) + c.offset + float64(margin)
	if early := float64(present+1) - aim; early >= 0 && early < 1+2*slack {
		return present + 1
	}
	return int64(math.Ceil(aim))
}
