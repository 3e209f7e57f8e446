package listener

import (
	"bufio"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"time"

	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/net/wire"
)

const (
	// helloTimeout is how long a connection may stay without saying who it is.
	helloTimeout = 10 * time.Second
	maxStrangers = 1024
)

// client is a connection that has said hello.
type client struct {
	conn     *quic.Conn
	stream   *quic.Stream
	messages *wire.MessageReader
	hello    wire.Hello
}

func (s *Server) attend(ctx context.Context, c *client) {
	if c.hello.Role == wire.RoleObserver {
		s.observe(ctx, c)
	} else {
		s.play(ctx, c)
	}
}

// letIn returns nil for a connection that was dropped or refused.
func (s *endpoint) letIn(ctx context.Context, conn *quic.Conn) *client {
	defer s.strangers.Add(-1)
	if s.strangers.Add(1) > maxStrangers {
		s.drop(conn, "flooding")
		return nil
	}
	c, err := greet(ctx, conn)
	if err != nil {
		s.dropFor(conn, err)
		return nil
	}
	if welcome := s.admit(&c.hello); welcome.Refused != "" {
		c.refuse(ctx, welcome)
		return nil
	}
	return c
}

func greet(ctx context.Context, conn *quic.Conn) (*client, error) {
	ctx, cancel := context.WithTimeout(ctx, helloTimeout)
	defer cancel()
	stream, err := conn.AcceptStream(ctx)
	if err != nil {
		return nil, err
	}
	deadline, _ := ctx.Deadline()
	c := &client{conn: conn, stream: stream, messages: wire.NewMessageReader(stream, wire.MaxClientMessage)}
	return c, errors.Join(stream.SetReadDeadline(deadline), c.messages.Read(&c.hello), stream.SetReadDeadline(time.Time{}))
}

func (s *endpoint) admit(hello *wire.Hello) wire.Welcome {
	schema, timestep := s.schema, float64(s.timestep)
	switch {
	case hello.Protocol != wire.Version:
		return wire.Welcome{Refused: fmt.Sprintf("the server speaks protocol %d and the client %d", wire.Version, hello.Protocol)}
	case s.options.Token != "" && subtle.ConstantTimeCompare([]byte(hello.Token), []byte(s.options.Token)) != 1:
		return wire.Welcome{Refused: "wrong token; set SIMULATE_TOKEN to the server's"}
	case schema != nil && hello.SchemaHash != schema.Hash():
		return wire.Welcome{Refused: "the schemas differ", Schema: schema}
	case hello.Timestep != timestep:
		return wire.Welcome{Refused: fmt.Sprintf("the server's timestep is %v s and the client's %v s", timestep, hello.Timestep)}
	case hello.Role != wire.RoleBot && hello.Role != wire.RoleObserver || hello.Bot < 0:
		return wire.Welcome{Refused: "unknown role or bot number"}
	case hello.Role == wire.RoleBot && hello.Acknowledged != s.acknowledges:
		return wire.Welcome{Refused: "the server and the bot differ in server.inputs; use the same scenario and version of simulate on both"}
	}
	return wire.Welcome{}
}

// refuse says why, and gives the client a moment to read it before the connection closes.
func (c *client) refuse(ctx context.Context, welcome wire.Welcome) {
	if wire.WriteMessage(c.stream, welcome) != nil {
		return
	}
	select {
	case <-c.conn.Done():
	case <-ctx.Done():
	case <-time.After(2 * time.Second):
	}
}

// dropFor counts a client as dropped if the error is its own doing.
func (s *endpoint) dropFor(conn *quic.Conn, err error) {
	timeout, ok := errors.AsType[interface {
		error
		Timeout() bool
	}](err)
	switch {
	case errors.Is(err, wire.ErrMalformed):
		s.drop(conn, "malformed")
	case errors.Is(err, bufio.ErrTooLong):
		s.drop(conn, "oversized")
	case ok && timeout.Timeout():
		s.drop(conn, "stalled")
	}
}

func (s *endpoint) drop(conn *quic.Conn, reason string) {
	s.observers.countDrop(reason)
	conn.Close("dropped: " + reason)
}
