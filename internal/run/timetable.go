package run

import (
	"math"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/result/collect"
)

const never = time.Duration(math.MaxInt64)

// action is one thing to do to a run.
type action struct {
	at time.Duration
	// ramp brings in bot, one of the scenario's own.
	ramp        bool
	bot         int
	join, leave int
	command     wire.Command
	blackout    time.Duration
	cohort      string
}

// driver is what a timetable can do to a run.
type driver interface {
	// join starts a bot joining. The driver calls the timetable's settled when it has, or has failed to.
	join(bot int)
	leave(bot int)
	command(command wire.Command)
	blackout(length time.Duration, affects func(bot int) bool)
}

// timetable follows the scenario: ramp, warm-up, events and end. It is
// the same for both drivers, and has no clock.
type timetable struct {
	game     *game.Game
	recorder *collect.Recorder
	driver   driver

	shard Shard

	actions []action // in order of time
	// invited is the bots of all shards that have been asked to join and not to leave, oldest first.
	invited []int
	// nextBot is the number of the next bot that is added to the scenario's own.
	nextBot int
	// unsettled counts the shard's own bots that have yet to join or fail to.
	unsettled  int
	begin, end time.Duration
	// stalledUntil is when the stalls so far should be over.
	stalledUntil time.Duration
}

func newTimetable(s *Session, moved driver) *timetable {
	scenario := s.game.Scenario
	first, end := s.options.Shard.span(scenario.Bots)
	t := &timetable{
		game: s.game, recorder: s.recorder, driver: moved, shard: s.options.Shard,
		nextBot: scenario.Bots, unsettled: end - first, begin: never, end: never,
	}
	for bot := first; bot < end; bot++ {
		t.actions = append(t.actions, action{at: time.Duration(float64(scenario.Ramp) * float64(bot-first) / float64(end-first)), ramp: true, bot: bot})
	}
	return t
}

// next is when the timetable next has something to do.
func (t *timetable) next() time.Duration {
	if len(t.actions) > 0 {
		return min(t.actions[0].at, t.end)
	}
	return t.end
}

// advance does what is due, and reports whether the run goes on.
func (t *timetable) advance(now time.Duration) bool {
	for len(t.actions) > 0 && t.actions[0].at <= now {
		a := t.actions[0]
		t.actions = t.actions[1:]
		t.perform(a, now)
	}
	return now < t.end
}

func (t *timetable) perform(a action, now time.Duration) {
	total := t.game.Scenario.Bots
	if a.ramp {
		t.driver.join(a.bot)
	}
	for range a.join {
		if t.shard.owns(t.nextBot, total) {
			t.recorder.Requested(1)
			t.driver.join(t.nextBot)
		}
		t.invited, t.nextBot = append(t.invited, t.nextBot), t.nextBot+1
	}
	for range min(a.leave, len(t.invited)) {
		last := len(t.invited) - 1
		t.driver.leave(t.invited[last])
		t.invited = t.invited[:last]
	}
	if stall := a.command.Stall; stall > 0 {
		t.recorder.Disturb(now, stall, "")
		t.stalledUntil = max(t.stalledUntil, now+stall)
	}
	if a.command != (wire.Command{}) && t.shard.Index == 0 {
		t.driver.command(a.command)
	}
	if a.blackout > 0 {
		t.recorder.Blackout(now, a.blackout, a.cohort)
		t.driver.blackout(a.blackout, func(bot int) bool {
			return a.cohort == "" || t.game.Cohorts[t.game.CohortOf(bot)].Name == a.cohort
		})
	}
}

// settled notes that a bot joined or failed to. The warm-up runs from the last of
// them, unless there are other shards, whose bots only the server can count.
func (t *timetable) settled(bot int, now time.Duration) {
	if bot >= t.game.Scenario.Bots {
		return
	}
	if t.unsettled--; t.unsettled == 0 && t.shard.Count <= 1 {
		t.schedule(now + t.game.Scenario.Warmup)
	}
}

// schedule fixes the measured window, and the events in it.
func (t *timetable) schedule(begin time.Duration) {
	scenario := t.game.Scenario
	t.begin, t.end = begin, begin+scenario.Duration
	t.recorder.Begin(t.begin)
	t.recorder.End(t.end)
	own := make([]int, scenario.Bots)
	for bot := range own {
		own[bot] = bot
	}
	t.invited = append(own, t.invited...)
	for _, e := range scenario.Events {
		t.actions = append(t.actions, action{
			at: begin + e.At, join: e.Join, leave: e.Leave, blackout: e.Blackout, cohort: e.Cohort,
			command: wire.Command{Stall: e.Stall, Wake: e.Wake, Reload: e.Reload},
		})
	}
}
