package core

import (
	"time"

	"simulate.example/simulate/internal/base/pace"
)

// schedule decides how many passes a tick runs. It counts from one epoch, as an
// accumulator of measured frame times would jitter between 0 and 2 when idle.
type schedule struct {
	timestep pace.Timestep
	limit    int64 // passes in one tick; 0 is unbounded
	step     int64 // the last step that was run
	spent    int64 // periods since the epoch that were run or dropped
}

func newSchedule(config Config) schedule {
	settings, timestep := config.Game.Scenario.Server, config.Game.Timestep
	s := schedule{timestep: timestep, step: config.FirstStep, limit: int64(settings.MaxPasses)}
	if settings.MaxFrameTime > 0 {
		if clamp := max(1, timestep.Elapsed(settings.MaxFrameTime)); s.limit == 0 || clamp < s.limit {
			s.limit = clamp
		}
	}
	return s
}

func (s *schedule) deadline() time.Duration { return s.timestep.Due(s.spent + 1) }

// due is the deadline of the last step that was run.
func (s *schedule) due() time.Duration { return s.timestep.Due(s.spent) }

// plan returns the passes that are owed, after dropping the time past the limit.
func (s *schedule) plan(now time.Duration) (passes int, dropped time.Duration) {
	owed := max(0, s.timestep.Elapsed(now)-s.spent)
	if s.limit == 0 || owed <= s.limit {
		return int(owed), 0
	}
	s.spent += owed - s.limit
	return int(s.limit), s.timestep.Due(owed - s.limit)
}

func (s *schedule) advance() { s.step, s.spent = s.step+1, s.spent+1 }
