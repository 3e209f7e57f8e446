package target

import (
	"context"
	"errors"
	"slices"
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

// grain is the step in which messages arrive. Those of many bots then share a wake-up, and the mean delay is kept.
const grain = time.Millisecond

// adapterConn is one bot's connection through an adapter. It puts whole messages through the bot's link.
type adapterConn struct {
	adapted    adapter.Conn
	translator *translator
	epoch      time.Time
	traffic    *traffic

	ctx context.Context
	end context.CancelCauseFunc

	// due rings when the first of outgoing has crossed its path.
	due     *time.Timer
	bytesUp atomic.Int64

	mutex    sync.Mutex
	up, down messagePath
	// outgoing and incoming are in order of arrival.
	outgoing  []delayed
	incoming  []arrival
	bytesDown int
}

// messagePath is a [netem.Path] or a [netem.Reliable].
type messagePath interface {
	Send(now time.Duration) (arrives time.Duration, delivered bool)
	Blackout(from, until time.Duration)
}

// messagePaths are reliable, unless the connection says that it carries datagrams.
func (r *Run) messagePaths(bot int, adapted adapter.Conn) (up, down messagePath) {
	if transport, says := adapted.(interface{ Datagram() bool }); says && transport.Datagram() {
		return r.paths(bot)
	}
	network, seed := r.Game.Cohorts[r.Game.CohortOf(bot)].Network, r.Game.Scenario.Seed
	return netem.NewReliable(network, seed, bot, netem.Up), netem.NewReliable(network, seed, bot, netem.Down)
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

// startAdapterConn takes over an adapter's connection until ctx ends.
func startAdapterConn(ctx context.Context, run *Run, bot int, adapted adapter.Conn, shared *traffic) *adapterConn {
	c := &adapterConn{
		adapted: adapted, translator: newTranslator(run.Game), epoch: run.Epoch, traffic: shared,
		due: time.NewTimer(never),
	}
	c.up, c.down = run.messagePaths(bot, adapted)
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

func (c *adapterConn) Blackout(length time.Duration) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := time.Since(c.epoch)
	c.up.Blackout(now, now+length)
	c.down.Blackout(now, now+length)
}

func (c *adapterConn) Send(bot *bots.Bot, now time.Duration) {
	if input := bot.Input(now); input != nil {
		c.send(c.translator.inputs(input))
	}
}

func (c *adapterConn) send(inputs adapter.Inputs) {
	delivered := c.queue(func() error {
		bytes, err := c.adapted.Send(inputs)
		c.bytesUp.Add(int64(bytes))
		return err
	})
	if !delivered && c.translator.acknowledged {
		c.traffic.lostInputs.Add(int64(len(inputs.Steps)))
	}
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

func (c *adapterConn) queue(write func() error) (delivered bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	until, delivered := c.cross(c.up)
	if !delivered {
		return false
	}
	at := len(c.outgoing)
	for at > 0 && c.outgoing[at-1].until.After(until) {
		at--
	}
	if c.outgoing = slices.Insert(c.outgoing, at, delayed{until, write}); len(c.outgoing) > maxQueued {
		c.end(errors.New("the bot sent faster than the server read"))
	} else if at == 0 {
		c.due.Reset(time.Until(until))
	}
	return true
}

// cross returns when a message that sets out now reaches the end of a path. Hold the mutex.
func (c *adapterConn) cross(path messagePath) (at time.Time, delivered bool) {
	arrives, delivered := path.Send(time.Since(c.epoch))
	return c.epoch.Add(arrives.Round(grain)), delivered
}

func (c *adapterConn) write() error {
	defer c.due.Stop()
	for {
		select {
		case <-c.due.C:
		case <-c.ctx.Done():
			return nil
		}
		for write := c.nextDue(); write != nil && c.ctx.Err() == nil; write = c.nextDue() {
			if err := write(); err != nil {
				return err
			}
		}
	}
}

// nextDue takes a message that has crossed, or else sets the timer for the next that will.
func (c *adapterConn) nextDue() (write func() error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.outgoing) == 0 {
		return nil
	}
	if wait := time.Until(c.outgoing[0].until); wait > 0 {
		c.due.Reset(wait)
		return nil
	}
	write, c.outgoing = c.outgoing[0].write, c.outgoing[1:]
	return write
}

func (c *adapterConn) read() error {
	for c.ctx.Err() == nil {
		snapshot, err := c.adapted.Receive()
		if err != nil {
			return err
		}
		c.traffic.receive(&snapshot)
		c.mutex.Lock()
		at, delivered := c.cross(c.down)
		c.mutex.Unlock()
		if !delivered {
			continue
		}
		arrived := arrival{at: at, bytes: snapshot.Bytes}
		if arrived.snapshot, err = c.translator.snapshot(&snapshot); err != nil {
			return err
		}
		if c.await(arrived) > maxQueued {
			return errors.New("the server sent faster than the bot read")
		}
	}
	return nil
}

// await puts a snapshot on its way, and returns how many are. It replaces any that it
// will overtake, which a bot would ignore, and tells of the rows that had gone by them.
func (c *adapterConn) await(next arrival) int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for last := len(c.incoming) - 1; next.snapshot != nil && last >= 0 && c.incoming[last].at.After(next.at); last-- {
		overtaken := c.incoming[last]
		if next.bytes += overtaken.bytes; overtaken.snapshot != nil {
			next.snapshot.Gone = append(overtaken.snapshot.Gone, next.snapshot.Gone...)
		}
		c.incoming = c.incoming[:last]
	}
	c.incoming = append(c.incoming, next)
	return len(c.incoming)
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

// Amend gives the sizes of the adapter's messages. Loss is unknown. An adapter
// in another process is part of the generator, so its lag is the bots'.
func (c *adapterConn) Amend(turn *measure.Turn) {
	if process, apart := c.adapted.(interface{ Lag() time.Duration }); apart {
		turn.Lag = max(turn.Lag, process.Lag())
	}
	turn.BytesUp, turn.BytesDown, c.bytesDown = int(c.bytesUp.Swap(0)), c.bytesDown, 0
	turn.UpSent, turn.UpArrived, turn.DownSent, turn.DownArrived = 0, 0, 0, 0
}
