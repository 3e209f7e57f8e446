package quic

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"simulate.example/simulate/internal/net/netem"
)

// maxCredit is the most waiting that counts toward a delay. More would hide
// congestion, or an overloaded machine.
const maxCredit = 10 * time.Millisecond

// longHeader is set in the first byte of a handshake's packets.
const longHeader = 0x80

// connectionID is the part of a packet that says which of a socket's connections it is for.
type connectionID [8]byte

// route is one connection's way through a shared socket. QUIC holds it as the
// server's address, so it comes back with each outgoing packet. Incoming
// packets find it by their connection ID.
type route struct {
	*net.UDPAddr
	socket     *socket
	impairment *Impairment
	// leaving lifts the impairment, so that the server always hears the goodbye.
	leaving atomic.Bool
	// given is when Send was last called, until the next packet leaves.
	given atomic.Int64
	// ids is guarded by the socket's mutex.
	ids []connectionID
}

func (s *socket) newRoute(impairment *Impairment) *route {
	s.users.Add(1)
	return &route{UDPAddr: s.server, socket: s, impairment: impairment}
}

// pass decides a packet's fate. A real client has its machine to itself, so the
// time that the packet has waited behind other bots counts toward its delay.
func (r *route) pass(direction netem.Direction, now, waited time.Duration) (released time.Duration, delivered bool) {
	if r == nil || r.impairment == nil || r.leaving.Load() {
		return now, true
	}
	return r.impairment.pass(direction, now-min(max(waited, 0), maxCredit))
}

// waitedToLeave is how long ago the datagram in an outgoing packet was given to
// Send. It is 0 for other packets, and for those that QUIC held back.
func (r *route) waitedToLeave(now time.Duration) time.Duration {
	if r == nil {
		return 0
	}
	if given := time.Duration(r.given.Swap(0)); given > 0 && now-given <= maxCredit {
		return now - given
	}
	return 0
}

// claim sends packets that bear an ID through this route.
func (r *route) claim(id []byte) {
	s := r.socket
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if key := connectionID(id); s.routes[key] != r {
		s.routes[key] = r
		r.ids = append(r.ids, key)
	}
}

// release gives up the route's place on its socket.
func (r *route) release() {
	s := r.socket
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, id := range r.ids {
		delete(s.routes, id)
	}
	s.users.Add(-1)
}

// dialing returns a context that also ends if the server's machine refuses our
// packets, so that a wrong port fails at once. Call dialed afterwards.
func (r *route) dialing(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	r.socket.mutex.Lock()
	defer r.socket.mutex.Unlock()
	r.socket.dialing[r] = cancel
	return ctx
}

func (r *route) dialed() {
	r.socket.mutex.Lock()
	defer r.socket.mutex.Unlock()
	r.socket.dialing[r](nil)
	delete(r.socket.dialing, r)
}

// routeOf returns the route that an incoming packet is for, or nil. The layout
// is that of RFC 8999: the ID follows the first byte, or in a long header the
// version and the ID's length.
func (s *socket) routeOf(packet []byte) *route {
	start := 1
	if len(packet) > 0 && packet[0]&longHeader != 0 {
		start = 6
	}
	if len(packet) < start+len(connectionID{}) {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.routes[connectionID(packet[start:])]
}
