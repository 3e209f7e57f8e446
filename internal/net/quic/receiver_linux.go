package quic

import (
	"encoding/binary"
	"net"
	"time"
	"unsafe"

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
	_ = setOption(udp, unix.SOL_UDP, unix.UDP_GRO, 1) // without it, the kernel does the splitting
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

// stampArrivals has the kernel note when each message came.
func stampArrivals(udp *net.UDPConn) { _ = setOption(udp, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1) }

// waited is how long the last packet has been on this machine, or 0 if it has no stamp.
func (r *receiver) waited(now time.Time) time.Duration {
	stamp := controlData(r.current, unix.SOL_SOCKET, unix.SCM_TIMESTAMPNS)
	if len(stamp) < int(unsafe.Sizeof(unix.Timespec{})) {
		return 0
	}
	return now.Sub(time.Unix((*unix.Timespec)(unsafe.Pointer(&stamp[0])).Unix()))
}

func segmentSize(m *ipv4.Message) int {
	if size := controlData(m, unix.SOL_UDP, unix.UDP_GRO); size != nil {
		return int(binary.NativeEndian.Uint32(size))
	}
	return m.N
}

// controlData returns the contents of a message's control message of one kind, or nil.
func controlData(m *ipv4.Message, level, kind int32) []byte {
	for control := m.OOB[:m.NN]; len(control) > 0; {
		header, data, rest, err := unix.ParseOneSocketControlMessage(control)
		if err != nil {
			break
		}
		if header.Level == level && header.Type == kind {
			return data
		}
		control = rest
	}
	return nil
}
