package target

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/sys/usage"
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
	run *Run
	*call
	// ourLoop is false for a probe, which sees neither the game's clients nor what runs between ticks.
	ourLoop  bool
	heard    chan struct{}
	gathered chan Gathering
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
	// units checks a probe over TCP, which may be a team's own.
	units probeUnits
}

type reading struct {
	at time.Duration
	usage.Usage
}

func observe(ctx context.Context, run *Run, through *caller) (*observer, error) {
	c, err := through.dialObserver(ctx, wire.Hello{Journal: run.Journal != nil, Gather: run.Gather, Wait: run.Wait})
	if err != nil {
		return nil, Unreachable(err)
	}
	if server := c.welcome.Server; server == nil || server.Settings == nil && server.QueryCap == 0 {
		run.Recorder.ExpectNoQueries()
	}
	return &observer{
		run: run, call: c, heard: make(chan struct{}, 1), gathered: make(chan Gathering, 1), skew: never, begin: never, end: never,
		finishJournal: receiveJournal(ctx, c.conn, run.Journal),
	}, nil
}

func (o *observer) close() {
	o.finishJournal()
	o.hangUp("the run is over")
}

func (o *observer) Gathered() <-chan Gathering { return o.gathered }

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
			o.close()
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
	o.hangUp("the server said nothing")
	<-failed //nolint:errcheck // we closed the connection
	return o.blame(Unreachable(fmt.Errorf("the server was lost: it said nothing for %v", lookEvery*silentLooks)))
}

// noticeFreeze spoils the run if this process stood still during the window. The
// bots' own lag can miss that: it is a percentile, and is not sampled past the end.
func (o *observer) noticeFreeze() {
	from, to := o.looked, o.run.Now()
	if o.looked = to; to-from < frozenFor {
		return
	}
	o.freeze, o.thawed = to-from, to
	o.mutex.Lock()
	measuring := to > o.begin && from < o.end
	o.mutex.Unlock()
	if measuring {
		o.run.Recorder.Starve("this process was suspended, or got no processor, for %v", o.freeze.Round(time.Second))
	}
}

// ErrCutShort ends a run whose recorder has been told why.
var ErrCutShort = errors.New("the run cannot go on")

// blame ends the run without a word against a server that was lost just after a
// freeze: it may have given up on us, or QUIC may have backed off.
func (o *observer) blame(err error) error {
	o.noticeFreeze()
	const patience = lookEvery * silentLooks
	if _, lost := errors.AsType[*UnreachableError](err); !lost || o.freeze == 0 || o.run.Now()-o.thawed > 2*patience {
		return err
	}
	o.run.Recorder.Starve("the connection to the server did not outlast the %v for which this process stood still", o.freeze.Round(time.Second))
	return ErrCutShort
}

func (o *observer) read() error {
	for {
		var telemetry wire.Telemetry
		if err := o.messages.Read(&telemetry); err != nil {
			return Unreachable(fmt.Errorf("the server was lost: %w", err))
		}
		if o.conn == nil {
			if mistake := o.checkUnits(&telemetry); mistake != "" {
				o.run.Recorder.Doubt("%s", mistake)
				return ErrCutShort
			}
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

func (o *observer) checkUnits(t *wire.Telemetry) (mistake string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.units.check(t, o.run.Now())
}

func (o *observer) record(t *wire.Telemetry) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.skew = min(o.skew, o.run.Now()-t.Now)
	for i := 0; i < len(t.Ticks) && !o.closed; i++ {
		o.run.Recorder.AddTick(t.Ticks[i].Start+o.skew, &t.Ticks[i])
		o.ticked = t.Ticks[i].Start + t.Ticks[i].Work + o.skew
	}
	o.running = t.Running
	if o.ourLoop {
		o.run.Recorder.SetDroppedClients(t.Dropped)
	}
	o.latest = t.Now + o.skew
	if t.Gathered != nil && !o.released {
		o.released = true
		o.gathered <- Gathering{At: t.Gathered.At + o.skew, Bots: t.Gathered.Bots}
	}
	if t.Usage == nil || o.last.at >= o.end {
		return
	}
	if o.last = (reading{o.latest, *t.Usage}); o.latest <= o.begin || o.first.RSS == 0 {
		o.first, o.peakRSS = o.last, 0
	}
	o.peakRSS = max(o.peakRSS, t.Usage.RSS)
}

func (o *observer) SetWindow(begin, end time.Duration) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.begin, o.end = begin, end
}

func (o *observer) Reported(until time.Duration) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.latest >= until
}

func (o *observer) Outlasted(end time.Duration) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.running != nil {
		return o.running.Start+o.skew >= end
	}
	// Our own loop also runs game code between ticks, and never rests. A team's own may.
	return o.ticked >= end || o.ticked == 0 || !o.ourLoop
}

func (o *observer) Finish(end time.Duration) *usage.Usage {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	// On a server that is far behind, the open tick is the longest, and may be the only one.
	if tick := o.running; tick != nil && tick.Start+o.skew < end && tick.Work > o.run.Game.Timestep.Period() {
		o.closed = true
		o.run.Recorder.AddTick(tick.Start+o.skew, tick)
		o.run.Recorder.Note("The server's last tick had not ended when the run did, so its work counts only as far as it got.")
	}
	// A mistake in a team's own probe would pass for a server with nothing to do.
	if o.conn == nil && o.ticked != 0 && o.units.longest < time.Microsecond {
		o.run.Recorder.Doubt(`the probe says that no tick took even a microsecond; send each tick's "work", in nanoseconds`)
	}
	if o.last.at <= o.first.at || o.last.at <= o.begin {
		return nil
	}
	// The readings fall a little outside the window.
	share := float64(min(o.last.at, o.end)-o.begin) / float64(o.last.at-o.first.at)
	return &usage.Usage{CPU: time.Duration(float64(o.last.CPU-o.first.CPU) * share), RSS: o.peakRSS}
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
	return wire.DecodeTruth(answer, o.run.Game.Layout)
}
