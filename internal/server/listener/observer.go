package listener

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/sys/usage"
)

const (
	// heartbeat is the time between telemetry messages.
	heartbeat = 200 * time.Millisecond
	// observerPatience is how long an observer may leave a message unread.
	observerPatience = 30 * time.Second
	maxGatherWait    = 30 * time.Minute
	maxStall         = time.Minute
)

// observers holds the telemetry that each observer has yet to be sent.
type observers struct {
	mutex   sync.Mutex
	pending map[*quic.Conn]*wire.Telemetry
	fault   *fault.Fault
	// running is the tick in progress, if ticking.
	running measure.Tick
	ticking bool
}

func (o *observers) each(visit func(*wire.Telemetry)) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, telemetry := range o.pending {
		visit(telemetry)
	}
}

func (o *observers) begin(tick measure.Tick) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.running, o.ticking = tick, true
}

func (o *observers) add(tick *measure.Tick) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.ticking = false
	for _, t := range o.pending {
		kept := *tick
		kept.Stages, kept.Systems, kept.Failures = slices.Clone(tick.Stages), slices.Clone(tick.Systems), slices.Clone(tick.Failures)
		kept.Sites, kept.Counters, kept.Gauges = slices.Clone(tick.Sites), slices.Clone(tick.Counters), slices.Clone(tick.Gauges)
		kept.Snapshots.Stale = slices.Clone(tick.Snapshots.Stale)
		kept.Scripts.Calls, kept.Scripts.Lines = slices.Clone(tick.Scripts.Calls), maps.Clone(tick.Scripts.Lines)
		t.Ticks = append(t.Ticks, kept)
	}
}

func (o *observers) countDrop(reason string) { o.each(func(t *wire.Telemetry) { t.Dropped[reason]++ }) }

// announce tells the observers of a fault, and waits briefly for them to leave.
func (o *observers) announce(ctx context.Context, fault *fault.Fault) {
	o.mutex.Lock()
	o.fault = fault
	conns := slices.Collect(maps.Keys(o.pending))
	o.mutex.Unlock()
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for _, conn := range conns {
		select {
		case <-conn.Done():
		case <-ctx.Done():
		}
	}
}

func (o *observers) join(conn *quic.Conn) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.pending == nil {
		o.pending = map[*quic.Conn]*wire.Telemetry{}
	}
	o.pending[conn] = &wire.Telemetry{Dropped: map[string]int64{}}
}

func (o *observers) leave(conn *quic.Conn) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	delete(o.pending, conn)
}

func (o *observers) take(conn *quic.Conn, now time.Duration) wire.Telemetry {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	pending := o.pending[conn]
	taken := wire.Telemetry{Now: now, Ticks: pending.Ticks, Dropped: maps.Clone(pending.Dropped), Fault: o.fault}
	pending.Ticks = nil
	if o.ticking && now > o.running.Start {
		taken.Running = new(o.running)
		taken.Running.Work = now - o.running.Start
	}
	return taken
}

// observe gives one observer the server's account, until either end goes.
func (s *Server) observe(ctx context.Context, c *client) {
	s.observers.join(c.conn)
	defer s.observers.leave(c.conn)
	defer s.seats.clear(c.hello.Session)
	if c.hello.Gather > 0 {
		defer s.seats.gather(c.hello.Gather, s.now()+min(c.hello.Wait, maxGatherWait))()
	}
	var steps *feed
	if c.hello.Journal {
		steps = s.startFeed(ctx)
		defer steps.stop()
	}
	description := wire.Description{
		World: s.game.Name, Build: s.game.Build, Params: s.game.Scenario.Params,
		Settings: new(wire.Settings(s.game.Scenario.Server)), Stalls: s.options.AllowStalls,
	}
	perform := func(ctx context.Context, command wire.Command) {
		s.tell(ctx, func() {
			s.core.Stall(min(max(0, command.Stall), maxStall))
			if command.Wake {
				s.core.Wake()
			}
			if command.Reload {
				s.core.Reload()
			}
		})
	}
	s.inform(ctx, c, description, perform, func(ctx context.Context, group *errgroup.Group) error {
		if steps != nil {
			stream, err := c.conn.AcceptStream(ctx)
			if err != nil {
				return err
			}
			group.Go(func() error { steps.send(stream); return nil })
		}
		return s.testify(ctx, c.conn)
	})
}

// inform welcomes an observer and reports to it. Its commands go to perform, if the
// description allows stalls, and its further streams are left to answer.
func (s *endpoint) inform(ctx context.Context, c *client, description wire.Description,
	perform func(context.Context, wire.Command), answer func(context.Context, *errgroup.Group) error,
) {
	if wire.WriteMessage(c.stream, wire.Welcome{Server: &description}) != nil {
		return
	}
	group, ctx := errgroup.WithContext(ctx)
	defer context.AfterFunc(ctx, func() { c.conn.Close("") })()
	group.Go(func() error { return s.report(ctx, c) })
	group.Go(func() error {
		return s.obey(c, func(command wire.Command) {
			if description.Stalls {
				perform(ctx, command)
			}
		})
	})
	group.Go(func() error { return answer(ctx, group) })
	s.dropFor(c.conn, group.Wait())
}

func (s *endpoint) report(ctx context.Context, c *client) error {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		used := usage.Of(s.hostPIDs()...)
		now := s.now()
		telemetry := s.observers.take(c.conn, now)
		telemetry.Usage = used
		if c.hello.Gather > 0 {
			telemetry.Gathered = s.seats.gathered(now)
		}
		if err := c.stream.SetWriteDeadline(time.Now().Add(observerPatience)); err != nil {
			return err
		}
		if err := wire.WriteMessage(c.stream, telemetry); err != nil {
			return err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *endpoint) obey(c *client, perform func(wire.Command)) error {
	for {
		if s.options.Patience > 0 {
			if err := c.stream.SetReadDeadline(time.Now().Add(s.options.Patience)); err != nil {
				return err
			}
		}
		var command wire.Command
		if err := c.messages.Read(&command); err != nil {
			return err
		}
		if command != (wire.Command{}) {
			perform(command)
		}
	}
}

// testify answers truth requests, each on a stream of its own, one at a time.
func (s *Server) testify(ctx context.Context, conn *quic.Conn) error {
	var answer []byte
	for {
		stream, err := conn.AcceptStream(ctx)
		if err != nil {
			return err
		}
		var request evidence.Request
		if err := wire.NewMessageReader(stream, wire.MaxClientMessage).Read(&request); err != nil {
			_ = stream.Close() // the observer gave up on this one
			continue
		}
		var truth *evidence.Truth
		if !s.ask(ctx, func() { truth = s.core.Truth(request) }) {
			return ctx.Err()
		}
		answer = wire.AppendTruth(answer[:0], truth)
		_, _ = stream.Write(answer) // likewise
		_ = stream.Close()
	}
}
