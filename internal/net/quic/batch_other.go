//go:build !linux

package quic

import (
	"errors"
	"net"
	"time"
)

// sender writes packets to a connected socket, one system call each.
type sender struct{ udp *net.UDPConn }

func newSender(udp *net.UDPConn) *sender { return &sender{udp} }

func (s *sender) send(packets []*packet) (failures error) {
	for _, p := range packets {
		_, err := s.udp.Write(p.data)
		failures = errors.Join(failures, err)
	}
	return failures
}

// receiver reads packets from a connected socket, one system call each.
type receiver struct {
	udp    *net.UDPConn
	buffer [maxPacket]byte
}

func newReceiver(udp *net.UDPConn) *receiver { return &receiver{udp: udp} }

func (r *receiver) next() ([]byte, error) {
	n, err := r.udp.Read(r.buffer[:])
	return r.buffer[:n], err
}

// These systems are not asked how long a packet waited to be read.

func stampArrivals(*net.UDPConn) {}

func (*receiver) waited(time.Time) time.Duration { return 0 }

func newServerSocket(udp *net.UDPConn) (net.PacketConn, *ackHolds) { return udp, nil }
