package quic

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/quic-go/quic-go"
)

// Dialer opens connections to one server, over a few sockets that they share.
// It is safe for concurrent use.
type Dialer struct {
	name   string
	server *net.UDPAddr
	tls    *tls.Config
	dialed farewell

	mutex   sync.Mutex
	sockets []*socket
	closed  bool
	buffer  int
}

// NewDialer checks the server's host:port and the trust in it. It sends nothing.
func NewDialer(addr string, trust Trust) (*Dialer, error) {
	host, _, err := net.SplitHostPort(addr)
	if err != nil || host == "" {
		return nil, fmt.Errorf("the server's address %q must be host:port, such as 127.0.0.1:4433", addr)
	}
	config, err := trust.config(host)
	if err != nil {
		return nil, err
	}
	server, err := net.ResolveUDPAddr("udp", addr)
	if err != nil {
		return nil, fmt.Errorf("cannot find the server %s: %w", addr, err)
	}
	return &Dialer{name: addr, server: server, tls: config}, nil
}

// Dial opens a connection whose packets, the handshake's too, pass through the
// impairment. With nil, they pass untouched. ctx bounds only the handshake.
func (d *Dialer) Dial(ctx context.Context, impairment *Impairment) (*Conn, error) {
	route, err := d.newRoute(impairment)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", d.name, err)
	}
	c := &Conn{route: route}
	connection, err := route.socket.transport.Dial(withConn(route.dialing(ctx), c), route, d.tls, newConfig(clientWindow))
	route.dialed()
	if err != nil {
		route.release()
		return nil, fmt.Errorf("cannot connect to %s: %w", d.name, handshakeFailure(err))
	}
	context.AfterFunc(connection.Context(), route.release)
	c.outbox.carrier.start(connection)
	c.start(connection)
	d.dialed.add(c)
	return c, nil
}

// newRoute finds a socket with room for another connection, or opens one.
func (d *Dialer) newRoute(impairment *Impairment) (*route, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.closed {
		return nil, net.ErrClosed
	}
	for _, s := range d.sockets {
		if s.hasRoom() {
			return s.newRoute(impairment), nil
		}
	}
	s, err := openSocket(d.server)
	if err != nil {
		return nil, err
	}
	d.sockets, d.buffer = append(d.sockets, s), receiveBuffer(s.udp)
	return s.newRoute(impairment), nil
}

// ReceiveBuffer is the size in bytes that the system gave the newest socket's
// buffer, or 0 if it does not say or nothing was dialed.
func (d *Dialer) ReceiveBuffer() int {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.buffer
}

// Close closes the dialer and all of its connections.
func (d *Dialer) Close() error {
	d.mutex.Lock()
	sockets := d.sockets
	d.sockets, d.closed = nil, true
	d.mutex.Unlock()
	d.dialed.closeAll("the client left")
	var err error
	for _, s := range sockets {
		err = errors.Join(err, s.transport.Close(), s.Close())
	}
	return err
}

// ErrNoAnswer is a handshake that met only silence.
var ErrNoAnswer = fmt.Errorf("no answer in %.0f s; check that the server is running and that UDP reaches its port", handshakeTimeout.Seconds())

func handshakeFailure(err error) error {
	if reason := distrust(err); reason != nil {
		return reason
	}
	_, silent := errors.AsType[*quic.IdleTimeoutError](err)
	_, slow := errors.AsType[*quic.HandshakeTimeoutError](err)
	if silent || slow {
		return ErrNoAnswer
	}
	return plainly(err)
}
