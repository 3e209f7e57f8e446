package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"simulate.example/simulate/internal/evidence"
	"simulate.example/simulate/internal/measure"
	"simulate.example/simulate/internal/wire"
)

const (
	// A server is lost after so many looks without telemetry. Looks are counted,
	// not time, so that a starved generator does not blame the server.
	lookEvery, silentLooks = 250 * time.Millisecond, 14
	// This process was frozen if so long passes between two looks.
	frozenFor = time.Second + lookEvery
)

// observer is the unimpaired connection that carries the server's own account.
type observer struct {
	live *liveRun
	*call
	// obeyed says that the server takes commands.
	obeyed bool
	heard  chan struct{}
	// gathered delivers the end of the wait for other shards, on the run's clock, once.
	gathered chan wire.Gathering
	released bool
	writing  sync.Mutex
	// finishJournal must be called before the connection is closed.
	finishJournal func()
	// looked is the time of follow's last look. Its last freeze ended at thawed.
	looked, freeze, thawed time.Duration

	mutex sync.Mutex
	// skew puts the server's clock on the run's, by the quickest message so far.
	skew time.Duration
	// latest is the time up to which the server has reported.
	latest     time.Duration
	begin, end time.Duration
	// first and last are the readings nearest to the window's two ends.
	first, last reading
	peakRSS     uint64
	// running is the tick that the server was last in the middle of. Once closed, no more ticks count.
	running *measure.Tick
	closed  bool
	// ticked is when the last whole tick ended, or 0 before any has.
	ticked time.Duration
}

type reading struct {
	at time.Duration
	measure.Usage
}

func (l *liveRun) observe(ctx context.Context, observing *caller) (*observer, error) {
	hello := wire.Hello{Journal: l.options.Journal != nil}
	if shard := l.options.Shard; shard.Count > 1 {
		hello.Gather, hello.Wait = l.game.Scenario.Bots, l.game.Scenario.Ramp+shard.Wait
	}
	c, err := observing.dialObserver(ctx, hello)
	if err != nil {
		return nil, err
	}
	if server := c.welcome.Server; server == nil || server.Settings == nil && server.QueryCap == 0 {
		l.recorder.ExpectNoQueries()
	}
	return &observer{
		live: l, call: c, obeyed: c.welcome.Server != nil && c.welcome.Server.Stalls,
		heard: make(chan struct{}, 1), gathered: make(chan wire.Gathering, 1), skew: never, begin: never, end: never,
		finishJournal: l.receiveJournal(ctx, c.conn),
	}, nil
}

// follow records telemetry until ctx ends, the world fails, or the server is lost.
func (o *observer) follow(ctx context.Context) error {
	failed := make(chan error, 1)
	go func() { failed <- o.read() }()
	looks := time.NewTicker(lookEvery)
	defer looks.Stop()
	for silent := 0; silent < silentLooks; {
		select {
		case err := <-failed:
			return o.blame(err)
		case <-ctx.Done():
			o.noticeFreeze()
			o.finishJournal()
			o.conn.Close("the run is over")
			<-failed //nolint:errcheck // we closed the connection
			return ctx.Err()
		case <-o.heard:
			silent = 0
		case <-looks.C:
			silent++
			o.noticeFreeze()
			o.command(wire.Command{})
		}
	}
	o.conn.Close("the server said nothing")
	<-failed //nolint:errcheck // we closed the connection
	return o.blame(&unreachableError{fmt.Errorf("the server was lost: it said nothing for %v", lookEvery*silentLooks)})
}

// noticeFreeze spoils the run if this process stood still during the window. The
// bots' own lag can miss that: it is a percentile, and is not sampled past the end.
func (o *observer) noticeFreeze() {
	from, to := o.looked, o.live.now()
	if o.looked = to; to-from < frozenFor {
		return
	}
	o.freeze, o.thawed = to-from, to
	o.mutex.Lock()
	measuring := to > o.begin && from < o.end
	o.mutex.Unlock()
	if measuring {
		o.live.starve("this process was suspended, or got no processor, for %v", o.freeze.Round(time.Second))
	}
}

// blame ends the run without a word against a server that was lost just after a
// freeze: it may have given up on us, or QUIC may have backed off.
func (o *observer) blame(err error) error {
	o.noticeFreeze()
	const patience = lookEvery * silentLooks
	if _, lost := errors.AsType[*unreachableError](err); !lost || o.freeze == 0 || o.live.now()-o.thawed > 2*patience {
		return err
	}
	o.live.starve("the connection to the server did not outlast the %v for which this process stood still", o.freeze.Round(time.Second))
	return errFinished
}

func (o *observer) read() error {
	for {
		var telemetry wire.Telemetry
		if err := o.messages.Read(&telemetry); err != nil {
			return &unreachableError{fmt.Errorf("the server was lost: %w", err)}
		}
		o.record(&telemetry)
		if telemetry.Fault != nil {
			return telemetry.Fault
		}
		select {
		case o.heard <- struct{}{}:
		default:
		}
	}
}

func (o *observer) record(t *wire.Telemetry) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.skew = min(o.skew, o.live.now()-t.Now)
	for i := 0; i < len(t.Ticks) && !o.closed; i++ {
		o.live.addTick(t.Ticks[i].Start+o.skew, &t.Ticks[i])
		o.ticked = t.Ticks[i].Start + t.Ticks[i].Work + o.skew
	}
	o.running = t.Running
	if o.live.target.Probe == "" { // a probe does not see the game's clients
		o.live.recorder.SetDroppedClients(t.Dropped)
	}
	o.latest = t.Now + o.skew
	if t.Gathered != nil && !o.released {
		o.released = true
		o.gathered <- wire.Gathering{At: t.Gathered.At + o.skew, Bots: t.Gathered.Bots}
	}
	if t.Usage == nil || o.last.at >= o.end {
		return
	}
	if o.last = (reading{o.latest, *t.Usage}); o.latest <= o.begin || o.first.RSS == 0 {
		o.first, o.peakRSS = o.last, 0
	}
	o.peakRSS = max(o.peakRSS, t.Usage.RSS)
}

func (o *observer) setWindow(begin, end time.Duration) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.begin, o.end = begin, end
}

// cost is what the server used over the window so far, or nil if it did not say.
func (o *observer) cost() *measure.Usage {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.last.at <= o.first.at || o.last.at <= o.begin {
		return nil
	}
	// The readings fall a little outside the window.
	share := float64(min(o.last.at, o.end)-o.begin) / float64(o.last.at-o.first.at)
	return &measure.Usage{CPU: time.Duration(float64(o.last.CPU-o.first.CPU) * share), RSS: o.peakRSS}
}

func (o *observer) command(command wire.Command) {
	o.writing.Lock()
	defer o.writing.Unlock()
	_ = wire.WriteMessage(o.stream, command) // a lost server is noticed by follow
}

const (
	truthTimeout = 2 * time.Second
	maxTruth     = 64 << 20
)

// truth asks the server what happened in some steps.
func (o *observer) truth(ctx context.Context, request evidence.Request) (*evidence.Truth, error) {
	ctx, cancel := context.WithTimeout(ctx, truthTimeout)
	defer cancel()
	stream, err := o.conn.OpenStream(ctx)
	if err != nil {
		return nil, err
	}
	defer stream.Close() //nolint:errcheck // the answer has been read or given up on
	deadline, _ := ctx.Deadline()
	if err := errors.Join(stream.SetDeadline(deadline), wire.WriteMessage(stream, request), stream.CloseWrite()); err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(io.LimitReader(stream, maxTruth))
	if err != nil {
		return nil, err
	}
	return wire.DecodeTruth(answer, o.live.game.Layout)
}
