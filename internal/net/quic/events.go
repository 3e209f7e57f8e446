package quic

import (
	"context"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/qlog"
	"github.com/quic-go/quic-go/qlogwriter"
)

// events follows a connection's qlog events, which are quic-go's only account of
// when a datagram arrived or left, and of which connection IDs are in use. They
// come one at a time on the connection's own goroutine. Nothing is logged.
type events struct{ conn *Conn }

type connKey struct{}

func withConn(ctx context.Context, c *Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

func connOf(ctx context.Context) *Conn { return ctx.Value(connKey{}).(*Conn) }

func traceFromContext(ctx context.Context, _ bool, _ quic.ConnectionID) qlogwriter.Trace {
	return events{connOf(ctx)}
}

func (e events) AddProducer() qlogwriter.Recorder { return e }

func (events) SupportsSchemas(string) bool { return false }

func (e events) Close() error {
	if e.conn.hold != nil {
		e.conn.hold.forget()
	}
	return nil
}

func (e events) RecordEvent(event qlogwriter.Event) {
	switch event := event.(type) {
	case qlog.PacketReceived:
		datagrams := e.received(event.Frames)
		if e.conn.hold != nil && event.Header.PacketType == qlog.PacketType1RTT {
			e.conn.hold.read(datagrams, &e.conn.outbox)
		}
	case qlog.PacketSent:
		e.announced(event.Header.SrcConnectionID)
		e.sent(event.Frames)
	case qlog.DatagramDropped:
		if event.Direction == qlog.DirectionReceiving {
			e.conn.inbox.refuse()
		} else {
			e.conn.outbox.packed()
		}
	}
}

func (e events) received(frames []qlog.Frame) (datagrams int) {
	for _, frame := range frames {
		if _, ok := frame.Frame.(*qlog.DatagramFrame); ok {
			datagrams++
		}
	}
	if datagrams > 0 {
		e.conn.inbox.arrive(datagrams)
		e.conn.outbox.carrier.owed.Store(true)
	}
	return datagrams
}

func (e events) sent(frames []qlog.Frame) {
	for _, frame := range frames {
		switch frame := frame.Frame.(type) {
		case *qlog.DatagramFrame:
			e.conn.outbox.packed()
		case *qlog.AckFrame:
			e.conn.outbox.carrier.owed.Store(false)
			if e.conn.hold != nil {
				e.conn.hold.unacknowledged = 0
			}
		case *qlog.NewConnectionIDFrame:
			e.announced(frame.ConnectionID)
		}
	}
}

// announced notes an ID that the peer may now put on packets for this connection.
func (e events) announced(id quic.ConnectionID) {
	switch {
	case id.Len() == 0:
	case e.conn.route != nil:
		e.conn.route.claim(id.Bytes())
	case e.conn.hold != nil:
		e.conn.hold.claim(id)
	}
}
