package bots

import (
	"time"

	"simulate.example/simulate/internal/net/wire"
)

// partPatience is how long a snapshot waits for its next part, when nothing shows that it was lost.
const partPatience = 50 * time.Millisecond

// addPart keeps the entries of one more of a snapshot's datagrams. The snapshot is as old as the latest.
func (b *Bot) addPart(held *heldSnapshot, part wire.Part, entries []byte, arrived time.Duration) {
	if bit := uint64(1) << part.Index; held.missing&bit != 0 {
		held.missing &^= bit
		held.entries, held.lastPartAt = append(held.entries, entries...), arrived
		held.measured.Age = b.clock.age(&held.header, arrived)
	}
}

// withSequence returns the newest snapshot if it has that sequence and is still held, or else nil.
func (in *inbox) withSequence(sequence int64) *heldSnapshot {
	if len(in.held) == 0 || in.last.Sequence != sequence {
		return nil
	}
	return in.held[len(in.held)-1]
}

// awaitsParts reports whether more of the first snapshot is likely on its way.
// What was sent before a datagram that has come is taken for lost.
func (in *inbox) awaitsParts(now time.Duration) bool {
	held := in.held[0]
	return held.missing != 0 && held.missing>>(held.header.Part.Count-1) != 0 && len(in.held) == 1 && now-held.lastPartAt < partPatience
}
