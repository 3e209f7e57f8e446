package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"simulate.example/simulate/internal/alarm"
	"simulate.example/simulate/internal/measure"
	"simulate.example/simulate/internal/tune"
	"simulate.example/simulate/internal/usage"
	"simulate.example/simulate/internal/wire"
	"simulate.example/simulate/report"
)

// liveRun plays on the wall clock, over QUIC. Its director runs on one goroutine,
// which alone touches lines.
type liveRun struct {
	*Session
	ctx   context.Context
	group *errgroup.Group
	start time.Time
	*caller
	// adapted is nil unless the bots speak through an adapter.
	adapted  *adapted
	observer *observer
	director *director
	examiner examiner
	workers  []*liveWorker
	// hostPIDs are the processes that run the bots' worlds.
	hostPIDs []int
	strain   strain
	// lender is nil unless the bots and the server have one core each.
	lender *lender

	lines map[int]*liveLine
	// handshakes bounds the joins in progress: a QUIC server holds only 32 that wait to be accepted.
	handshakes chan struct{}
	arrivals   chan arrival
	joined     int
	// dealt counts, by cohort, the bots that have been given to a worker.
	dealt map[int]int
	// darkness is the blackouts so far, for bots that join during one.
	darkness []blackout
	// over is closed when the measured window is. The examiner then has the last word.
	over chan struct{}
}

// arrival is the end of one bot's attempt to join.
type arrival struct {
	line *liveLine
	err  error
}

// errFinished stops a live run's goroutines when it has reached its end.
var errFinished = errors.New("the run is over")

func (s *Session) runLive(ctx context.Context) error {
	tune.HeapForBots()
	stopProfile, err := tune.Profile("bots")
	if err != nil {
		return err
	}
	defer stopProfile()
	if s.options.Server != nil {
		return s.runAgainst(ctx, s.options.Server, nil)
	}
	embedded, err := startChild(ctx, s.game.Scenario, s.options.Log, startPatience)
	if err != nil {
		return err
	}
	share := shareCores(tune.Bots, s.game.Scenario)
	defer share.Restore()
	var spare *lender
	if share.CanLend() {
		spare = &lender{share, embedded}
	}
	if runtime.GOOS == "windows" {
		s.amendReports(func(rep *report.Report) {
			rep.Notes = append(slices.Clip(rep.Notes), "The clock of Windows moves half a millisecond or more at a time, so shorter times can read 0. Measure tick cost on Linux.")
		})
	}
	return embedded.during(ctx, func(ctx context.Context) error { return s.runAgainst(ctx, &embedded.target, spare) })
}

func (s *Session) runAgainst(ctx context.Context, target *Target, spare *lender) (err error) {
	l := &liveRun{Session: s, lender: spare, lines: map[int]*liveLine{}, dealt: map[int]int{}, handshakes: make(chan struct{}, 16), arrivals: make(chan arrival)}
	if target.Adapter != nil {
		l.caller, l.adapted = &caller{target: *target}, &adapted{live: l}
	} else {
		if l.caller, err = newCaller(s.game, *target); err != nil {
			return err
		}
		defer l.dialer.Close() //nolint:errcheck // the run is over
	}
	observing := l.caller
	if target.Probe != "" {
		if observing, err = newProbeCaller(s.game, *target); err != nil {
			return err
		}
		defer observing.dialer.Close() //nolint:errcheck // likewise
	}
	for range s.options.Workers {
		host, err := s.game.StartHost()
		if err != nil {
			return err
		}
		defer host.Close() //nolint:errcheck // any fault has come through a turn
		l.workers, l.hostPIDs = append(l.workers, newLiveWorker(l, host)), append(l.hostPIDs, host.PID())
	}
	if l.examiner.live = l; !s.game.Scenario.Diagnosis.Off {
		if l.examiner.host, err = s.game.StartHost(); err != nil {
			return err
		}
		defer l.examiner.host.Close() //nolint:errcheck // any fault has come through a case
		l.hostPIDs = append(l.hostPIDs, l.examiner.host.PID())
	}
	l.warmHosts(ctx)
	if l.observer = (&observer{live: l}); target.TellsTicks() {
		if l.observer, err = l.observe(ctx, observing); err != nil {
			return &unreachableError{err}
		}
		defer l.observer.conn.Close("the run is over")
		defer l.observer.finishJournal()
	}
	l.start = time.Now()
	s.startClock(l.now)
	return l.play(ctx)
}

func (l *liveRun) now() time.Duration { return time.Since(l.start) }

func (l *liveRun) play(ctx context.Context) error {
	l.group, l.ctx = errgroup.WithContext(ctx)
	l.director, l.over = newDirector(l.Session, l), make(chan struct{})
	for _, w := range l.workers {
		l.group.Go(func() error { return w.run(l.ctx) })
	}
	if l.target.TellsTicks() {
		l.group.Go(func() error { return l.observer.follow(l.ctx) })
	}
	if l.adapted != nil {
		l.group.Go(func() error { return l.adapted.watch(l.ctx) })
	}
	if l.target.Foreign() {
		l.amendReports(omitCauses)
	}
	l.amendReports(func(rep *report.Report) {
		if l.dialer != nil {
			rep.Machine.UDPBufferBytes = l.dialer.ReceiveBuffer()
		}
		if l.options.Server != nil {
			l.target.describe(rep.Machine)
		}
	})
	if l.lender != nil {
		l.group.Go(func() error { l.relieveWhenShort(l.ctx); return nil })
	}
	l.group.Go(l.direct)
	l.group.Go(func() error { return cmp.Or(l.examiner.run(l.ctx, l.over), l.ctx.Err(), errFinished) })
	if err := l.group.Wait(); !errors.Is(err, errFinished) {
		return err
	}
	return nil
}

// direct follows the timetable to its end, and then waits for the last of the server's account.
func (l *liveRun) direct() error {
	cost, err := l.followTimetable()
	end := l.now()
	l.recorder.End(end)
	if err == nil {
		l.awaitLastWork(end)
	}
	if l.recorder.SetCost(cost, l.observer.cost()); err == nil {
		close(l.over)
	}
	return err
}

func (l *liveRun) followTimetable() (cost *measure.Usage, err error) {
	bell := alarm.New()
	defer bell.Close()
	meter := usage.Meter{PIDs: l.hostPIDs}
	var nextReading time.Duration
	for going := true; going; going = err == nil && l.director.advance(l.now()) {
		if l.now() >= max(l.director.begin, nextReading) {
			meter.Read()
			nextReading = l.now() + time.Second
		}
		next := min(l.director.next(), max(l.director.begin, nextReading))
		bell.Set(l.start.Add(min(next, l.now()+time.Hour)))
		select {
		case <-bell.Rings():
		case c := <-l.byHand:
			l.director.perform(c, l.now())
		case gathering := <-l.observer.gathered:
			l.release(gathering)
		case a := <-l.arrivals:
			err = l.arrive(a)
		case <-l.ctx.Done():
			err = l.ctx.Err()
		}
	}
	return meter.Finish(), err
}

func (l *liveRun) join(bot int) {
	line := newLiveLine(l, bot)
	l.lines[bot] = line
	l.group.Go(func() error {
		err := line.connect(l.ctx)
		select {
		case l.arrivals <- arrival{line, err}:
		case <-l.ctx.Done():
		}
		return nil
	})
}

func (l *liveRun) arrive(a arrival) error {
	bot := a.line.player.number
	if a.err != nil {
		l.recorder.JoinFailed(bot, a.err.Error())
		delete(l.lines, bot)
	} else {
		l.joined++
		l.recorder.Joined(bot)
		for _, b := range l.darkness {
			a.line.darken(b)
		}
		l.workerFor(bot).admit(a.line)
	}
	l.director.settled(bot, l.now())
	if l.director.unsettled == 0 && l.joined == 0 && a.err != nil {
		return &unreachableError{fmt.Errorf("no bot could join: %w", a.err)}
	}
	l.observer.setWindow(l.director.begin, l.director.end)
	return nil
}

// workerFor deals each cohort out in turn, so that no worker gets all the costly bots.
func (l *liveRun) workerFor(bot int) *liveWorker {
	cohort := l.game.CohortOf(bot)
	l.dealt[cohort]++
	return l.workers[(cohort+l.dealt[cohort])%len(l.workers)]
}

// release starts the warm-up of a sharded run, at the same moment for every shard.
func (l *liveRun) release(gathering wire.Gathering) {
	scenario := l.game.Scenario
	if gathering.Bots < scenario.Bots {
		l.doubt("only %d of the shards' %d bots had joined when the server stopped waiting", gathering.Bots, scenario.Bots)
	}
	// Every shard must have heard before the window opens.
	begin := gathering.At + max(scenario.Warmup, time.Second)
	if begin < l.now() {
		l.doubt("shard %d came after the others had begun to measure", l.options.Shard.Index)
		begin = l.now() + scenario.Ramp + scenario.Warmup
	}
	l.director.schedule(begin)
	l.observer.setWindow(l.director.begin, l.director.end)
}

func (l *liveRun) leave(bot int) {
	if line := l.lines[bot]; line != nil {
		line.leaving.Store(true)
		delete(l.lines, bot)
	}
}

func (l *liveRun) command(stall time.Duration, wake bool) {
	if !l.observer.obeyed {
		l.doubt("the server does not allow stalls or wakes, so one was skipped; start it with --allow-stalls")
		return
	}
	l.observer.command(wire.Command{Stall: stall, Wake: wake})
}

func (l *liveRun) blackout(length time.Duration, affects func(bot int) bool) {
	b := blackout{l.now(), l.now() + length, affects}
	l.darkness = append(l.darkness, b)
	for _, line := range l.lines {
		line.darken(b)
	}
}
