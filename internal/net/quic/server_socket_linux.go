package quic

import (
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/ipv4"
)

// serverSocket batches the packets of all of a listener's connections. quic-go
// batches only within a connection, and a game sends each one packet at a time.
// Control messages pass through, so replies leave from the address that was dialled.
type serverSocket struct {
	*net.UDPConn
	in      *receiver
	out     *delayQueue
	holds   *ackHolds
	writing sync.WaitGroup
}

func newServerSocket(udp *net.UDPConn) (net.PacketConn, *ackHolds) {
	s := &serverSocket{UDPConn: udp, in: newReceiver(udp), out: newDelayQueue()}
	s.holds = &ackHolds{byID: map[serverID]*ackHold{}}
	s.holds.patience.Store(int64(maxHold))
	sender := newSender(udp)
	s.writing.Go(func() { s.out.feed(func(due []*packet) { _ = sender.send(due) }) })
	return s, s.holds
}

// WriteMsgUDP takes a packet from QUIC, or a run of full ones.
func (s *serverSocket) WriteMsgUDP(data, control []byte, to *net.UDPAddr) (n, controlN int, err error) {
	now := time.Since(epoch)
	for one := range slices.Chunk(data, packetSize) {
		p := newPacket(one)
		p.to, p.control = to, append(p.control, control...)
		s.out.add(p, now, now)
	}
	return len(data), len(control), nil
}

// ReadBatch gives QUIC one packet or more.
func (s *serverSocket) ReadBatch(into []ipv4.Message, _ int) (count int, err error) {
	for ; count == 0 || count < len(into) && s.in.buffered(); count++ {
		data, err := s.in.next()
		if err != nil {
			return 0, err
		}
		s.holds.announce(data)
		m, from := &into[count], s.in.current
		m.N, m.NN, m.Addr = copy(m.Buffers[0], data), copy(m.OOB, from.OOB[:from.NN]), from.Addr
	}
	return count, nil
}

// Close sends what is queued first.
func (s *serverSocket) Close() error {
	s.out.close()
	s.writing.Wait()
	return s.UDPConn.Close()
}
