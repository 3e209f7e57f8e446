package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/netem"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// maxQueuedEvents bounds the events that wait for one bot's stream.
const maxQueuedEvents = 1024

// quicConn is a bot's connection in our own protocol: datagrams, and a stream for events.
type quicConn struct {
	*call
	run        *Run
	impairment *quic.Impairment
	events     chan world.Event
	// unsent is how many of the inputs that its send queue dropped are in some turn.
	unsent int
	// overflowed is how many of the datagrams that its receive queue dropped are in some turn.
	overflowed int
}

// paths returns the two directions of a bot's modelled link.
func (r *Run) paths(bot int) (up, down *netem.Path) {
	network, seed := r.Game.Cohorts[r.Game.CohortOf(bot)].Network, r.Game.Scenario.Seed
	return netem.New(network, seed, bot, netem.Up), netem.New(network, seed, bot, netem.Down)
}

func (c *caller) joiner(run *Run) func(context.Context, int) (Conn, error) {
	run.Recorder.Amend(func(rep *report.Report) { rep.Machine.UDPBufferBytes = c.dialer.ReceiveBuffer() })
	blackouts := slices.ContainsFunc(run.Game.Scenario.Events, func(e scenarios.Event) bool { return e.Blackout > 0 })
	return func(ctx context.Context, bot int) (_ Conn, err error) {
		conn := &quicConn{run: run}
		if blackouts || run.Game.Cohorts[run.Game.CohortOf(bot)].Network != (scenarios.Network{}) {
			conn.impairment = quic.NewImpairment(run.paths(bot))
		}
		hello := wire.Hello{Role: wire.RoleBot, Parts: true, Bot: bot, Acknowledged: run.Game.Scenario.Server.Acknowledges()}
		conn.call, err = c.dial(ctx, hello, conn.impairment)
		if err != nil && (errors.Is(err, quic.ErrNoAnswer) || errors.Is(ctx.Err(), context.DeadlineExceeded)) {
			err = c.blameSilence(err, run.Game.Cohorts[run.Game.CohortOf(bot)].Network)
		}
		return conn, err
	}
}

// hopelessLoss is about where a handshake can lose every one of its tries.
const hopelessLoss = 0.2

// blameSilence says why a bot's handshake had no answer, where more is known than that.
func (c *caller) blameSilence(err error, link scenarios.Network) error {
	switch {
	case link.Loss >= hopelessLoss:
		return fmt.Errorf("the handshake did not get through a link that loses %s of its packets; lower network.loss, or cut a link after joining with a blackout event", figure.Percent(link.Loss))
	case c.reached.Load():
		return errors.New("the server was reached at the start, but did not answer a handshake in time; it or this machine may be overloaded, so lengthen ramp or use fewer bots")
	}
	return err
}

func (c *quicConn) Deliver(bot *bots.Bot) (err error) {
	c.conn.Drain(func(payload []byte, arrived time.Time) {
		err = cmp.Or(err, bot.Receive(payload, arrived.Sub(c.run.Epoch)))
	})
	return err
}

func (c *quicConn) Send(bot *bots.Bot, now time.Duration) {
	if payload := bot.Packet(now); payload != nil {
		c.conn.Send(payload)
	}
}

// Post hands the event to a goroutine, because writing to a stream can block.
func (c *quicConn) Post(event world.Event) error {
	if c.events == nil {
		c.events = make(chan world.Event, maxQueuedEvents)
		go c.writeEvents()
	}
	select {
	case c.events <- event:
		return nil
	default:
		return errors.New("it sent events faster than the server took them")
	}
}

func (c *quicConn) writeEvents() {
	for {
		select {
		case event := <-c.events:
			if wire.WriteMessage(c.stream, event) != nil {
				return
			}
		case <-c.conn.Done():
			return
		}
	}
}

func (c *quicConn) Amend(turn *measure.Turn) {
	total := c.conn.Superseded()
	turn.Unsent, c.unsent = total-c.unsent, total
	// A short pause fills that queue with large snapshots. They did arrive, so the link has not lost them.
	total = c.conn.Overflowed()
	turn.DownArrived, c.overflowed = turn.DownArrived+total-c.overflowed, total
}

func (c *quicConn) Blackout(length time.Duration) { c.impairment.Blackout(length) }
func (c *quicConn) Close(reason string)           { c.conn.Close(reason) }

func (c *quicConn) Err() error {
	select {
	case <-c.conn.Done():
		return c.conn.Err()
	default:
		return nil
	}
}
