package run

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/run/sample"
	"simulate.example/simulate/internal/server/core"
	"simulate.example/simulate/report"
)

// virtualRun jumps from one deadline to the next. Workers meet after every turn,
// and all that passes between bots and server goes in bot order, so the number
// of workers changes nothing.
type virtualRun struct {
	*Session
	timetable *timetable
	server    *core.Server
	clock     virtualClock
	// time is the run's own clock, which other goroutines read for progress.
	time atomic.Int64

	serverRunner *hostRunner
	workers      []*virtualWorker
	conns        []*virtualConn // by rising bot number
	digest       digest
	flushJournal func()
	// blackouts is the blackouts so far, for bots that join during one.
	blackouts []blackout
}

type virtualWorker struct {
	*hostRunner
	botGroup botGroup
	players  []*player
	// arriving and leaving wait for the worker's own goroutine, which alone calls its worlds.
	arriving, leaving []*player
}

// virtualClock is the server's. Only a stall or a stated cost moves it during a tick.
type virtualClock struct {
	now  time.Duration
	beat func()
}

func (c *virtualClock) Now() time.Duration    { c.beat(); return c.now }
func (c *virtualClock) Spend(d time.Duration) { c.now += d }

func (s *Session) runVirtual(ctx context.Context) (err error) {
	v := &virtualRun{Session: s, digest: newDigest()}
	if v.serverRunner, err = startHostRunner(ctx, s.game); err != nil {
		return err
	}
	defer v.serverRunner.close()
	for range s.options.Workers {
		p, err := startHostRunner(ctx, s.game)
		if err != nil {
			return err
		}
		defer p.close()
		v.workers = append(v.workers, &virtualWorker{hostRunner: p, botGroup: botGroup{game: s.game, host: p.host, cases: s.cases}})
	}
	v.server, err = core.New(core.Config{
		Game: s.game, Host: v.serverRunner.host, Clock: &v.clock, FirstStep: s.options.rig.firstStep, Poll: v.poll, Send: v.sendDown,
	})
	if err != nil {
		return err
	}
	v.timetable, v.flushJournal = newTimetable(s, v), v.startJournal()
	s.startClock(func() time.Duration { return time.Duration(v.time.Load()) })
	if err := v.play(); err != nil {
		return err
	}
	if err := s.cases.Finish(ctx, s.game, func() bool { return false }); err != nil {
		return err
	}
	digest := v.digest.String()
	s.recorder.Amend(func(rep *report.Report) { rep.Digest = report.Text(digest) })
	return nil
}

// startJournal returns what to call after each tick.
func (v *virtualRun) startJournal() (flush func()) {
	if v.options.Journal == nil {
		return func() {}
	}
	writer := &journal.Writer{}
	v.server.SetJournal(writer)
	return func() { v.options.Journal.Add(writer.Take()) }
}

func (v *virtualRun) now() time.Duration { return time.Duration(v.time.Load()) }

func (v *virtualRun) play() error {
	timestep := v.game.Timestep
	for turn := int64(0); ; {
		// Bots take their turns halfway between the server's.
		turnAt := timestep.Due(turn) + timestep.Period()/2
		tickAt := max(v.server.Deadline(), v.clock.now)
		now := min(turnAt, tickAt, v.timetable.next())
		v.time.Store(int64(now))
		for len(v.byHand) > 0 {
			v.timetable.perform(<-v.byHand, now)
		}
		var err error
		switch {
		case !v.timetable.advance(now):
			return nil
		case now == tickAt:
			err = v.tick(now)
		case now == turnAt:
			turn++
			err = v.turn(now)
		}
		if err != nil {
			return err
		}
	}
}

func (v *virtualRun) tick(now time.Duration) error {
	v.serverRunner.start(func(beat func()) error {
		v.clock = virtualClock{now, beat}
		tick, err := v.server.Tick()
		v.flushJournal()
		if err == nil {
			v.recorder.AddTick(now, tick)
		}
		return err
	})
	return v.serverRunner.wait()
}

func (v *virtualRun) turn(now time.Duration) (err error) {
	for _, w := range v.workers {
		w.start(func(beat func()) error { return v.work(w, now, beat) })
	}
	for _, w := range v.workers {
		err = cmp.Or(err, w.wait())
	}
	if err != nil {
		return err
	}
	for _, w := range v.workers {
		v.recorder.AddBots(now, &w.botGroup.batch)
		v.digest.addMispredictions(w.botGroup.batch.Mispredictions)
	}
	var opened []*sample.Case
	for _, w := range v.workers {
		opened = append(opened, w.botGroup.opened...)
	}
	v.cases.CloseTurn(now, opened)
	for _, l := range slices.Clone(v.conns) {
		if l.player.broken != nil {
			v.recorder.Dropped(l.player.number, l.player.broken.Error())
			v.leave(l.player.number)
		}
	}
	return nil
}

// work is one worker's share of a turn. The server stands still meanwhile, so it can be asked for the truth.
func (v *virtualRun) work(w *virtualWorker, now time.Duration, beat func()) error {
	botTime := v.options.rig.botTime(now)
	for _, p := range w.arriving {
		w.botGroup.startBot(p, botTime)
		w.players = append(w.players, p)
	}
	for _, p := range w.leaving {
		p.bot.Close()
		w.players = slices.DeleteFunc(w.players, func(other *player) bool { return other == p })
	}
	w.arriving, w.leaving = nil, nil
	w.botGroup.runTime = now
	players, deadline := v.options.rig.schedule(w.players, botTime)
	if _, err := w.botGroup.turn(players, deadline, func() time.Duration { return botTime }); err != nil {
		return err
	}
	for _, c := range w.botGroup.opened {
		beat()
		if err := c.Examine(v.game, w.host, func(r evidence.Request) (*evidence.Truth, error) { return v.server.Truth(r), nil }); err != nil {
			return err
		}
	}
	return nil
}

func (v *virtualRun) find(bot int) (index int, found bool) {
	return slices.BinarySearchFunc(v.conns, bot, func(l *virtualConn, bot int) int { return l.player.number - bot })
}

func (v *virtualRun) join(bot int) {
	l := newVirtualConn(v, bot)
	for _, b := range v.blackouts {
		l.blackOut(b)
	}
	at, _ := v.find(bot) // one that is added by hand can come before the ramp has ended
	v.conns = slices.Insert(v.conns, at, l)
	w := v.workers[bot%len(v.workers)]
	w.arriving = append(w.arriving, &l.player)
	v.server.Join(bot)
	v.server.AllowParts(bot)
	v.recorder.Joined(bot)
	v.timetable.settled(bot, v.now())
}

func (v *virtualRun) leave(bot int) {
	i, found := v.find(bot)
	if !found {
		return
	}
	w := v.workers[bot%len(v.workers)]
	w.leaving = append(w.leaving, &v.conns[i].player)
	v.conns = slices.Delete(v.conns, i, i+1)
	v.server.Leave(bot)
	v.recorder.Left(bot)
}

func (v *virtualRun) command(command wire.Command) {
	v.server.Stall(command.Stall)
	if command.Wake {
		v.server.Wake()
	}
	if command.Reload {
		v.server.Reload()
	}
}

func (v *virtualRun) blackout(length time.Duration, affects func(bot int) bool) {
	b := blackout{v.now(), v.now() + length, affects}
	v.blackouts = append(v.blackouts, b)
	for _, l := range v.conns {
		l.blackOut(b)
	}
}

// poll gives the server what has reached it.
func (v *virtualRun) poll() {
	for _, l := range v.conns {
		for l.up.due(v.clock.now) {
			payload, arrived := l.up.pop()
			if err := v.server.Receive(l.player.number, payload, arrived); err != nil {
				l.player.broken = err
			}
		}
		for len(l.events) > 0 && l.events[0].arrives <= v.clock.now {
			v.server.Post(l.events[0].Event)
			l.events = l.events[1:]
		}
	}
}

func (v *virtualRun) sendDown(bot int, payload []byte) {
	v.digest.addBytes(payload)
	i, _ := v.find(bot)
	if payload = v.options.rig.tamperDown(bot, v.clock.now, payload); payload != nil {
		v.conns[i].down.push(payload, v.clock.now, 0)
	}
}
