// Package netem models one direction of a network path: which packets are lost,
// and when the rest arrive. It has no clock, socket or packet contents, so the
// virtual driver and the live one share it.
package netem

import (
	"math/rand/v2"
	"time"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/scenarios"
)

// Direction is the way that packets travel on a path.
type Direction string

// Up is from a bot to the server, and Down is back.
const (
	Up   Direction = "up"
	Down Direction = "down"
)

// reorderHold is how long a reordered packet is held back, beyond any jitter.
// It is longer than the gap between snapshots at 30 Hz, so the next overtakes it.
const reorderHold = 50 * time.Millisecond

// Path is one direction of one bot's link. It is not safe for concurrent use.
type Path struct {
	network   scenarios.Network
	random    *rand.Rand
	loss      lossChain
	blackouts []span
	// last is the latest arrival among the packets that keep their order.
	last time.Duration
}

type span struct{ from, until time.Duration }

// New returns a path whose chances depend only on the seed, the bot's global
// number and the direction.
func New(n scenarios.Network, seed uint64, bot int, d Direction) *Path {
	return &Path{
		network: n,
		random:  rng.New(seed, bot, "link/"+string(d)),
		loss:    newLossChain(n.Loss, n.Burst),
	}
}

// Send decides the fate of a packet sent at now, which must never go back.
// A packet that is delivered arrives at now or later.
func (p *Path) Send(now time.Duration) (arrives time.Duration, delivered bool) {
	// Every packet takes the same three draws, so that changing one setting, or
	// adding a blackout, leaves the effect of the others as it was.
	lost := p.loss.next(p.random.Float64())
	jitter := time.Duration((p.random.Float64() - 0.5) * float64(p.network.Jitter))
	reordered := p.random.Float64() < p.network.Reorder
	if lost || p.blackedOut(now) {
		return 0, false
	}
	arrives = max(now+p.network.RTT/2+jitter, now, p.last)
	if reordered {
		return arrives + p.network.Jitter + reorderHold, true
	}
	p.last = arrives
	return arrives, true
}

// Blackout loses every packet sent at from or later, and before until.
// Blackouts add up, and may be given ahead of time.
func (p *Path) Blackout(from, until time.Duration) {
	p.blackouts = append(p.blackouts, span{from, until})
}

func (p *Path) blackedOut(now time.Duration) bool {
	for _, blackout := range p.blackouts {
		if blackout.from <= now && now < blackout.until {
			return true
		}
	}
	return false
}
