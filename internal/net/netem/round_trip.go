package netem

import (
	"slices"
	"time"

	"simulate.example/simulate/scenarios"
)

// MedianRoundTrip is what a bot would measure on a link if nothing else held a packet up. It differs
// from the link's RTT when jitter makes packets bunch, or a snapshot echo the quicker of two inputs.
// Inputs leave every inputGap, and snapshots every snapshotGap.
func MedianRoundTrip(n scenarios.Network, inputGap, snapshotGap time.Duration) time.Duration {
	if n.Jitter == 0 && n.Reorder == 0 {
		return n.RTT
	}
	const bots, snapshots = 32, 128
	n.Loss = 0
	var trips []time.Duration
	for bot := range bots {
		up, down := New(n, 1, bot, Up), New(n, 1, bot, Down)
		type input struct{ sent, arrives time.Duration }
		var inputs []input
		next := inputGap * time.Duration(bot) / bots
		for i := range snapshots {
			now := n.RTT + n.Jitter + snapshotGap*time.Duration(i+1)
			for ; next <= now; next += inputGap {
				arrives, _ := up.Send(next)
				inputs = append(inputs, input{next, arrives})
			}
			arrives, _ := down.Send(now)
			for _, echoed := range slices.Backward(inputs) {
				if echoed.arrives <= now {
					// A snapshot that is held back is overtaken, and then ignored.
					if arrives <= down.last {
						trips = append(trips, echoed.arrives-echoed.sent+arrives-now)
					}
					break
				}
			}
		}
	}
	if len(trips) == 0 {
		return n.RTT + 2*(n.Jitter+reorderHold)
	}
	slices.Sort(trips)
	return trips[len(trips)/2]
}
