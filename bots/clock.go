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
	samples [keptSamples]float64
	taken   int

	// The server's clock is the bot's plus skew, by the quickest recent round trip.
	rtt, quickest, skew time.Duration
}

const keptSamples = 7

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

	sorted, count := c.add(float64(h.Step) + c.timestep.Steps(h.EchoArrived-h.Due-sent))
	c.follow(sorted[(count-1)/2]) // the median ignores a stray packet
}

// estimate is observe for a server that tells nothing of its clock. A snapshot left as its
// step ran, so a message sent as it arrives is there one round trip after that step.
func (c *clock) estimate(step int64, arrived, roundTrip time.Duration) {
	sorted, count := c.add(float64(step) + c.timestep.Steps(roundTrip-arrived))
	c.follow(sorted[count-1]) // a snapshot can be held up, but never early
}

// add returns the recent samples in rising order.
func (c *clock) add(sample float64) (sorted [keptSamples]float64, count int) {
	c.samples[c.taken%keptSamples] = sample
	c.taken++
	sorted, count = c.samples, min(c.taken, keptSamples)
	slices.Sort(sorted[:count])
	return sorted, count
}

// follow averages out jitter, but goes at once with a clock that slipped.
func (c *clock) follow(offset float64) {
	if !c.synced || math.Abs(offset-c.offset) > 2 {
		c.offset = offset
	} else {
		c.offset += (offset - c.offset) / 8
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
