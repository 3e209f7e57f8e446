package target

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/netem"
	"simulate.example/simulate/world"
)

// maxQueued bounds the messages that wait in each direction.
const maxQueued = 4096

// adapterConn is one bot's connection through an adapter. Its paths delay messages, and
// must neither lose nor reorder them.
type adapterConn struct {
	adapted    adapter.Conn
	translator *translator
	epoch      time.Time
	up, down   *netem.Path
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
	at time.Time
	// snapshot is nil if a newer had overtaken it.
	snapshot *bots.Snapshot
	bytes    int
}

// startAdapterConn takes over an adapter's connection until ctx ends. It calls heard for each snapshot.
func startAdapterConn(ctx context.Context, run *Run, bot int, adapted adapter.Conn, heard func()) *adapterConn {
	c := &adapterConn{
		adapted: adapted, translator: newTranslator(run.Game), epoch: run.Epoch, heard: heard,
		outgoing: make(chan delayed, maxQueued),
	}
	c.up, c.down = run.paths(bot)
	c.ctx, c.end = context.WithCancelCause(ctx)
	go func() { c.end(c.write()) }()
	go func() { c.end(c.read()) }()
	return c
}

// wait returns why the connection ended, once it has and the adapter's is closed. Call it once.
func (c *adapterConn) wait() error {
	<-c.ctx.Done()
	_ = c.adapted.Close() // the reason that matters is already known
	return c.Err()
}

// Err is context.Canceled if our side ended the connection.
func (c *adapterConn) Err() error { return context.Cause(c.ctx) }

// Close ends the connection. An adapter has no way to pass on the reason.
func (c *adapterConn) Close(string) { c.end(nil) }

// Blackout is never called, since a scenario that has one is refused.
func (c *adapterConn) Blackout(time.Duration) {}

func (c *adapterConn) Send(bot *bots.Bot, now time.Duration) {
	if input := bot.Input(now); input != nil {
		c.send(c.translator.inputs(input))
	}
}

func (c *adapterConn) send(inputs adapter.Inputs) {
	c.queue(func() error {
		bytes, err := c.adapted.Send(inputs)
		c.bytesUp.Add(int64(bytes))
		return err
	})
}

// Post queues an event behind the inputs, and never blocks.
func (c *adapterConn) Post(event world.Event) error {
	sender, able := c.adapted.(interface{ SendEvent(world.Event) error })
	if !able {
		c.end(errors.New("the behavior sends events, but the adapter has no SendEvent method"))
		return c.Err()
	}
	c.queue(func() error { return sender.SendEvent(event) })
	return nil
}

func (c *adapterConn) queue(write func() error) {
	select {
	case c.outgoing <- delayed{c.cross(c.up), write}:
	default:
		c.end(errors.New("the bot sent faster than the server read"))
	}
}

// cross returns when a message that sets out now reaches the end of a path.
func (c *adapterConn) cross(path *netem.Path) time.Time {
	arrives, _ := path.Send(time.Since(c.epoch))
	return c.epoch.Add(arrives)
}

func (c *adapterConn) write() error {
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
		case <-c.ctx.Done():
			return nil
		}
	}
}

func (c *adapterConn) read() error {
	for c.ctx.Err() == nil {
		snapshot, err := c.adapted.Receive()
		if err != nil {
			return err
		}
		c.heard()
		arrived := arrival{at: c.cross(c.down), bytes: snapshot.Bytes}
		if arrived.snapshot, err = c.translator.snapshot(&snapshot); err != nil {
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

// Deliver hands over the snapshots that have come to the end of their path.
func (c *adapterConn) Deliver(bot *bots.Bot) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for now := time.Now(); len(c.incoming) > 0 && !c.incoming[0].at.After(now); c.incoming = c.incoming[1:] {
		first := &c.incoming[0]
		if first.snapshot != nil && !bot.Accept(first.snapshot, first.at.Sub(c.epoch)) {
			break
		}
		c.bytesDown += first.bytes
	}
	return nil
}

// Amend gives the sizes of the adapter's messages. Loss is unknown.
func (c *adapterConn) Amend(turn *measure.Turn) {
	turn.BytesUp, turn.BytesDown, c.bytesDown = int(c.bytesUp.Swap(0)), c.bytesDown, 0
	turn.UpSent, turn.UpArrived, turn.DownSent, turn.DownArrived = 0, 0, 0, 0
}
