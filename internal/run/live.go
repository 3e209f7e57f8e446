package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/run/sample"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/internal/sys/alarm"
	"simulate.example/simulate/internal/sys/tune"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/report"
)

// joinTimeout bounds one bot's handshake, which a lossy link can draw out.
const joinTimeout = 20 * time.Second

// liveRun plays on the wall clock, against a target. Its timetable runs on one goroutine,
// which alone touches players.
type liveRun struct {
	*Session
	ctx       context.Context
	group     *errgroup.Group
	shared    target.Run
	server    *target.Server
	timetable *timetable
	// examiner is nil if diagnosis is off.
	examiner *sample.Examiner
	workers  []*liveWorker
	// hosts run the bots' worlds.
	hosts  []engine.Host
	strain strain
	// dealt counts, by cohort, the bots that have been given to a worker.
	dealt map[int]int

	players map[int]*livePlayer
	// handshakes bounds the joins in progress: a QUIC server holds only 32 that wait to be accepted.
	handshakes chan struct{}
	arrivals   chan arrival
	joined     int
	// blackouts is the blackouts so far, for bots that join during one.
	blackouts []blackout
	// over is closed when the measured window is. The examiner then has the last word.
	over chan struct{}
}

// livePlayer is a player whose conn is nil until it has joined.
type livePlayer struct {
	player
	conn    target.Conn
	leaving atomic.Bool
}

// arrival is the end of one bot's attempt to join.
type arrival struct {
	player *livePlayer
	conn   target.Conn
	err    error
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
	l := &liveRun{Session: s, players: map[int]*livePlayer{}, dealt: map[int]int{}, handshakes: make(chan struct{}, 16), arrivals: make(chan arrival)}
	l.shared = target.Run{Game: s.game, Recorder: s.recorder, Journal: s.options.Journal}
	if shard := s.options.Shard; shard.Count > 1 && s.options.Server.Lacks(target.Shards) == "" {
		l.shared.Gather, l.shared.Wait = s.game.Scenario.Bots, s.game.Scenario.Ramp+shard.Wait
	}
	for range s.options.Workers {
		host, err := s.game.StartHost()
		if err != nil {
			return err
		}
		defer host.Close() //nolint:errcheck // any fault has come through a turn
		l.workers, l.hosts = append(l.workers, newLiveWorker(l, host)), append(l.hosts, host)
	}
	if !s.game.Scenario.Diagnosis.Off {
		host, err := s.game.StartHost()
		if err != nil {
			return err
		}
		defer host.Close() //nolint:errcheck // any fault has come through a case
		l.examiner = &sample.Examiner{Sampler: s.cases, Game: s.game, Host: host, Now: l.now, Strained: l.strained}
		l.hosts = append(l.hosts, host)
	}
	return s.options.Server.Connect(ctx, &l.shared, l.play)
}

// hostPIDs are the hosts' processes, of which a program with few worlds in each gains more as bots join.
func (l *liveRun) hostPIDs() (pids []int) {
	for _, host := range l.hosts {
		pids = append(pids, engine.PIDs(host)...)
	}
	return pids
}

func (l *liveRun) now() time.Duration { return l.shared.Now() }

func (l *liveRun) play(ctx context.Context, server *target.Server) error {
	l.warmHosts(ctx)
	l.server, l.shared.Epoch = server, time.Now()
	l.startClock(l.now)
	l.recorder.Amend(func(rep *report.Report) { target.MarkUnmeasured(l.options.Server, rep) })
	l.group, l.ctx = errgroup.WithContext(ctx)
	l.timetable, l.over = newTimetable(l.Session, l), make(chan struct{})
	for _, w := range l.workers {
		l.group.Go(func() error { return w.run(l.ctx) })
	}
	for _, watch := range server.Watchers {
		l.group.Go(func() error { return watch(l.ctx) })
	}
	if runtime.GOMAXPROCS(0) == 1 {
		l.group.Go(func() error { l.relieveWhenShort(l.ctx); return nil })
	}
	l.group.Go(l.direct)
	l.group.Go(func() error { return cmp.Or(l.examine(), l.ctx.Err(), errFinished) })
	if err := l.group.Wait(); !errors.Is(err, errFinished) && !errors.Is(err, target.ErrCutShort) {
		return err
	}
	return nil
}

// examine returns once the window has closed and the last case is examined.
func (l *liveRun) examine() error {
	if l.examiner != nil {
		l.examiner.Truth = l.server.Truth
		return l.examiner.Run(l.ctx, l.over)
	}
	select {
	case <-l.over:
	case <-l.ctx.Done():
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
	var serverCost *usage.Usage
	if l.server.Ticks != nil {
		serverCost = l.server.Ticks.Finish(end)
	}
	if l.server.Cost != nil {
		serverCost = l.server.Cost.Finish()
	}
	if l.recorder.SetCost(cost, serverCost); err == nil {
		close(l.over)
	}
	return err
}

func (l *liveRun) followTimetable() (cost *usage.Usage, err error) {
	bell := alarm.New()
	defer bell.Close()
	var meter usage.Meter
	var nextReading time.Duration
	var gathered <-chan target.Gathering
	if l.server.Ticks != nil {
		gathered = l.server.Ticks.Gathered()
	}
	for going := true; going; going = err == nil && l.timetable.advance(l.now()) {
		if l.now() >= max(l.timetable.begin, nextReading) {
			meter.PIDs = append(l.hostPIDs(), l.server.AdapterPID)
			if meter.Read(); l.server.Cost != nil {
				l.server.Cost.Read()
			}
			nextReading = l.now() + time.Second
		}
		next := min(l.timetable.next(), max(l.timetable.begin, nextReading))
		bell.Set(l.shared.Epoch.Add(min(next, l.now()+time.Hour)))
		select {
		case <-bell.Rings():
		case c := <-l.byHand:
			l.timetable.perform(c, l.now())
		case gathering := <-gathered:
			l.release(gathering)
		case a := <-l.arrivals:
			err = l.arrive(a)
		case <-l.ctx.Done():
			err = l.ctx.Err()
		}
		if l.server.Ticks != nil {
			l.server.Ticks.SetWindow(l.timetable.begin, l.timetable.end)
		}
	}
	return meter.Finish(), err
}

func (l *liveRun) join(bot int) {
	p := &livePlayer{player: player{number: bot}}
	l.players[bot] = p
	l.group.Go(func() error {
		conn, err := l.connect(bot)
		select {
		case l.arrivals <- arrival{p, conn, err}:
		case <-l.ctx.Done():
		}
		return nil
	})
}

func (l *liveRun) connect(bot int) (target.Conn, error) {
	select {
	case l.handshakes <- struct{}{}:
		defer func() { <-l.handshakes }()
	case <-l.ctx.Done():
		return nil, l.ctx.Err()
	}
	ctx, cancel := context.WithTimeout(l.ctx, joinTimeout)
	defer cancel()
	return l.server.Join(ctx, bot)
}

func (l *liveRun) arrive(a arrival) error {
	p, bot := a.player, a.player.number
	if a.err != nil {
		l.recorder.JoinFailed(bot, a.err.Error())
		delete(l.players, bot)
	} else {
		l.joined++
		l.recorder.Joined(bot)
		p.conn, p.player.conn = a.conn, a.conn
		for _, b := range l.blackouts {
			l.blackOut(p, b)
		}
		l.workerFor(bot).admit(p)
	}
	l.timetable.settled(bot, l.now())
	if l.timetable.unsettled == 0 && l.timetable.begin == never && l.shared.Gather == 0 {
		l.beginByClock()
	}
	if l.timetable.unsettled == 0 && l.joined == 0 && a.err != nil {
		return target.Unreachable(fmt.Errorf("no bot could join: %w", a.err))
	}
	return nil
}

// workerFor deals each cohort out in turn, so that no worker gets all the costly bots.
func (l *liveRun) workerFor(bot int) *liveWorker {
	cohort := l.game.CohortOf(bot)
	l.dealt[cohort]++
	return l.workers[(cohort+l.dealt[cohort])%len(l.workers)]
}

// release starts the warm-up of a sharded run, at the same moment for every shard.
func (l *liveRun) release(gathering target.Gathering) {
	scenario := l.game.Scenario
	if gathering.Bots < scenario.Bots {
		l.recorder.Doubt("only %d of the shards' %d bots had joined when the server stopped waiting", gathering.Bots, scenario.Bots)
	}
	// Every shard must have heard before the window opens.
	begin := gathering.At + max(scenario.Warmup, time.Second)
	if begin < l.now() {
		l.recorder.Doubt("shard %d came after the others had begun to measure", l.options.Shard.Index)
		begin = l.now() + scenario.Ramp + scenario.Warmup
	}
	l.timetable.schedule(begin)
}

func (l *liveRun) leave(bot int) {
	if p := l.players[bot]; p != nil {
		p.leaving.Store(true)
		delete(l.players, bot)
	}
}

func (l *liveRun) command(command wire.Command) {
	if l.server.Control == nil {
		l.recorder.Doubt("a stall, wake or reload was skipped: %s", cmp.Or(l.options.Server.Lacks(target.Control), "the server was not started with --allow-stalls"))
		return
	}
	l.server.Control(command)
}

func (l *liveRun) blackout(length time.Duration, affects func(bot int) bool) {
	b := blackout{l.now(), l.now() + length, affects}
	l.blackouts = append(l.blackouts, b)
	for _, p := range l.players {
		l.blackOut(p, b)
	}
}

// blackOut applies what is left of a blackout to a player that has joined.
func (l *liveRun) blackOut(p *livePlayer, b blackout) {
	if left := b.until - l.now(); p.conn != nil && left > 0 && b.affects(p.number) {
		p.conn.Blackout(left)
	}
}
