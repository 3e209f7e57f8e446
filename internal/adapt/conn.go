// Package adapt makes a studio's adapter look like a connection to our own server,
// so that the bots cannot tell. It knows nothing of runs or reports.
package adapt

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/layout"
	"simulate.example/simulate/internal/link"
	"simulate.example/simulate/internal/measure"
	"simulate.example/simulate/world"
)

// maxQueued bounds the messages that wait in each direction.
const maxQueued = 4096

// Conn is one bot's connection through an adapter. Its paths delay messages, and
// must neither lose nor reorder them. One goroutine calls Send, Post, Drain and Amend.
type Conn struct {
	adapted    adapter.Conn
	translator *translator
	epoch      time.Time
	up, down   *link.Path
	heard      func()

	ctx context.Context
	end context.CancelCauseFunc

	outgoing chan delayed
	bytesUp  atomic.Int64

	mutex     sync.Mutex
	incoming  []arrival
	bytesDown int
}

type delayed struct {
	until time.Time
	write func() error
}

type arrival struct {
	at      time.Time
	payload []byte
	bytes   int
}

// Start takes over an adapter's connection until ctx ends. It calls heard for each snapshot.
func Start(ctx context.Context, adapted adapter.Conn, schema *layout.Schema, up, down *link.Path, heard func()) *Conn {
	c := &Conn{
		adapted: adapted, translator: newTranslator(schema), epoch: time.Now(), up: up, down: down, heard: heard,
		outgoing: make(chan delayed, maxQueued),
	}
	c.ctx, c.end = context.WithCancelCause(ctx)
	go func() { c.end(c.write()) }()
	go func() { c.end(c.read()) }()
	return c
}

// Wait returns why the connection ended, once it has and the adapter's is closed. Call it once.
func (c *Conn) Wait() error {
	<-c.Done()
	_ = c.adapted.Close() // the reason that matters is already known
	return c.Err()
}

// Done is closed when the connection has ended, and Err then says why.
func (c *Conn) Done() <-chan struct{} { return c.ctx.Done() }

// Err is context.Canceled if our side ended the connection.
func (c *Conn) Err() error { return context.Cause(c.ctx) }

// Close ends the connection. An adapter has no way to pass on the reason.
func (c *Conn) Close(string) { c.end(nil) }

// Send queues a bot's packet, and never blocks.
func (c *Conn) Send(payload []byte) {
	inputs, err := c.translator.inputs(payload)
	if err != nil {
		c.end(err)
		return
	}
	c.queue(func() error {
		bytes, err := c.adapted.Send(inputs)
		c.bytesUp.Add(int64(bytes))
		return err
	})
}

// Post queues an event behind the inputs, and never blocks.
func (c *Conn) Post(event world.Event) {
	sender, able := c.adapted.(interface{ SendEvent(world.Event) error })
	if !able {
		c.end(errors.New("the behavior sends events, but the adapter has no SendEvent method"))
		return
	}
	c.queue(func() error { return sender.SendEvent(event) })
}

func (c *Conn) queue(write func() error) {
	select {
	case c.outgoing <- delayed{c.cross(c.up), write}:
	default:
		c.end(errors.New("the bot sent faster than the server read"))
	}
}

// cross returns when a message that sets out now reaches the end of a path.
func (c *Conn) cross(path *link.Path) time.Time {
	arrives, _ := path.Send(time.Since(c.epoch))
	return c.epoch.Add(arrives)
}

func (c *Conn) write() error {
	for {
		select {
		case message := <-c.outgoing:
			time.Sleep(time.Until(message.until))
			if err := c.ctx.Err(); err != nil {
				return err
			}
			if err := message.write(); err != nil {
				return err
			}
		case <-c.Done():
			return nil
		}
	}
}

func (c *Conn) read() error {
	for c.ctx.Err() == nil {
		snapshot, err := c.adapted.Receive()
		if err != nil {
			return err
		}
		c.heard()
		arrived := arrival{at: c.cross(c.down), bytes: snapshot.Bytes}
		if arrived.payload, err = c.translator.snapshot(&snapshot); err != nil {
			return err
		}
		c.mutex.Lock()
		c.incoming = append(c.incoming, arrived)
		waiting := len(c.incoming)
		c.mutex.Unlock()
		if waiting > maxQueued {
			return errors.New("the server sent faster than the bot read")
		}
	}
	return nil
}

// Drain hands over the snapshots that have come to the end of their path.
func (c *Conn) Drain(receive func(payload []byte, arrived time.Time)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for now := time.Now(); len(c.incoming) > 0 && !c.incoming[0].at.After(now); c.incoming = c.incoming[1:] {
		first := &c.incoming[0]
		if c.bytesDown += first.bytes; first.payload != nil {
			receive(first.payload, first.at)
		}
	}
}

// Amend corrects what the bot measured of packets that never travelled: sizes
// become those of the adapter's messages, and loss is unknown.
func (c *Conn) Amend(turn *measure.Turn) {
	turn.BytesUp, turn.BytesDown, c.bytesDown = int(c.bytesUp.Swap(0)), c.bytesDown, 0
	turn.UpSent, turn.UpArrived, turn.DownSent, turn.DownArrived = 0, 0, 0, 0
}
