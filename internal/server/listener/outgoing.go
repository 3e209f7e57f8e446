package listener

import "simulate.example/simulate/internal/net/quic"

// outgoing holds a tick's snapshots until it has ended. Handing one to QUIC wakes
// a goroutine, whose work could take the tick's core and be counted as an overrun.
type outgoing struct {
	conns []*quic.Conn
	// ends are where each snapshot ends in bytes.
	ends  []int
	bytes []byte
}

func (o *outgoing) add(conn *quic.Conn, payload []byte) {
	o.bytes = append(o.bytes, payload...)
	o.conns, o.ends = append(o.conns, conn), append(o.ends, len(o.bytes))
}

func (o *outgoing) send() {
	start := 0
	for i, conn := range o.conns {
		conn.Send(o.bytes[start:o.ends[i]])
		start = o.ends[i]
	}
	clear(o.conns)
	o.conns, o.ends, o.bytes = o.conns[:0], o.ends[:0], o.bytes[:0]
}
