package quicnet

import (
	"encoding/binary"
	"net"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

const (
	messagesPerRead = 16
	maxMessage      = 1 << 16
	// maxControl is what quic-go allows for a packet's control messages.
	maxControl = 128
)

// receiver reads many messages in one system call, and splits those that hold a
// run of packets (UDP GRO).
type receiver struct {
	conn     *ipv4.PacketConn
	messages []ipv4.Message
	unread   []ipv4.Message
	// current is the message that the last packet came from, and rest what is
	// left of it, in packets of segment bytes.
	current *ipv4.Message
	rest    []byte
	segment int
}

func newReceiver(udp *net.UDPConn) *receiver {
	_ = setUDPOption(udp, unix.UDP_GRO, 1) // without it, the kernel does the splitting
	r := &receiver{conn: ipv4.NewPacketConn(udp), messages: make([]ipv4.Message, messagesPerRead)}
	for i := range r.messages {
		r.messages[i] = ipv4.Message{Buffers: [][]byte{make([]byte, maxMessage)}, OOB: make([]byte, maxControl)}
	}
	return r
}

// next waits for a packet, which is valid until the following call.
func (r *receiver) next() ([]byte, error) {
	if !r.buffered() {
		count, err := r.conn.ReadBatch(r.messages, 0)
		if err != nil {
			return nil, err
		}
		r.unread = r.messages[:count]
	}
	if len(r.rest) == 0 {
		r.current, r.unread = &r.unread[0], r.unread[1:]
		r.rest, r.segment = r.current.Buffers[0][:r.current.N], segmentSize(r.current)
	}
	packet := r.rest[:min(r.segment, len(r.rest))]
	r.rest = r.rest[len(packet):]
	return packet, nil
}

// buffered reports whether next would return without a system call.
func (r *receiver) buffered() bool { return len(r.rest) > 0 || len(r.unread) > 0 }

func segmentSize(m *ipv4.Message) int {
	for control := m.OOB[:m.NN]; len(control) > 0; {
		header, data, rest, err := unix.ParseOneSocketControlMessage(control)
		if err != nil {
			break
		}
		if header.Level == unix.SOL_UDP && header.Type == unix.UDP_GRO {
			return int(binary.NativeEndian.Uint32(data))
		}
		control = rest
	}
	return m.N
}
