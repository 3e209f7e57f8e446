package quic

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net"
	"unsafe"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// maxSegments keeps a message under the kernel's limits of 64 segments and 64 kB.
const maxSegments = 50

// sender writes many packets in one system call. On loopback it also joins each
// run of equal packets into one message, which crosses the kernel once (UDP GSO).
// On a real network it does not: a filter would drop the whole run as one packet.
type sender struct {
	conn *ipv4.PacketConn // its batch calls serve IPv6 too
	// peer is the address of a connected socket.
	peer     *net.UDPAddr
	canJoin  bool
	messages []ipv4.Message
}

func newSender(udp *net.UDPConn) *sender {
	s := &sender{conn: ipv4.NewPacketConn(udp)}
	s.peer, _ = udp.RemoteAddr().(*net.UDPAddr)
	s.canJoin = setOption(udp, unix.SOL_UDP, unix.UDP_SEGMENT, 0) == nil
	return s
}

// send keeps the packets' order. A failure loses one message, and the rest go on.
func (s *sender) send(packets []*packet) (failures error) {
	count := 0
	for ; len(packets) > 0; count++ {
		if count == len(s.messages) {
			s.messages = append(s.messages, ipv4.Message{})
		}
		run := s.runLength(packets)
		fill(&s.messages[count], packets[:run])
		packets = packets[run:]
	}
	for rest := s.messages[:count]; len(rest) > 0; {
		sent, err := s.conn.WriteBatch(rest, 0)
		if err != nil {
			failures, sent = errors.Join(failures, err), 1
			if errors.Is(err, unix.EIO) { // the device cannot split messages
				s.canJoin = false
			}
		}
		rest = rest[sent:]
	}
	return failures
}

// runLength is how many of the first packets can share a message: those with one
// destination and one size, and a last one that may be shorter.
func (s *sender) runLength(packets []*packet) int {
	first, to := packets[0], packets[0].to
	if to == nil {
		to = s.peer
	}
	if !s.canJoin || !to.IP.IsLoopback() {
		return 1
	}
	run := 1
	for _, p := range packets[1:min(len(packets), maxSegments)] {
		sameWay := p.to == first.to || p.to.Port == to.Port && p.to.IP.Equal(to.IP)
		if !sameWay || !bytes.Equal(p.control, first.control) || len(p.data) > len(first.data) {
			break
		}
		if run++; len(p.data) < len(first.data) {
			break
		}
	}
	return run
}

func fill(m *ipv4.Message, run []*packet) {
	first := run[0]
	m.Addr, m.Buffers, m.OOB = nil, m.Buffers[:0], append(m.OOB[:0], first.control...)
	if first.to != nil {
		m.Addr = first.to
	}
	for _, p := range run {
		m.Buffers = append(m.Buffers, p.data)
	}
	if len(run) > 1 {
		m.OOB = appendSegmentSize(m.OOB, len(first.data))
	}
}

// appendSegmentSize adds the control message that splits a message into packets.
// If there is one already, the kernel obeys the last.
func appendSegmentSize(control []byte, size int) []byte {
	start := len(control)
	control = append(control, make([]byte, unix.CmsgSpace(2))...)
	header := (*unix.Cmsghdr)(unsafe.Pointer(&control[start]))
	header.Level, header.Type = unix.SOL_UDP, unix.UDP_SEGMENT
	header.SetLen(unix.CmsgLen(2))
	binary.NativeEndian.PutUint16(control[start+unix.CmsgLen(0):], uint16(size))
	return control
}

func setOption(udp *net.UDPConn, level, option, value int) (refusal error) {
	raw, err := udp.SyscallConn()
	if err != nil {
		return err
	}
	err = raw.Control(func(fd uintptr) { refusal = unix.SetsockoptInt(int(fd), level, option, value) })
	return errors.Join(err, refusal)
}
