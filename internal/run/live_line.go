package run

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"simulate.example/simulate/internal/adapt"
	"simulate.example/simulate/internal/link"
	"simulate.example/simulate/internal/measure"
	"simulate.example/simulate/internal/quicnet"
	"simulate.example/simulate/internal/wire"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

const (
	// joinTimeout bounds one bot's handshake, which a lossy link can draw out.
	joinTimeout = 20 * time.Second
	// maxQueuedEvents bounds the events that wait for one bot's stream.
	maxQueuedEvents = 1024
)

// carrier takes a bot's packets to the server and back.
type carrier interface {
	Send(payload []byte)
	Drain(receive func(payload []byte, arrived time.Time))
	Done() <-chan struct{}
	Err() error
	Close(reason string)
}

// liveLine is one bot's connection: over QUIC, with a stream for events, or else adapted.
type liveLine struct {
	run        *liveRun
	player     player
	impairment *quicnet.Impairment
	conn       carrier
	stream     *quicnet.Stream
	adapted    *adapt.Conn
	events     chan world.Event
	leaving    atomic.Bool
	// unsent is how many of the inputs that its send queue dropped are in some turn.
	unsent int
}

func newLiveLine(l *liveRun, bot int) *liveLine {
	line := &liveLine{run: l}
	line.player = player{number: bot, line: line}
	scenario, network := l.game.Scenario, l.game.Cohorts[l.game.CohortOf(bot)].Network
	if network != (scenarios.Network{}) || slices.ContainsFunc(scenario.Events, func(e scenarios.Event) bool { return e.Blackout > 0 }) {
		line.impairment = quicnet.NewImpairment(link.New(network, scenario.Seed, bot, link.Up), link.New(network, scenario.Seed, bot, link.Down))
	}
	return line
}

func (l *liveLine) connect(ctx context.Context) (err error) {
	select {
	case l.run.handshakes <- struct{}{}:
		defer func() { <-l.run.handshakes }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	if l.run.adapted != nil {
		l.adapted, err = l.run.adapted.dial(ctx, l.player.number)
		l.conn = l.adapted
		return err
	}
	made, err := l.run.dial(ctx, wire.Hello{Role: wire.RoleBot, Bot: l.player.number}, l.impairment)
	if err == nil {
		l.conn, l.stream = made.conn, made.stream
	}
	return err
}

// darken applies what is left of a blackout.
func (l *liveLine) darken(b blackout) {
	if left := b.until - l.run.now(); left > 0 && b.affects(l.player.number) {
		l.impairment.Blackout(left)
	}
}

func (l *liveLine) drain(_ time.Duration, receive func(payload []byte, arrived time.Duration)) {
	l.conn.Drain(func(payload []byte, arrived time.Time) { receive(payload, arrived.Sub(l.run.start)) })
}

func (l *liveLine) send(payload []byte, _ time.Duration) { l.conn.Send(payload) }

// amend adds to a turn what only the connection knows.
func (l *liveLine) amend(turn *measure.Turn) {
	switch conn := l.conn.(type) {
	case *adapt.Conn:
		conn.Amend(turn)
	case *quicnet.Conn:
		total := conn.Superseded()
		turn.Unsent, l.unsent = total-l.unsent, total
	}
}

// post hands the event to a goroutine, because writing to a stream can block.
func (l *liveLine) post(event world.Event, _ time.Duration) {
	if l.adapted != nil {
		l.adapted.Post(event)
		return
	}
	if l.events == nil {
		l.events = make(chan world.Event, maxQueuedEvents)
		go l.writeEvents()
	}
	select {
	case l.events <- event:
	default:
		l.player.broken = errors.New("it sent events faster than the server took them")
	}
}

func (l *liveLine) writeEvents() {
	for {
		select {
		case event := <-l.events:
			if wire.WriteMessage(l.stream, event) != nil {
				return
			}
		case <-l.conn.Done():
			return
		}
	}
}
