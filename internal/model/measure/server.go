// Package measure holds the plain measurements that the cores hand back. It
// knows nothing of histograms, windows or reports.
package measure

import "time"

// Clock is how a core learns and spends time without owning a clock.
type Clock interface {
	// Now is the time since the server's epoch.
	Now() time.Duration
	// Spend uses up time: really when live, on paper when virtual.
	Spend(d time.Duration)
}

// Tick is the server's account of one turn of its loop, over all its rooms.
// Durations travel as nanoseconds.
type Tick struct {
	// Step is the last step that the tick ran.
	Step int64 `json:"step"`
	// Start is on the server's clock, and Late is Start less the deadline.
	Start time.Duration `json:"start"`
	Late  time.Duration `json:"late"`
	// Work is wall time. CPU is the tick thread's share of it, or 0 where unknown.
	Work time.Duration `json:"work"`
	CPU  time.Duration `json:"cpu,omitempty"`
	// Paused is the part of Work for which the collector stopped the server.
	Paused time.Duration `json:"paused,omitempty"`
	Passes int           `json:"passes"`
	// Dropped is game time given up to the catch-up limit.
	Dropped time.Duration `json:"dropped,omitempty"`
	Players int           `json:"players"`
	Bodies  int           `json:"bodies"`
	Rooms   int           `json:"rooms"`
	// Stages divide Work. Systems are the game's callbacks inside those stages.
	Stages  []Cost `json:"stages,omitempty"`
	Systems []Cost `json:"systems,omitempty"`
	// Failures are the callbacks that failed in this tick.
	Failures []Failure `json:"failures,omitempty"`
	// Snapshots is zero for a server that does not count them.
	Snapshots Snapshots `json:"snapshots,omitzero"`
	Scripts   Scripts   `json:"scripts,omitzero"`
	Tally
}

// Snapshots is what became of one tick's snapshots.
type Snapshots struct {
	// Packed were made, and Full of those had no room for every row.
	Packed int `json:"packed,omitempty"`
	Full   int `json:"full,omitempty"`
	// Extra are the datagrams that they took, beyond one each.
	Extra int `json:"extra,omitempty"`
	// Stale[n] counts the changed rows that were left out, n steps after the client was last sent their state.
	Stale []int `json:"stale,omitempty"`
	// Unsent are datagrams of earlier ones that the send queue has dropped since the last tick.
	Unsent int `json:"unsent,omitempty"`
}

// AddStale counts one row that was left out.
func (s *Snapshots) AddStale(steps int) {
	for len(s.Stale) <= steps {
		s.Stale = append(s.Stale, 0)
	}
	s.Stale[steps]++
}

// Cost is what one stage or callback took in one tick.
type Cost struct {
	Name  string        `json:"name"`
	Calls int           `json:"calls"`
	Spent time.Duration `json:"spent"`
	// Stage is the stage that a system ran in.
	Stage string `json:"stage,omitempty"`
}

// Failure is a callback that threw or went over its budget.
type Failure struct {
	System   string `json:"system"`
	Message  string `json:"message"`
	Location string `json:"location,omitempty"`
	// Halted says that the callback did not return, and was stopped.
	Halted bool `json:"halted,omitempty"`
	// Disabled says that this was the failure that switched the callback off.
	Disabled bool `json:"disabled,omitempty"`
}
