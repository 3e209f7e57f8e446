package quic

import (
	"sync"
	"time"

	"simulate.example/simulate/internal/net/netem"
)

// grain is the step in which delayed packets are released. Packets that share
// one share a wake-up and a system call. Rounding is to the nearest, so the
// mean delay is kept.
const grain = time.Millisecond

// epoch is the zero of every impairment's clock, so that all share their grains.
var epoch = time.Now()

// Impairment puts one connection's packets through a pair of modelled paths.
type Impairment struct {
	mutex    sync.Mutex
	up, down modelledPath
}

type modelledPath struct {
	*netem.Path
	// sent is the latest time that the path was given, which must never go back.
	sent time.Duration
	// last is the latest arrival that the path has given, and when it is released.
	last struct{ arrives, released time.Duration }
}

// NewImpairment takes over two paths, which nothing else may use afterwards.
func NewImpairment(up, down *netem.Path) *Impairment {
	return &Impairment{up: modelledPath{Path: up}, down: modelledPath{Path: down}}
}

// Blackout loses every packet in both directions, from now and for d.
// It is safe to call from any goroutine.
func (m *Impairment) Blackout(d time.Duration) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	now := time.Since(epoch)
	m.up.Blackout(now, now+d)
	m.down.Blackout(now, now+d)
}

// pass decides the fate of a packet, and when after the epoch it is released.
func (m *Impairment) pass(direction netem.Direction, sent time.Duration) (released time.Duration, delivered bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	path := &m.up
	if direction == netem.Down {
		path = &m.down
	}
	path.sent = max(path.sent, sent)
	arrives, delivered := path.Send(path.sent)
	if !delivered {
		return 0, false
	}
	if released = arrives; arrives > path.sent {
		released = arrives.Round(grain)
	}
	// Rounding must not reorder what the path kept in order.
	if arrives >= path.last.arrives {
		released = max(released, path.last.released)
		path.last.arrives, path.last.released = arrives, released
	}
	return released, true
}
