// Package target is what the bots of a live run play against: our embedded server,
// ours on another machine, or a team's own. The rest of simulate asks only what
// a target can do, never which kind it is.
package target

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Target is a server that bots can join.
type Target interface {
	// Meet returns the game as this server has it, with a note for each difference. If the
	// server does not answer, the game is returned as it is, and a run of it says why.
	Meet(ctx context.Context, g *game.Game, load Load) (*game.Game, error)
	// Lacks says why the server does not have a capability, or nothing if it does. Call Meet first.
	Lacks(Capability) (why string)
	// Connect reaches the server for one run, calls play, and lets the server go.
	Connect(ctx context.Context, run *Run, play func(context.Context, *Server) error) error
}

// Load resolves a changed scenario against the game's world.
type Load func(*scenarios.Scenario) (*game.Game, error)

// Capability is something that not every server can do.
type Capability string

// The capabilities.
const (
	// Ticks is an account of each tick, and of what the server costs.
	Ticks Capability = "ticks"
	// Truth is an account of each body in recent steps, which proves causes. Without it they are found from snapshots.
	Truth Capability = "truth"
	// Journal is all that was done to the server's worlds, for a recording.
	Journal Capability = "journal"
	// Control is being stalled and woken.
	Control Capability = "control"
	// Shards is waiting for the bots of several processes, so that they measure one window.
	Shards Capability = "shards"
	// OwnCores is running on cores that the bots need not leave free.
	OwnCores Capability = "own cores"
)

// Run is what a target needs of the run that connects to it.
type Run struct {
	Game     *game.Game
	Recorder *collect.Recorder
	// Epoch is when the run's clock read 0. The run sets it before any bot joins.
	Epoch time.Time
	// Journal, if set, is given the server's steps.
	Journal JournalWriter
	// Gather, for one shard of several, is the bots of all shards, and Wait how long they may take to join.
	Gather int
	Wait   time.Duration
}

// Now reads the run's clock.
func (r *Run) Now() time.Duration { return time.Since(r.Epoch) }

// Server is a target that a run has reached. What it cannot do is nil.
type Server struct {
	// Join connects one bot. Any goroutine may call it.
	Join func(ctx context.Context, bot int) (Conn, error)
	// Watchers each run until their context ends, the world fails or the server is lost.
	Watchers []func(context.Context) error

	Ticks TickSource
	// Truth asks what happened in some steps.
	Truth func(context.Context, evidence.Request) (*evidence.Truth, error)
	// Control makes one tick last so long, rebuilds each room's world, or reloads its scripts.
	Control func(wire.Command)
	// Cost is set if the run started a team's own server, and so can measure its processes.
	Cost *usage.TreeMeter
	// AdapterPID is the process that holds the bots' connections, or 0 for this one.
	AdapterPID int
}

// TickSource follows a server's ticks into the run's recorder. Times are on the run's clock.
type TickSource interface {
	// SetWindow says when the run measures, once that is known.
	SetWindow(begin, end time.Duration)
	// Gathered delivers the end of the wait for other shards, once.
	Gathered() <-chan Gathering
	// Reported says whether the server has given its account up to a time, and
	// Outlasted whether it has finished all that it began before one.
	Reported(until time.Duration) bool
	Outlasted(end time.Duration) bool
	// Finish counts a tick that is still open, and returns what the server used
	// over the window, or nil if it did not say.
	Finish(end time.Duration) *usage.Usage
}

// Gathering says when the server stopped waiting for the shards' bots, and how many had come.
type Gathering struct {
	At   time.Duration
	Bots int
}

// Conn is one bot's connection. The bot's goroutine calls it, except that any may call Blackout.
type Conn interface {
	// Deliver gives the bot the snapshots that have arrived.
	Deliver(bot *bots.Bot) error
	// Send passes on the bot's inputs, if any are due. Like Post, it never blocks.
	Send(bot *bots.Bot, now time.Duration)
	Post(event world.Event) error
	// Amend adds to the bot's account of a turn what only the connection knows.
	Amend(turn *measure.Turn)
	Blackout(length time.Duration)
	// Err says why the connection has ended, and is nil until it has.
	Err() error
	Close(reason string)
}

// UnreachableError is a server that refused us, could not be reached, or was lost.
type UnreachableError struct{ error }

// Unreachable marks an error as the server's absence.
func Unreachable(err error) error { return &UnreachableError{err} }

func (e *UnreachableError) Unwrap() error { return e.error }

const never = time.Duration(math.MaxInt64)

// MarkUnmeasured says in a report what its target lacked, and takes out the figures that would
// otherwise read 0. Those that only ticks give are never recorded without them.
func MarkUnmeasured(t Target, rep *report.Report) {
	for _, capability := range []Capability{Ticks, Truth, Journal, Control, Shards} {
		if t.Lacks(capability) != "" {
			rep.ServerLacks = append(rep.ServerLacks, string(capability))
		}
	}
	if t.Lacks(Truth) != "" {
		omitUnseenCauses(rep)
	}
}

func omitUnseenCauses(rep *report.Report) {
	all := []*report.Mispredictions{rep.Mispredictions}
	for _, cohort := range rep.Cohorts {
		all = append(all, cohort.Mispredictions)
	}
	for _, m := range all {
		if m == nil {
			continue
		}
		for _, c := range []*report.Corrections{&m.Corrections, &m.Others} {
			maps.DeleteFunc(c.Causes, func(name string, _ int64) bool { return c.Count > 0 && slices.Contains(cause.Unseen, cause.Kind(name)) })
		}
	}
}
