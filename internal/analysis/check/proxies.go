package check

import (
	"math"
	"slices"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// placeProxies puts each proxy where the server had it as a step began.
func (b *build) placeProxies(step int) {
	sc := b.scene
	for _, slot := range b.slots {
		if !b.proxies[slot] {
			continue
		}
		vector := filled(sc.frames[step-1][slot])
		if sc.rows[step-1][slot] == nil {
			vector = sc.bodies[slot].collection.NewVector(sc.bodies[slot].spawn)
		}
		b.world.Pin(slot, &layout.Pin{Vector: vector})
	}
}

// client builds a world as a bot has it, with the chosen bodies for proxies.
func (c *checker) client(sc *scene, isProxy func(slot int) bool) *build {
	b := c.join(sc, world.Client, sc.slots())
	b.proxies = make([]bool, len(sc.bodies))
	for slot := range b.proxies {
		b.proxies[slot] = isProxy(slot)
	}
	return b
}

// pureWithProxies plays one player's client twice. A proxy gives way to nothing, so the
// result need not be the server's; but it must be finite, and the same both times.
func (c *checker) pureWithProxies(sc *scene) bool {
	players := slices.DeleteFunc(sc.slots(), func(slot int) bool { return !sc.bodies[slot].collection.Owned })
	if len(players) == 0 {
		return true
	}
	finiteAndExact := func(collection *layout.Collection, got, want layout.Vector) int {
		return max(got.NonFinite(), exactly(collection, got, want))
	}
	// Screening tries one player in each play, and so all of them in time.
	if c.rough && len(players) > 2 {
		players = players[sc.steps%len(players):][:1]
	}
	for _, player := range players {
		isProxy := func(slot int) bool {
			return sc.bodies[slot].id != sc.bodies[player].id && !sc.bodies[slot].collection.Predicted
		}
		c.playPair(c.client(sc, isProxy), c.client(sc, isProxy), finiteAndExact)
	}
	switch d := c.finish(); {
	case d == nil:
		return c.err == nil
	case math.IsNaN(d.got - d.got):
		failure := nonFinite(d)
		failure.Message += ", in a client to which the other bodies are proxies"
		c.err = failure
	default:
		c.blame(d, nondeterministic, "in a second client with the same inputs and proxies")
	}
	return false
}

// findProxyEffect makes proxies of the server's bodies that never move. A client knows
// just where those are, so it has no excuse for another result.
func (c *checker) findProxyEffect(sc *scene) {
	still := make([]bool, len(sc.bodies))
	for slot, b := range sc.bodies {
		still[slot] = !b.collection.Owned && !b.collection.Predicted
		for step := sc.first; still[slot] && step <= sc.steps; step++ {
			still[slot] = sc.rows[step][slot] != nil && slices.Equal(sc.frames[step][slot], sc.frames[sc.first][slot])
		}
	}
	if !slices.Contains(still, true) || c.stopped() {
		return
	}
	c.playPair(c.join(sc, world.Client, sc.slots()), c.client(sc, func(slot int) bool { return still[slot] }), withinEpsilon(c.game))
	if d := c.finish(); d != nil {
		c.add(proxy, d, "a body that never moves acts otherwise as a proxy: in a client, %v", d)
	}
}
