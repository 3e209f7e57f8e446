package run

import "time"

// rig plants faults in the netcode of a virtual run, where no scenario can, so
// that tests can hold the tool to known answers. The zero value plants none.
type rig struct {
	firstStep int64
	// clockError is how much faster than true the bots' clock runs, such as -0.01.
	clockError float64
	// down changes a snapshot, or drops it by returning nil.
	down func(bot int, now time.Duration, payload []byte) []byte
	// up holds an input back.
	up func(bot int, now time.Duration, payload []byte) time.Duration
	// frozen says that the bots get no CPU now, and else how long they have waited for it.
	frozen func(now time.Duration) (frozen bool, lag time.Duration)
}

func (r *rig) botTime(now time.Duration) time.Duration {
	return now + time.Duration(float64(now)*r.clockError)
}

func (r *rig) tamperDown(bot int, now time.Duration, payload []byte) []byte {
	if r.down == nil {
		return payload
	}
	return r.down(bot, now, payload)
}

func (r *rig) delayUp(bot int, now time.Duration, payload []byte) time.Duration {
	if r.up == nil {
		return 0
	}
	return r.up(bot, now, payload)
}

// schedule returns the players whose turn runs now, and when it was due.
func (r *rig) schedule(players []*player, now time.Duration) (running []*player, deadline time.Duration) {
	if r.frozen == nil {
		return players, now
	}
	frozen, lag := r.frozen(now)
	if frozen {
		return nil, now
	}
	return players, now - lag
}
