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
	at              time.Duration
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

	cues []cue // in order of time
	// cast is the bots that have been asked to join and not to leave, oldest first.
	cast    []int
	nextBot int
	// unsettled counts the scenario's own bots that have yet to join or fail to.
	unsettled  int
	begin, end time.Duration
}

func newDirector(s *Session, d driver) *director {
	scenario := s.game.Scenario
	dir := &director{game: s.game, recorder: s.recorder, driver: d, unsettled: scenario.Bots, begin: never, end: never}
	for i := range scenario.Bots {
		dir.cues = append(dir.cues, cue{at: time.Duration(float64(scenario.Ramp) * float64(i) / float64(scenario.Bots)), join: 1})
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
	for range c.join {
		bot := d.nextBot
		if d.nextBot++; bot >= d.game.Scenario.Bots {
			d.recorder.Requested(1)
		}
		d.cast = append(d.cast, bot)
		d.driver.join(bot)
	}
	for range min(c.leave, len(d.cast)) {
		last := len(d.cast) - 1
		d.driver.leave(d.cast[last])
		d.cast = d.cast[:last]
	}
	if c.stall > 0 {
		d.recorder.Disturb(now, c.stall, "")
	}
	if c.stall > 0 || c.wake {
		d.driver.command(c.stall, c.wake)
	}
	if c.blackout > 0 {
		d.recorder.Disturb(now, c.blackout, c.cohort)
		d.driver.blackout(c.blackout, func(bot int) bool {
			return c.cohort == "" || d.game.Cohorts[d.game.CohortOf(bot)].Name == c.cohort
		})
	}
}

// settled notes that a bot joined or failed to. The warm-up runs from the last of them.
func (d *director) settled(bot int, now time.Duration) {
	scenario := d.game.Scenario
	if bot >= scenario.Bots {
		return
	}
	if d.unsettled--; d.unsettled > 0 {
		return
	}
	d.begin = now + scenario.Warmup
	d.end = d.begin + scenario.Duration
	d.recorder.Begin(d.begin)
	d.recorder.End(d.end)
	for _, e := range scenario.Events {
		d.cues = append(d.cues, cue{d.begin + e.At, e.Join, e.Leave, e.Stall, e.Blackout, e.Cohort, e.Wake})
	}
}
