package quic

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/quic-go/quic-go"

	"simulate.example/simulate/internal/base/figure"
)

// maxReason is the bytes of a closing reason that are sent. It must fit one packet.
const maxReason = 900

// Conn is one connection. Its methods are safe for concurrent use, but only one
// goroutine at a time may call Drain.
type Conn struct {
	quic   *quic.Conn
	inbox  inbox
	outbox outbox
	// route is set on the dialer's side.
	route *route
	// hold is set on the listener's side, where its socket tells of each packet.
	hold *ackHold
}

// Send queues a copy of a datagram, and never blocks. While congestion control
// holds the connection back, newer datagrams replace those that have waited.
// A datagram that cannot be sent at all, such as one over MaxPayload, closes
// the connection: dropping it would pass for network loss.
func (c *Conn) Send(payload []byte) {
	if c.route != nil {
		c.route.given.Store(int64(time.Since(epoch)))
	}
	c.outbox.send(payload)
	if c.hold != nil {
		c.hold.release()
	}
}

// ExpectBursts makes room in the send queue for messages of so many datagrams each.
func (c *Conn) ExpectBursts(datagrams int) {
	c.outbox.mutex.Lock()
	defer c.outbox.mutex.Unlock()
	c.outbox.extra = 2 * (datagrams - 1)
}

// Drain hands over the datagrams that came since the last call, in order of
// arrival, and never blocks. Each payload is the caller's to keep.
func (c *Conn) Drain(handle func(payload []byte, arrived time.Time)) { c.inbox.drain(c.quic, handle) }

// Overflowed counts the datagrams dropped because 128 were waiting for Drain.
func (c *Conn) Overflowed() int { return int(c.inbox.overflowed.Load()) }

// Superseded counts the datagrams given to Send that newer ones replaced.
func (c *Conn) Superseded() int { return int(c.outbox.superseded.Load()) }

// PacketsSent counts QUIC's packets, with or without a datagram in them.
func (c *Conn) PacketsSent() int { return int(c.quic.ConnectionStats().PacketsSent) }

// RemoteAddr is the peer's address. A dialer's connections share a few.
func (c *Conn) RemoteAddr() net.Addr { return c.quic.RemoteAddr() }

// OpenStream opens a stream. The peer learns of it with the first write.
func (c *Conn) OpenStream(ctx context.Context) (*Stream, error) {
	return newStream(c.quic.OpenStreamSync(ctx))
}

// AcceptStream waits for a stream that the peer opened.
func (c *Conn) AcceptStream(ctx context.Context) (*Stream, error) {
	return newStream(c.quic.AcceptStream(ctx))
}

// Close ends the connection, and tells the peer why. It does not wait for the
// peer, and stream data that has not yet arrived is lost.
func (c *Conn) Close(reason string) {
	if c.route != nil {
		c.route.leaving.Store(true)
	}
	if c.hold != nil {
		c.hold.lift()
	}
	_ = c.quic.CloseWithError(0, reason[:min(len(reason), maxReason)])
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.quic.Context().Done() }

// Err says why the connection ended, or is nil while it lasts. After either
// end's Close, it is a *ClosedError.
func (c *Conn) Err() error { return plainly(context.Cause(c.quic.Context())) }

// ClosedError is the end of a connection that was closed on purpose.
type ClosedError struct {
	// Reason is what was given to Close, less anything that a terminal would obey.
	Reason string
	ByPeer bool
}

func (e *ClosedError) Error() string {
	switch {
	case e.Reason != "":
		return e.Reason
	case e.ByPeer:
		return "the peer closed the connection"
	}
	return "the connection was closed"
}

// plainly puts quic-go's errors in a user's words, and returns others as they are.
func plainly(err error) error {
	if closed, ok := errors.AsType[*quic.ApplicationError](err); ok {
		return &ClosedError{Reason: figure.Clean(closed.ErrorMessage), ByPeer: closed.Remote}
	}
	if failed, ok := errors.AsType[*quic.TransportError](err); ok && failed.Remote {
		return errors.New(figure.Clean(failed.Error()))
	}
	if _, ok := errors.AsType[*quic.IdleTimeoutError](err); ok {
		return fmt.Errorf("nothing came from the peer for %.0f s", idleTimeout.Seconds())
	}
	return err
}

// start joins the Conn to its QUIC connection, once the handshake is over.
func (c *Conn) start(connection *quic.Conn) {
	c.quic = connection
	c.outbox.start(connection, func(err error) { go c.Close(err.Error()) })
}

// farewell closes the connections that are still open when their listener or
// dialer closes, so that no peer is left waiting for a timeout.
type farewell struct {
	open sync.Map
}

func (f *farewell) add(c *Conn) {
	f.open.Store(c, nil)
	context.AfterFunc(c.quic.Context(), func() { f.open.Delete(c) })
}

func (f *farewell) closeAll(reason string) {
	for c := range f.open.Range {
		c.(*Conn).Close(reason)
	}
}
