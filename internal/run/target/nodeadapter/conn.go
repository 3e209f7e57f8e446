package nodeadapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/world"
)

// maxUnread is how many snapshots wait for Receive before the process is made to wait too.
const maxUnread = 256

// conn is one bot's connection, inside the process.
type conn struct {
	process *Process
	bot     int
	ctx     context.Context
	end     context.CancelCauseFunc
	joined  chan struct{}
	unread  chan *adapter.Snapshot
	// spare holds snapshots whose memory can be used again, and lent is the one that Receive last returned.
	spare chan *adapter.Snapshot
	lent  *adapter.Snapshot
}

// Dial is an [adapter.Dial].
func (p *Process) Dial(ctx context.Context, join adapter.Join) (adapter.Conn, error) {
	c := &conn{
		process: p, bot: join.Bot, joined: make(chan struct{}),
		unread: make(chan *adapter.Snapshot, maxUnread), spare: make(chan *adapter.Snapshot, 4),
	}
	c.ctx, c.end = context.WithCancelCause(p.ctx)
	p.mutex.Lock()
	p.conns[c.bot] = c
	p.mutex.Unlock()
	if err := p.orders.add("connect", c.bot, join.Server); err != nil {
		c.end(err)
	}
	select {
	case <-c.joined:
		return c, nil
	case <-c.ctx.Done():
	case <-ctx.Done():
		c.end(fmt.Errorf("%s: connect() did not return: it awaits something that never happens, or the server does not answer (%w)", p.game.Scenario.Adapter, ctx.Err()))
	}
	return nil, errors.Join(context.Cause(c.ctx), c.Close())
}

// Datagram reports whether the adapter's transport loses messages.
func (c *conn) Datagram() bool { return c.process.datagram }

// Lag is how long the process now takes to act on what it is sent.
func (c *conn) Lag() time.Duration { return c.process.Lag() }

func (c *conn) Send(inputs adapter.Inputs) (int, error) {
	for i, step := range inputs.Steps {
		c.process.orders.addInput(c.bot, inputs.First+int64(i), step.Values)
	}
	return 0, context.Cause(c.ctx)
}

func (c *conn) SendEvent(event world.Event) error {
	return cmp.Or(c.process.orders.add("event", c.bot, event.Name, event.Step, event.Data), context.Cause(c.ctx))
}

func (c *conn) Receive() (adapter.Snapshot, error) {
	if c.lent != nil {
		select {
		case c.spare <- c.lent:
		default:
		}
	}
	select {
	case c.lent = <-c.unread:
		return *c.lent, nil
	case <-c.ctx.Done():
		c.lent = nil
		return adapter.Snapshot{}, context.Cause(c.ctx)
	}
}

func (c *conn) Close() error {
	c.end(nil)
	c.process.mutex.Lock()
	delete(c.process.conns, c.bot)
	c.process.mutex.Unlock()
	return c.process.orders.add("close", c.bot)
}

// deliver reads a Snapshot message, and passes it to Receive.
func (c *conn) deliver(r *frame.Reader) error {
	var snapshot *adapter.Snapshot
	select {
	case snapshot = <-c.spare:
	default:
		snapshot = new(adapter.Snapshot)
	}
	if err := c.decode(r, snapshot); err != nil {
		return err
	}
	// Nothing receives before the bot has joined, so only the newest is kept.
	if !isClosed(c.joined) && len(c.unread) > 0 {
		<-c.unread
	}
	select {
	case c.unread <- snapshot:
	case <-c.ctx.Done():
	}
	return nil
}

func isClosed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// decode keeps the rows' maps and ids where it can, since rows come in much the same order every time.
func (c *conn) decode(r *frame.Reader, into *adapter.Snapshot) error {
	g := c.process.game
	if label := int64(r.F64()); g.Scenario.Server.Acknowledges() {
		into.Ack = label
	} else {
		into.Step = label
	}
	into.Bytes = r.U32()
	rows, count := into.Rows[:cap(into.Rows)], 0
	for ; r.Left() > 0; count++ {
		if count == len(rows) {
			rows = append(rows, adapter.Row{})
		}
		index := r.U32()
		if index >= len(g.Layout.Collections) {
			return frame.Malformed("the adapter's process sent a row of no collection")
		}
		row, collection := &rows[count], g.Layout.Collections[index]
		if row.Collection != collection.Name {
			row.Collection, row.Values = collection.Name, make(map[string]float64, len(collection.Fields))
		}
		row.Own = r.U32() != 0
		if id := r.Bytes(); row.ID != string(id) {
			row.ID = string(id)
		}
		for i := range collection.Fields {
			row.Values[collection.Fields[i].Name] = r.F64()
		}
	}
	into.Rows = rows[:count]
	return r.Err()
}
