package bots

import (
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/wire"
)

// inbox holds the snapshots that arrived in order until they can be judged, and
// counts loss from their sequence numbers and totals.
type inbox struct {
	held, spare []*heldSnapshot
	// last is the header of the newest snapshot.
	last wire.Header
	// datagrams is the highest number among those that came.
	datagrams int64
}

type heldSnapshot struct {
	header wire.Header
	// step is as the bot numbers them.
	step int64
	// Its rows are in decoded, or else in entries, which can only be read once those before are applied.
	decoded  *Snapshot
	entries  []byte
	measured measure.Snapshot
	// missing has a bit for each part that has not come.
	missing    uint64
	lastPartAt time.Duration
}

// maxHeld bounds the inbox. Past it a datagram is treated as lost.
const maxHeld = 256

func (in *inbox) full() bool { return len(in.held) == maxHeld }

// put makes room for a snapshot, or returns nil for one that is no newer than the last.
func (in *inbox) put(header wire.Header, turn *measure.Turn) *heldSnapshot {
	turn.DownArrived++
	if number := header.Datagram(); number > in.datagrams {
		turn.DownSent, in.datagrams = turn.DownSent+int(number-in.datagrams), number
	}
	if header.Sequence <= in.last.Sequence {
		return nil
	}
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
	held.header, held.decoded, held.entries, held.missing = header, nil, held.entries[:0], header.Part.All()
	return held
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
