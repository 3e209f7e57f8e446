package run

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"simulate.example/simulate/internal/evidence"
	"simulate.example/simulate/internal/server"
	"simulate.example/simulate/report"
)

// virtualRun jumps from one deadline to the next. Workers meet after every turn,
// and all that passes between bots and server goes in bot order, so the number
// of workers changes nothing.
type virtualRun struct {
	*Session
	director *director
	server   *server.Server
	clock    paperClock
	// time is the run's own clock, which other goroutines read for progress.
	time atomic.Int64

	serverPost   *post
	workers      []*virtualWorker
	lines        []*virtualLine // by rising bot number
	digest       digest
	flushJournal func()
	// darkness is the blackouts so far, for bots that join during one.
	darkness []blackout
}

type virtualWorker struct {
	*post
	crew    crew
	players []*player
	// arriving and leaving wait for the worker's own goroutine, which alone calls its worlds.
	arriving, leaving []*player
}

// paperClock is the server's. Only a stall or a stated cost moves it during a tick.
type paperClock struct {
	now  time.Duration
	beat func()
}

func (c *paperClock) Now() time.Duration    { c.beat(); return c.now }
func (c *paperClock) Spend(d time.Duration) { c.now += d }

func (s *Session) runVirtual(ctx context.Context) (err error) {
	v := &virtualRun{Session: s, digest: newDigest()}
	if v.serverPost, err = startPost(ctx, s.game); err != nil {
		return err
	}
	defer v.serverPost.close()
	for range s.options.Workers {
		p, err := startPost(ctx, s.game)
		if err != nil {
			return err
		}
		defer p.close()
		v.workers = append(v.workers, &virtualWorker{post: p, crew: crew{game: s.game, host: p.host, cases: s.cases}})
	}
	v.server, err = server.New(server.Config{
		Game: s.game, Host: v.serverPost.host, Clock: &v.clock, FirstStep: s.options.rig.firstStep, Poll: v.poll, Send: v.sendDown,
	})
	if err != nil {
		return err
	}
	v.director, v.flushJournal = newDirector(s, v), v.startJournal()
	s.startClock(func() time.Duration { return time.Duration(v.time.Load()) })
	if err := v.play(); err != nil {
		return err
	}
	digest := v.digest.String()
	s.amendReports(func(rep *report.Report) { rep.Digest = report.Text(digest) })
	return nil
}

func (v *virtualRun) now() time.Duration { return time.Duration(v.time.Load()) }

func (v *virtualRun) play() error {
	timestep := v.game.Timestep
	for turn := int64(0); ; {
		// Bots take their turns halfway between the server's.
		turnAt := timestep.Due(turn) + timestep.Period()/2
		tickAt := max(v.server.Deadline(), v.clock.now)
		now := min(turnAt, tickAt, v.director.next())
		v.time.Store(int64(now))
		for len(v.byHand) > 0 {
			v.director.perform(<-v.byHand, now)
		}
		var err error
		switch {
		case !v.director.advance(now):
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
	v.serverPost.start(func(beat func()) error {
		v.clock = paperClock{now, beat}
		tick, err := v.server.Tick()
		v.flushJournal()
		if err == nil {
			v.addTick(now, tick)
		}
		return err
	})
	return v.serverPost.wait()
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
		v.recorder.AddBots(now, &w.crew.batch)
		v.digest.addMispredictions(w.crew.batch.Mispredictions)
	}
	var opened []*openCase
	for _, w := range v.workers {
		opened = append(opened, w.crew.opened...)
	}
	v.cases.closeTurn(now, opened)
	for _, l := range slices.Clone(v.lines) {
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
		w.crew.enlist(p, botTime)
		w.players = append(w.players, p)
	}
	for _, p := range w.leaving {
		p.bot.Close()
		w.players = slices.DeleteFunc(w.players, func(other *player) bool { return other == p })
	}
	w.arriving, w.leaving = nil, nil
	w.crew.runTime = now
	players, deadline := v.options.rig.schedule(w.players, botTime)
	if _, err := w.crew.turn(players, deadline, func() time.Duration { return botTime }); err != nil {
		return err
	}
	for _, c := range w.crew.opened {
		beat()
		if err := c.examine(v.game, w.host, func(r evidence.Request) (*evidence.Truth, error) { return v.server.Truth(r), nil }); err != nil {
			return err
		}
	}
	return nil
}

func (v *virtualRun) find(bot int) (index int, found bool) {
	return slices.BinarySearchFunc(v.lines, bot, func(l *virtualLine, bot int) int { return l.player.number - bot })
}

func (v *virtualRun) join(bot int) {
	l := newVirtualLine(v, bot)
	for _, b := range v.darkness {
		l.darken(b)
	}
	at, _ := v.find(bot) // one that is added by hand can come before the ramp has ended
	v.lines = slices.Insert(v.lines, at, l)
	w := v.workers[bot%len(v.workers)]
	w.arriving = append(w.arriving, &l.player)
	v.server.Join(bot)
	v.recorder.Joined(bot)
	v.director.settled(bot, v.now())
}

func (v *virtualRun) leave(bot int) {
	i, found := v.find(bot)
	if !found {
		return
	}
	w := v.workers[bot%len(v.workers)]
	w.leaving = append(w.leaving, &v.lines[i].player)
	v.lines = slices.Delete(v.lines, i, i+1)
	v.server.Leave(bot)
	v.recorder.Left(bot)
}

func (v *virtualRun) command(stall time.Duration, wake bool) {
	v.server.Stall(stall)
	if wake {
		v.server.Wake()
	}
}

func (v *virtualRun) blackout(length time.Duration, affects func(bot int) bool) {
	b := blackout{v.now(), v.now() + length, affects}
	v.darkness = append(v.darkness, b)
	for _, l := range v.lines {
		l.darken(b)
	}
}

// poll gives the server what has reached it.
func (v *virtualRun) poll() {
	for _, l := range v.lines {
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
		v.lines[i].down.push(payload, v.clock.now, 0)
	}
}
