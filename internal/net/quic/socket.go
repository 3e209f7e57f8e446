package quic

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/quic-go/quic-go"

	"simulate.example/simulate/internal/net/netem"
)

const (
	// wantedBuffer is what we ask of the system for each socket, in bytes.
	wantedBuffer = 4 << 20
	// bufferPerConnection holds a few snapshots with the system's overhead. A
	// socket takes no more connections than its buffer has room for.
	bufferPerConnection            = 8 << 10
	minConnections, maxConnections = 8, 256
)

var errNobodyListens = errors.New("nothing is listening on that UDP port; check the address, and that the server is running")

// socket is a UDP socket that many connections share. QUIC sees it as a
// net.PacketConn, and each packet waits in a queue for its route's delay.
type socket struct {
	udp       *net.UDPConn
	server    *net.UDPAddr
	transport *quic.Transport
	capacity  int
	users     atomic.Int64

	up, down         *delayQueue
	writing, reading sync.WaitGroup
	// due holds the packets that ReadFrom has taken, and next is the first unread.
	due  []*packet
	next int

	mutex   sync.Mutex
	routes  map[connectionID]*route
	dialing map[*route]context.CancelCauseFunc
}

func openSocket(server *net.UDPAddr) (*socket, error) {
	udp, err := net.DialUDP("udp", nil, server)
	if err != nil {
		return nil, err
	}
	// The system may give less, or refuse. What it gave is read back below.
	_ = udp.SetReadBuffer(wantedBuffer)
	_ = udp.SetWriteBuffer(wantedBuffer)
	s := &socket{
		udp:      udp,
		server:   server,
		capacity: min(max(receiveBuffer(udp)/bufferPerConnection, minConnections), maxConnections),
		up:       newDelayQueue(),
		down:     newDelayQueue(),
		routes:   map[connectionID]*route{},
		dialing:  map[*route]context.CancelCauseFunc{},
	}
	s.transport = &quic.Transport{Conn: s, ConnectionIDLength: len(connectionID{})}
	s.writing.Go(s.write)
	s.reading.Go(s.read)
	return s, nil
}

func (s *socket) hasRoom() bool { return int(s.users.Load()) < s.capacity }

// WriteTo takes a packet from QUIC.
func (s *socket) WriteTo(data []byte, to net.Addr) (int, error) {
	r, _ := to.(*route)
	now := time.Since(epoch)
	if due, delivered := r.pass(netem.Up, now, r.waitedToLeave(now)); delivered {
		s.up.add(newPacket(data), due, now)
	}
	return len(data), nil
}

// write puts packets on the wire as they fall due.
func (s *socket) write() {
	sender := newSender(s.udp)
	s.up.feed(func(due []*packet) { s.noteRefusal(sender.send(due)) })
}

// read takes packets off the wire, and starts their delay.
func (s *socket) read() {
	receiver := newReceiver(s.udp)
	stampArrivals(s.udp)
	for {
		data, err := receiver.next()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		s.noteRefusal(err)
		clock := time.Now()
		now := clock.Sub(epoch)
		if r := s.routeOf(data); r != nil {
			if due, delivered := r.pass(netem.Down, now, receiver.waited(clock)); delivered {
				s.down.add(newPacket(data), due, now)
			}
		}
	}
}

// ReadFrom gives QUIC the next packet that is due.
func (s *socket) ReadFrom(into []byte) (int, net.Addr, error) {
	if s.next == len(s.due) {
		if s.due, s.next = s.down.take(s.due[:0]), 0; len(s.due) == 0 {
			return 0, nil, net.ErrClosed
		}
	}
	p := s.due[s.next]
	s.next++
	defer p.free()
	return copy(into, p.data), s.server, nil
}

// noteRefusal fails the handshakes in progress if the server's port is closed.
// Any other error is one lost packet, which QUIC deals with.
func (s *socket) noteRefusal(err error) {
	if !errors.Is(err, syscall.ECONNREFUSED) {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, cancel := range s.dialing {
		cancel(errNobodyListens)
	}
}

// Close sends the packets that are already due, and drops the rest.
func (s *socket) Close() error {
	s.down.close()
	s.up.close()
	s.writing.Wait()
	defer s.reading.Wait()
	return s.udp.Close()
}

// SetReadDeadline ends reading for good: QUIC sets one only to stop its reader.
func (s *socket) SetReadDeadline(time.Time) error {
	s.down.close()
	return nil
}

// The rest is what QUIC requires of a socket. The buffers are already set.

func (s *socket) LocalAddr() net.Addr              { return s.udp.LocalAddr() }
func (s *socket) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (s *socket) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }
func (s *socket) SetReadBuffer(int) error          { return nil }
func (s *socket) SetWriteBuffer(int) error         { return nil }
