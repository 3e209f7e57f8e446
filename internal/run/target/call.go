package target

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/world"
)

// reachTimeout bounds the first contact with a server.
const reachTimeout = 4 * time.Second

// caller opens one process's connections to a server.
type caller struct {
	remote   Remote
	dialer   *quic.Dialer
	schema   world.Schema
	timestep float64
	// session ties the bots to their observer.
	session string
	// reached says that the server has welcomed an observer, whose link is not impaired.
	reached atomic.Bool
}

// call is a connection that the server has welcomed.
type call struct {
	// conn is nil for a probe over TCP, which has only the one stream.
	conn     *quic.Conn
	stream   io.ReadWriter
	hangUp   func(reason string)
	messages *wire.MessageReader
	welcome  wire.Welcome
}

func newCaller(g *game.Game, remote Remote) (c *caller, err error) {
	c = &caller{remote: remote, schema: g.Layout.Source, timestep: float64(g.Timestep), session: rand.Text()}
	if !remote.probeOverTCP {
		c.dialer, err = quic.NewDialer(remote.Address, remote.Trust)
	}
	return c, err
}

func (c *caller) close() {
	if c.dialer != nil {
		_ = c.dialer.Close() // nothing more is wanted of it
	}
}

// open connects, and opens the stream that a hello goes on.
func (c *caller) open(ctx context.Context, impairment *quic.Impairment) (*call, error) {
	if c.remote.probeOverTCP {
		socket, err := new(net.Dialer).DialContext(ctx, "tcp", c.remote.Address)
		return &call{stream: socket, hangUp: func(string) { _ = socket.Close() }}, err // it may be closed already
	}
	conn, err := c.dialer.Dial(ctx, impairment)
	if err != nil {
		return nil, err
	}
	stream, err := conn.OpenStream(ctx)
	if err != nil {
		conn.Close("")
		return nil, fmt.Errorf("%s: %w", c.remote.Address, err)
	}
	return &call{conn: conn, stream: stream, hangUp: conn.Close}, nil
}

// dial connects, says hello, and waits for the welcome.
func (c *caller) dial(ctx context.Context, hello wire.Hello, impairment *quic.Impairment) (*call, error) {
	made, err := c.open(ctx, impairment)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { made.hangUp("no welcome came in time") })()
	hello.Protocol, hello.Token, hello.Session = wire.Version, c.remote.Token, c.session
	hello.SchemaHash, hello.Timestep = c.schema.Hash(), c.timestep
	made.messages = wire.NewMessageReader(made.stream, wire.MaxServerMessage)
	if err = wire.WriteMessage(made.stream, hello); err == nil {
		err = made.messages.Read(&made.welcome)
	}
	if refusal := made.welcome.Refused; err == nil && refusal != "" {
		if made.welcome.Schema != nil {
			refusal += ": " + schemaDifference(made.welcome.Schema, c.schema)
		}
		err = fmt.Errorf("the server refused: %s", figure.Clip(refusal, 500))
	}
	if err != nil {
		made.hangUp("")
		return nil, fmt.Errorf("%s: %w", c.remote.Address, err)
	}
	return made, nil
}

func (c *caller) dialObserver(ctx context.Context, hello wire.Hello) (*call, error) {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	hello.Role = wire.RoleObserver
	made, err := c.dial(ctx, hello, nil)
	if err == nil {
		c.reached.Store(true)
	}
	return made, err
}

// describeServer asks what a server's own scenario decided. It is nil if there is no answer.
func describeServer(ctx context.Context, g *game.Game, remote Remote) (*wire.Description, error) {
	c, err := newCaller(g, remote)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if made, unanswered := c.dialObserver(ctx, wire.Hello{}); unanswered == nil {
		made.hangUp("")
		return made.welcome.Server, nil
	}
	return nil, nil
}

// schemaDifference names the first thing in which two schemas differ.
func schemaDifference(server, client world.Schema) string {
	for i := range min(len(server), len(client)) {
		a, b := server[i], client[i]
		for _, part := range []struct {
			name           string
			server, client any
		}{
			{"name", a.Name, b.Name}, {"owned", a.Owned, b.Owned}, {"fields", a.Fields, b.Fields},
			{"body", a.Body, b.Body}, {"intents", a.Intents, b.Intents}, {"state", a.State, b.State},
		} {
			if theirs, ours := fmt.Sprint(part.server), fmt.Sprint(part.client); theirs != ours {
				return fmt.Sprintf("schema.%s.%s is %s on the server and %s here", b.Name, part.name, theirs, ours)
			}
		}
	}
	return fmt.Sprintf("the server has %d collections, and this scenario %d", len(server), len(client))
}
