// Package nodeadapter makes an [adapter.Dial] of a scenario's TypeScript adapter or Colyseus
// room. One Node process holds every bot's connection. It knows nothing of networks or judging.
package nodeadapter

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/extern"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/internal/sys/subprocess"
	"simulate.example/simulate/scenarios"
)

// The messages of node/adapter_pipe.ts.
const (
	kindReady frame.Kind = iota + 224
	kindRefused
	kindJoined
	kindSnapshot
	kindClosed
	kindPong
	kindLost
	kindNote
)

const (
	// The process sends a frame at least four times a second. Its own watchdog names the
	// line of a loop that never ends, so silentLooks is for a hang that it cannot interrupt.
	lookEvery, silentLooks = time.Second, 20
	loadPatience           = time.Minute
	maxReason              = 1000
)

// For returns a scenario's adapter, or the mistakes that keep its module from being bundled.
func For(scenario *scenarios.Scenario) (*target.Adapter, error) {
	if _, err := extern.BundleAdapter(scenario); err != nil {
		return nil, err
	}
	return &target.Adapter{Name: scenario.Adapter.String(), Start: start}, nil
}

// Process is a running adapter.
type Process struct {
	game   *game.Game
	child  *subprocess.Process
	orders *orders
	// ctx ends, with the reason, when the process can no longer be used.
	ctx     context.Context
	end     context.CancelCauseFunc
	running sync.WaitGroup
	heard   atomic.Bool
	// ready is closed when the adapter has loaded, and datagram is known.
	ready    chan struct{}
	datagram bool

	mutex sync.Mutex
	conns map[int]*conn
	notes []string
}

// start loads the adapter of a game's scenario. Its error is a mistake in the
// user's input, or a [*fault.Fault]. The caller closes the process.
func start(ctx context.Context, g *game.Game) (target.AdapterProcess, error) {
	child, err := extern.StartAdapter(ctx, g)
	if err != nil {
		return nil, err
	}
	p := &Process{game: g, child: child, orders: newOrders(), ready: make(chan struct{}), conns: map[int]*conn{}}
	p.ctx, p.end = context.WithCancelCause(context.Background())
	p.running.Go(func() { p.orders.write(p.ctx, child) })
	p.running.Go(func() { p.end(p.read()) })
	p.running.Go(p.watchSilence)
	select {
	case <-p.ready:
		return p, nil
	case <-p.ctx.Done():
		err = context.Cause(p.ctx)
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(loadPatience):
		err = &fault.Fault{Kind: fault.Hang, Message: fmt.Sprintf("the adapter had not loaded after %v: a top-level await does not finish", loadPatience)}
	}
	p.Close()
	return nil, err
}

// PID is the id of the Node process.
func (p *Process) PID() int { return p.child.PID() }

// Err says why the process has failed, and is nil until it has.
func (p *Process) Err() error { return context.Cause(p.ctx) }

// Lag is how long the process now takes to act on what it is sent.
func (p *Process) Lag() time.Duration { return p.orders.lag() }

// AwaitAnswer returns once the process has answered its last ping, it has failed, or ctx ends.
func (p *Process) AwaitAnswer(ctx context.Context) {
	for p.orders.awaitsAnswer() {
		select {
		case <-time.After(pingEvery):
		case <-p.ctx.Done():
			return
		case <-ctx.Done():
			return
		}
	}
}

// Notes are what the adapter has noticed about the server so far.
func (p *Process) Notes() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.notes)
}

// Watch returns when the process fails or ctx ends.
func (p *Process) Watch(ctx context.Context) error {
	select {
	case <-p.ctx.Done():
		return p.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close hangs up every connection, and returns once the process has gone.
func (p *Process) Close() {
	if p.end(nil); !errors.Is(p.Err(), context.Canceled) {
		p.child.Kill()
	}
	p.child.Close()
	p.running.Wait()
}

// watchSilence counts looks, not time, so that a suspended machine is not mistaken for a hang.
func (p *Process) watchSilence() {
	looks := time.NewTicker(lookEvery)
	defer looks.Stop()
	for silent := 0; silent < silentLooks; silent++ {
		select {
		case <-looks.C:
		case <-p.ctx.Done():
			return
		}
		if p.heard.Swap(false) {
			silent = -1
		}
	}
	p.end(&fault.Fault{Kind: fault.Hang, Message: fmt.Sprintf("the adapter's process did not answer for %v", lookEvery*silentLooks)})
}

func (p *Process) read() error {
	replies := bufio.NewReaderSize(p.child, 64<<10)
	var messages []byte
	for {
		var err error
		if messages, err = frame.Receive(replies, messages); err != nil {
			return p.explainEnd()
		}
		p.heard.Store(true)
		if err := p.readFrame(frame.NewReader(messages)); err != nil {
			return err
		}
	}
}

func (p *Process) explainEnd() error {
	if p.ctx.Err() != nil {
		return nil
	}
	how, lastWords := p.child.Ending()
	if lastWords != "" {
		how += "; it last printed:\n" + lastWords
	}
	return &fault.Fault{Kind: fault.Crash, Message: "the adapter's process " + how}
}

func (p *Process) readFrame(r frame.Reader) (err error) {
	reason := func() error { return errors.New(figure.Clip(string(r.Bytes()), maxReason)) }
	for kind, ok := r.Next(); ok && err == nil; kind, ok = r.Next() {
		switch kind {
		case kindSnapshot:
			if c := p.conn(r.U32()); c != nil {
				err = c.deliver(&r)
			}
		case kindPong:
			p.orders.answered()
		case kindJoined:
			if c := p.conn(r.U32()); c != nil && !isClosed(c.joined) {
				close(c.joined)
			}
		case kindClosed:
			if c := p.conn(r.U32()); c != nil {
				c.end(reason())
			}
		case kindReady:
			if !isClosed(p.ready) {
				p.datagram = r.U32() != 0
				close(p.ready)
			}
		case kindRefused:
			err = reason()
		case kindLost:
			err = target.Unreachable(fmt.Errorf("a connection to the server failed: %w", reason()))
		case kindNote:
			p.mutex.Lock()
			p.notes = append(p.notes, reason().Error())
			p.mutex.Unlock()
		case frame.Fault:
			err = extern.ReadFault(&r)
		}
	}
	return cmp.Or(err, r.Err())
}

func (p *Process) conn(bot int) *conn {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.conns[bot]
}
