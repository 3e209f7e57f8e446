package netem

// lossChain is Gilbert's two-state model: a packet's chance of being lost
// depends only on whether the one before it was.
type lossChain struct {
	afterLost, afterDelivered float64
	// chance is the next packet's.
	chance float64
}

// newLossChain returns the chain that loses the given fraction of packets, in
// runs whose mean length is burst.
func newLossChain(loss, burst float64) lossChain {
	if burst <= 1 || loss <= 0 || loss >= 1 {
		return lossChain{afterLost: loss, afterDelivered: loss, chance: loss}
	}
	// Runs are at least one delivered packet apart, so heavy loss needs long ones.
	burst = max(burst, loss/(1-loss))
	return lossChain{afterLost: 1 - 1/burst, afterDelivered: loss / (1 - loss) / burst, chance: loss}
}

// next takes a draw from [0, 1) and reports whether the packet is lost.
func (c *lossChain) next(draw float64) bool {
	if draw < c.chance {
		c.chance = c.afterLost
		return true
	}
	c.chance = c.afterDelivered
	return false
}
