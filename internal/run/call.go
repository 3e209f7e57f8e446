package run

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"simulate.example/simulate/internal/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/quicnet"
	"simulate.example/simulate/internal/wire"
	"simulate.example/simulate/world"
)

// Target is a server and how to be let in.
type Target struct {
	Address string
	Trust   quicnet.Trust
	Token   string
	// Adapter, if set, carries the bots to Address, which may then be a URL.
	Adapter *Adapter `json:"-"`
	// Probe, if set, is where the observer connects in place of Address.
	Probe string `json:"-"`
}

// reachTimeout bounds the first contact with a server.
const reachTimeout = 4 * time.Second

// caller opens one process's connections to a server.
type caller struct {
	target   Target
	dialer   *quicnet.Dialer
	schema   world.Schema
	timestep float64
	// session ties the bots to their observer.
	session string
}

// call is a connection that the server has welcomed.
type call struct {
	conn     *quicnet.Conn
	stream   *quicnet.Stream
	messages *wire.MessageReader
	welcome  wire.Welcome
}

func newCaller(g *game.Game, target Target) (*caller, error) {
	dialer, err := quicnet.NewDialer(target.Address, target.Trust)
	return &caller{target, dialer, g.Layout.Source, float64(g.Timestep), rand.Text()}, err
}

// dial connects, says hello, and waits for the welcome.
func (c *caller) dial(ctx context.Context, hello wire.Hello, impairment *quicnet.Impairment) (*call, error) {
	conn, err := c.dialer.Dial(ctx, impairment)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close("no welcome came in time") })()
	hello.Protocol, hello.Token, hello.Session = wire.Version, c.target.Token, c.session
	hello.SchemaHash, hello.Timestep = c.schema.Hash(), c.timestep
	made := &call{conn: conn}
	if made.stream, err = conn.OpenStream(ctx); err == nil {
		made.messages = wire.NewMessageReader(made.stream, wire.MaxServerMessage)
		err = wire.WriteMessage(made.stream, hello)
	}
	if err == nil {
		err = made.messages.Read(&made.welcome)
	}
	if refusal := made.welcome.Refused; err == nil && refusal != "" {
		if made.welcome.Schema != nil {
			refusal += ": " + schemaDifference(made.welcome.Schema, c.schema)
		}
		err = fmt.Errorf("the server refused: %s", figure.Clip(refusal, 500))
	}
	if err != nil {
		conn.Close("")
		return nil, fmt.Errorf("%s: %w", c.target.Address, err)
	}
	return made, nil
}

func (c *caller) dialObserver(ctx context.Context, hello wire.Hello) (*call, error) {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	hello.Role = wire.RoleObserver
	return c.dial(ctx, hello, nil)
}
