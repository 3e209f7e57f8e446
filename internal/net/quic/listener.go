package quic

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/quic-go/quic-go"
)

// Listener accepts connections on one UDP socket.
type Listener struct {
	udp       *net.UDPConn
	transport *quic.Transport
	quic      *quic.Listener
	accepted  farewell
	// holds is nil where the socket does not tell of each packet.
	holds *ackHolds
}

// Listen starts a server at host:port. Port 0 picks a free one.
func Listen(addr string, id Identity) (*Listener, error) {
	if len(id.certificate.Certificate) == 0 {
		return nil, errors.New("listening needs an identity")
	}
	socket, err := net.ListenPacket("udp", addr)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", addr, err)
	}
	silenceBufferWarning()
	l := &Listener{udp: socket.(*net.UDPConn)}
	socket, l.holds = newServerSocket(l.udp)
	l.transport = &quic.Transport{
		Conn: socket, ConnectionIDLength: serverIDLength,
		ConnContext: func(ctx context.Context, _ *quic.ClientInfo) (context.Context, error) {
			c := &Conn{}
			if l.holds != nil {
				c.hold = l.holds.newHold()
			}
			return withConn(ctx, c), nil
		},
	}
	l.quic, err = l.transport.Listen(&tls.Config{
		Certificates:           []tls.Certificate{id.certificate},
		NextProtos:             []string{Protocol},
		MinVersion:             tls.VersionTLS13,
		SessionTicketsDisabled: true,
	}, newConfig(serverWindow))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot listen on %s: %w", addr, err), l.transport.Close(), l.transport.Conn.Close())
	}
	return l, nil
}

// Accept waits for a connection. Call it again promptly: beyond 32 that wait to
// be accepted, new ones are refused. After Close, the error is net.ErrClosed.
func (l *Listener) Accept(ctx context.Context) (*Conn, error) {
	connection, err := l.quic.Accept(ctx)
	if err != nil {
		return nil, err
	}
	c := connOf(connection.Context())
	c.start(connection)
	go discardFiller(connection)
	l.accepted.add(c)
	return c, nil
}

// Addr is the address that the listener is bound to.
func (l *Listener) Addr() net.Addr { return l.udp.LocalAddr() }

// Close closes the listener and all of its connections.
func (l *Listener) Close() error {
	err := l.quic.Close()
	l.accepted.closeAll("the server stopped")
	return errors.Join(err, l.transport.Close(), l.transport.Conn.Close())
}
