package quic

import (
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
)

// carrier gets a client's acknowledgements a ride with its next datagram.
//
// quic-go adds a pending ACK to a packet only if it also has stream data to send.
// Otherwise each snapshot is acknowledged in a packet of its own, which is a
// fifth of all packets. So a client writes one meaningless byte to a one-way
// stream when it owes an ACK. A server that allows no such stream gets none.
type carrier struct {
	stream *quic.SendStream
	owed   atomic.Bool
}

var filler = []byte{0}

func (c *carrier) start(connection *quic.Conn) { c.stream, _ = connection.OpenUniStream() }

// offer goes just before a datagram.
func (c *carrier) offer() {
	if c.stream != nil && c.owed.Load() {
		_ = c.stream.TryWriteAll(filler)
	}
}

// discardFiller reads the bytes away, once a second so that each does not wake a goroutine.
func discardFiller(connection *quic.Conn) {
	stream, err := connection.AcceptUniStream(connection.Context())
	if err != nil {
		return
	}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for buffer := make([]byte, 256); err == nil; _, err = stream.Read(buffer) {
		select {
		case <-ticker.C:
		case <-connection.Context().Done():
			return
		}
	}
}
