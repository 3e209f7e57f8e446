package quic

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
)

const (
	// A burst of maxWaiting datagrams goes out whole, and so do as many as would
	// fill one packet. Beyond that, one that has waited for staleAfter gives way
	// to the next: a late snapshot is worse than a lost one.
	maxWaiting = 16
	staleAfter = 25 * time.Millisecond
)

// outbox gives QUIC one datagram at a time. QUIC's own queue blocks when it is
// full, and by then its oldest datagram is a second old.
type outbox struct {
	mutex   sync.Mutex
	quic    *quic.Conn
	fail    func(error)
	carrier carrier
	// busy is true from handing a datagram to QUIC until QUIC has packed it.
	busy       bool
	waiting    []waitingDatagram
	superseded atomic.Int64
	// extra datagrams may wait, beyond maxWaiting.
	extra int
}

type waitingDatagram struct {
	payload []byte
	since   time.Time
}

func (out *outbox) start(connection *quic.Conn, fail func(error)) {
	out.quic, out.fail = connection, fail
}

func (out *outbox) send(payload []byte) {
	out.mutex.Lock()
	defer out.mutex.Unlock()
	if !out.busy {
		out.hand(payload)
		return
	}
	now := time.Now()
	for len(out.waiting) >= maxWaiting+out.extra || out.oldestIsInTheWay(len(payload), now) {
		out.waiting = slices.Delete(out.waiting, 0, 1)
		out.superseded.Add(1)
	}
	out.waiting = append(out.waiting, waitingDatagram{slices.Clone(payload), now})
}

func (out *outbox) oldestIsInTheWay(bytes int, now time.Time) bool {
	for _, datagram := range out.waiting {
		bytes += len(datagram.payload)
	}
	return len(out.waiting) > 0 && bytes > MaxPayload && now.Sub(out.waiting[0].since) > staleAfter
}

// sending reports whether QUIC has a datagram to pack.
func (out *outbox) sending() bool {
	out.mutex.Lock()
	defer out.mutex.Unlock()
	return out.busy
}

// packed notes that QUIC's queue is empty again.
func (out *outbox) packed() {
	out.mutex.Lock()
	defer out.mutex.Unlock()
	out.busy = false
	if len(out.waiting) > 0 {
		out.hand(out.waiting[0].payload)
		out.waiting = slices.Delete(out.waiting, 0, 1)
	}
}

// hand cannot block, because QUIC's queue is empty. After a failure the outbox
// stays busy, so it fails only once.
func (out *outbox) hand(payload []byte) {
	out.busy = true
	out.carrier.offer()
	if len(payload) > MaxPayload {
		out.fail(fmt.Errorf("a datagram of %d bytes is over the limit of %d", len(payload), MaxPayload))
	} else if err := out.quic.SendDatagram(payload); err != nil {
		out.fail(fmt.Errorf("sending a datagram: %w", err))
	}
}
