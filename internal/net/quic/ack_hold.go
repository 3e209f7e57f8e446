package quic

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
)

const (
	// quic-go acknowledges at once when it has ackEvery packets to acknowledge.
	ackEvery = 2
	// An ACK waits until maxUnacknowledged packets need it, and for maxHold after the newest.
	maxUnacknowledged = 4
	maxHold           = 20 * time.Millisecond
	// serverIDLength is the bytes in a server's connection IDs.
	serverIDLength = 4
)

// ackHold gets a server's acknowledgements a ride with its next datagram.
//
// quic-go answers every second input with an ACK in a packet of its own, which is
// half of what a server sends, and has no setting for it. So the connection's
// goroutine is kept waiting between reading that input and answering it. The input
// can be drained already, and the wait ends as soon as there is more to read or send.
type ackHold struct {
	holds *ackHolds
	// unread counts the packets that the socket has for the connection. If QUIC
	// discards one, the count stays high, and nothing is held from then on.
	unread atomic.Int64
	lifted atomic.Bool
	wake   chan struct{}

	// The rest belongs to the connection's goroutine.
	unacknowledged int
	limit          *time.Timer
	ids            []serverID
}

type serverID [serverIDLength]byte

// ackHolds finds the hold of the connection that a packet is for.
type ackHolds struct {
	// patience is maxHold, but for tests.
	patience atomic.Int64
	mutex    sync.Mutex
	byID     map[serverID]*ackHold
}

func (all *ackHolds) newHold() *ackHold {
	return &ackHold{holds: all, wake: make(chan struct{}, 1), limit: time.NewTimer(maxHold)}
}

// announce must be told of each packet before QUIC is.
func (all *ackHolds) announce(packet []byte) {
	if len(packet) <= serverIDLength || packet[0]&longHeader != 0 {
		return
	}
	all.mutex.Lock()
	h := all.byID[serverID(packet[1:])]
	all.mutex.Unlock()
	if h != nil {
		h.unread.Add(1)
		h.release()
	}
}

// claim notes an ID that the peer may now put on packets for this connection.
func (h *ackHold) claim(id quic.ConnectionID) {
	h.holds.mutex.Lock()
	defer h.holds.mutex.Unlock()
	if key := serverID(id.Bytes()); h.holds.byID[key] == nil {
		h.holds.byID[key], h.ids = h, append(h.ids, key)
	}
}

// forget gives up the IDs of a connection that has ended.
func (h *ackHold) forget() {
	h.holds.mutex.Lock()
	defer h.holds.mutex.Unlock()
	for _, id := range h.ids {
		delete(h.holds.byID, id)
	}
}

// read notes a packet that QUIC has read, and waits if its ACK would leave alone.
func (h *ackHold) read(datagrams int, out *outbox) {
	// A packet that came inside a handshake's datagram was not announced.
	if h.unread.Load() > 0 {
		h.unread.Add(-1)
	}
	if datagrams == 0 {
		return
	}
	if h.unacknowledged++; h.unacknowledged < ackEvery || h.unacknowledged >= maxUnacknowledged {
		return
	}
	select {
	case <-h.wake: // whatever it was for is looked at next
	default:
	}
	if h.unread.Load() > 0 || h.lifted.Load() || out.sending() {
		return
	}
	h.limit.Reset(time.Duration(h.holds.patience.Load()))
	defer h.limit.Stop()
	select {
	case <-h.wake:
	case <-h.limit.C:
	}
}

// release ends a wait. Call it once the reason can be seen.
func (h *ackHold) release() {
	select {
	case h.wake <- struct{}{}:
	default:
	}
}

// lift ends the waiting for good.
func (h *ackHold) lift() {
	h.lifted.Store(true)
	h.release()
}
