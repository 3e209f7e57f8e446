package bots

import (
	"simulate.example/simulate/internal/measure"
	"simulate.example/simulate/internal/wire"
)

// inbox holds the snapshots that arrived in order until they can be judged, and
// counts loss from their sequence numbers and totals.
type inbox struct {
	held, spare []*heldSnapshot
	// last is the header of the newest snapshot.
	last wire.Header
}

type heldSnapshot struct {
	header   wire.Header
	entries  []byte
	measured measure.Snapshot
}

// maxHeld bounds the inbox. Past it a snapshot is treated as lost.
const maxHeld = 256

// put keeps a snapshot, or returns nil for one that a newer has overtaken.
func (in *inbox) put(payload []byte, turn *measure.Turn) (*heldSnapshot, error) {
	var header wire.Header
	// An adapter's snapshot need not fit a datagram.
	start := payload[:min(len(payload), wire.MaxDatagram)]
	rest, err := header.Decode(start)
	if err != nil || len(in.held) == maxHeld {
		return nil, err
	}
	turn.DownArrived++
	if header.Sequence <= in.last.Sequence {
		return nil, nil
	}
	turn.DownSent += int(header.Sequence - in.last.Sequence)
	turn.UpSent += int(header.Echo - in.last.Echo)
	turn.UpArrived += int(header.Received - in.last.Received)
	turn.InputsDue += int(header.InputsDue - in.last.InputsDue)
	turn.InputsLate += int(header.InputsLate - in.last.InputsLate)
	in.last = header

	if len(in.spare) == 0 {
		in.spare = append(in.spare, &heldSnapshot{entries: make([]byte, 0, wire.MaxDatagram)})
	}
	held := in.spare[len(in.spare)-1]
	in.spare, in.held = in.spare[:len(in.spare)-1], append(in.held, held)
	held.header, held.entries = header, append(held.entries[:0], payload[len(start)-len(rest):]...)
	return held, nil
}

func (in *inbox) first() *heldSnapshot {
	if len(in.held) == 0 {
		return nil
	}
	return in.held[0]
}

func (in *inbox) drop() {
	in.spare = append(in.spare, in.held[0])
	in.held = in.held[:copy(in.held, in.held[1:])]
}
