// Package room is one room of a server: its rows, the world that moves them,
// and the game's server-only rules, as one method for each stage of a tick.
//
// It knows nothing of connections, snapshots or when a tick is due.
package room

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/server/luascript"
	"simulate.example/simulate/world"
)

// Config describes a room.
type Config struct {
	Game *game.Game
	Host engine.Host
	// Number tells the rooms of a server apart, and seeds this one.
	Number int
	// Step is the last finished step.
	Step int64
	// Clock times the callbacks. If it is nil they cost nothing.
	Clock measure.Clock
	// Journal, if set, is told all that the room does to its world.
	Journal *journal.RoomWriter
}

// Room is one room. Each stage returns a [*fault.Fault] if the room cannot go on.
type Room struct {
	holding holding
	game    *game.Game
	host    engine.Host
	clock   measure.Clock
	world   engine.World
	step    int64
	fault   error

	// untapped is world without the journal.
	untapped   engine.World
	closeRules func()
	journal    *journal.RoomWriter

	// Rooms draw spawn values apart from what rules draw, so neither shifts the other.
	spawns, random *rand.Rand

	tables    []table // by collection index
	entities  []*Entity
	stale     bool // entities and tables still list removed rows
	serial    uint32
	slots     int
	freeSlots []int
	// asked is what the last step wants removed and made.
	asked engine.Spawns

	players       map[int][]*Entity
	arrivals      []arrival
	inbox, events []world.Event
	dying         []*Entity
	history       history

	script script
	lua    *luascript.Scripts
	guards []*guard
	author author
	// stepperUses are when room code took the stepper, through which it may write any body.
	stepperUses []writeRun
	failures    []measure.Failure
	tally       measure.Tally
}

// New opens a world, makes the rows that the server owns, and runs Opened.
func New(config Config) (*Room, error) {
	scenario := config.Game.Scenario
	if err := requireSharedSteps(config.Game); err != nil {
		return nil, err
	}
	r := &Room{
		game: config.Game, host: config.Host, clock: config.Clock, step: config.Step, journal: config.Journal,
		spawns:  rng.New(scenario.Seed, config.Number, "room spawns"),
		random:  rng.New(scenario.Seed, config.Number, "room rules"),
		players: map[int][]*Entity{},
		history: history{frames: make([]frame, scenario.Server.History+1), first: config.Step},
	}
	r.openWorld()
	for _, c := range r.game.Layout.Collections {
		r.tables = append(r.tables, table{layout: c, byID: map[string]*Entity{}})
		for i := range c.Count {
			r.create(c, strconv.Itoa(i), -1, c.NewRow(r.spawns), r.spawns)
		}
	}
	if err := r.openRules(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Room) openWorld() {
	r.untapped = r.host.Open(engine.Options{Side: world.Server, QueryCap: r.game.Scenario.Server.QueryCap, Tally: &r.tally})
	r.tapWorld(journal.Open)
}

// Wake rebuilds the world and the rules from the rows as the wire carries them.
// Whatever either kept outside the rows is lost.
func (r *Room) Wake() error {
	r.Close()
	r.openWorld()
	for _, e := range r.Entities() {
		if e.Slot >= 0 {
			e.build()
			e.woken = true
		}
	}
	return r.openRules()
}

// Close ends the room's world. The host stays open.
func (r *Room) Close() {
	if r.world.Close(); r.closeRules != nil {
		r.closeRules()
	}
}

// Step is the number of the last finished step.
func (r *Room) Step() int64 { return r.step }

// Post queues an event for the next tick's Update and what follows it.
func (r *Room) Post(event world.Event) { r.inbox = append(r.inbox, event) }

// Events implements [world.Room].
func (r *Room) Events() []world.Event { return r.events }

// Stepper implements [world.Room].
func (r *Room) Stepper() world.Stepper {
	r.noteWrite(&r.stepperUses, 0)
	return r.world.Stepper()
}

// Random implements [world.Room].
func (r *Room) Random() float64 { return r.random.Float64() }

// Account adds what the room's code did since the last call to a tick.
// A gauge is a level, so it is added again every tick until it changes.
func (r *Room) Account(into *measure.Tick) {
	for _, g := range r.guards {
		if g.cost.Calls == 0 {
			continue
		}
		if i := slices.IndexFunc(into.Systems, func(c measure.Cost) bool { return c.Name == g.cost.Name }); i >= 0 {
			into.Systems[i].Calls += g.cost.Calls
			into.Systems[i].Spent += g.cost.Spent
		} else {
			into.Systems = append(into.Systems, g.cost)
		}
		g.cost.Calls, g.cost.Spent = 0, 0
	}
	if r.lua != nil {
		r.lua.Account(&into.Scripts)
	}
	into.Failures = append(into.Failures, r.failures...)
	into.Add(&r.tally)
	r.failures, r.tally.Sites, r.tally.Counters = r.failures[:0], r.tally.Sites[:0], r.tally.Counters[:0]
	r.tally.Overflows = r.tally.Overflows[:0]
}

// fail ends the room, unless err is nil. The first fault stands.
func (r *Room) fail(err error) {
	if r.fault == nil {
		r.fault = err
	}
}

// collect finishes the calls to the world, and reports whether the room lives.
func (r *Room) collect() bool {
	r.fail(r.host.Collect())
	return r.fault == nil
}
