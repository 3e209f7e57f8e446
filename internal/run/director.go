package run

import (
	"math"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/record"
)

const never = time.Duration(math.MaxInt64)

// cue is one thing to do to a run.
type cue struct {
	at time.Duration
	// ramp brings in bot, one of the scenario's own.
	ramp            bool
	bot             int
	join, leave     int
	stall, blackout time.Duration
	cohort          string
	wake            bool
}

// driver is what a director can do to a run.
type driver interface {
	// join starts a bot joining. The driver calls the director's settled when it has, or has failed to.
	join(bot int)
	leave(bot int)
	command(stall time.Duration, wake bool)
	blackout(length time.Duration, affects func(bot int) bool)
}

// director follows the scenario's timetable: ramp, warm-up, events and end. It is
// the same for both drivers, and has no clock.
type director struct {
	game     *game.Game
	recorder *record.Recorder
	driver   driver

	shard Shard

	cues []cue // in order of time
	// cast is the bots of all shards that have been asked to join and not to leave, oldest first.
	cast []int
	// nextBot is the number of the next bot that is added to the scenario's own.
	nextBot int
	// unsettled counts the shard's own bots that have yet to join or fail to.
	unsettled  int
	begin, end time.Duration
	// stalledUntil is when the stalls so far should be over.
	stalledUntil time.Duration
}

func newDirector(s *Session, d driver) *director {
	scenario := s.game.Scenario
	first, end := s.options.Shard.span(scenario.Bots)
	dir := &director{
		game: s.game, recorder: s.recorder, driver: d, shard: s.options.Shard,
		nextBot: scenario.Bots, unsettled: end - first, begin: never, end: never,
	}
	for bot := first; bot < end; bot++ {
		dir.cues = append(dir.cues, cue{at: time.Duration(float64(scenario.Ramp) * float64(bot-first) / float64(end-first)), ramp: true, bot: bot})
	}
	return dir
}

// next is when the director next has something to do.
func (d *director) next() time.Duration {
	if len(d.cues) > 0 {
		return min(d.cues[0].at, d.end)
	}
	return d.end
}

// advance does what is due, and reports whether the run goes on.
func (d *director) advance(now time.Duration) bool {
	for len(d.cues) > 0 && d.cues[0].at <= now {
		c := d.cues[0]
		d.cues = d.cues[1:]
		d.perform(c, now)
	}
	return now < d.end
}

func (d *director) perform(c cue, now time.Duration) {
	total := d.game.Scenario.Bots
	if c.ramp {
		d.driver.join(c.bot)
	}
	for range c.join {
		if d.shard.owns(d.nextBot, total) {
			d.recorder.Requested(1)
			d.driver.join(d.nextBot)
		}
		d.cast, d.nextBot = append(d.cast, d.nextBot), d.nextBot+1
	}
	for range min(c.leave, len(d.cast)) {
		last := len(d.cast) - 1
		d.driver.leave(d.cast[last])
		d.cast = d.cast[:last]
	}
	if c.stall > 0 {
		d.recorder.Disturb(now, c.stall, "")
		d.stalledUntil = max(d.stalledUntil, now+c.stall)
	}
	if (c.stall > 0 || c.wake) && d.shard.Index == 0 {
		d.driver.command(c.stall, c.wake)
	}
	if c.blackout > 0 {
		d.recorder.Blackout(now, c.blackout, c.cohort)
		d.driver.blackout(c.blackout, func(bot int) bool {
			return c.cohort == "" || d.game.Cohorts[d.game.CohortOf(bot)].Name == c.cohort
		})
	}
}

// settled notes that a bot joined or failed to. The warm-up runs from the last of
// them, unless there are other shards, whose bots only the server can count.
func (d *director) settled(bot int, now time.Duration) {
	if bot >= d.game.Scenario.Bots {
		return
	}
	if d.unsettled--; d.unsettled == 0 && d.shard.Count <= 1 {
		d.schedule(now + d.game.Scenario.Warmup)
	}
}

// schedule fixes the measured window, and the events in it.
func (d *director) schedule(begin time.Duration) {
	scenario := d.game.Scenario
	d.begin, d.end = begin, begin+scenario.Duration
	d.recorder.Begin(d.begin)
	d.recorder.End(d.end)
	own := make([]int, scenario.Bots)
	for bot := range own {
		own[bot] = bot
	}
	d.cast = append(own, d.cast...)
	for _, e := range scenario.Events {
		d.cues = append(d.cues, cue{at: begin + e.At, join: e.Join, leave: e.Leave, stall: e.Stall, blackout: e.Blackout, cohort: e.Cohort, wake: e.Wake})
	}
}
