// Package engine is how the rest of simulate drives a world, whatever language
// it is written in.
//
// Calls are batched. A caller issues writes, steps and reads for many worlds and
// then collects once: a Go world runs each call at once, and a world in another
// process gets them all as one frame. So no call returns a result.
package engine

import (
	"math"
	"math/rand/v2"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
)

// Host runs any number of worlds for one goroutine.
type Host interface {
	Open(options Options) World
	// Script starts a user-written behaviour for one bot.
	Script(name string, random *rand.Rand) Script
	// Collect finishes every call so far and fills their results. Its error is
	// a [*Fault], after which the host does nothing.
	Collect() error
	// Impurities returns the reads of randomness and clocks that audited worlds
	// made since the last call, where the language lets us see them.
	Impurities() []Impurity
	// Stepped reports whether a world has begun a step since the last call. It is for a watchdog's goroutine.
	Stepped() bool
	// PID is the process that runs the worlds, or 0 for this one.
	PID() int
	Close() error
}

// Options describe one world.
type Options struct {
	Side world.Side
	// QueryCap is the most hits a query returns. 0 lifts the cap.
	QueryCap int
	// Tally, if set, receives the world's queries and metrics by the next Collect.
	Tally *measure.Tally
	// Audit is for the checks: pose buffers start as Unfilled, impure reads are
	// noted, and all audited worlds of a host share one copy of the module.
	Audit bool
	// EveryProxy keeps the proxies that a [world.ProxyCuller] would do without.
	EveryProxy bool
	// Inspect asks for an [Inspector], which may be slower. It does not go with Audit.
	Inspect bool
}

// World is one stepper. The caller numbers its bodies with small slots, which
// it may reuse. Arguments but a pin are copied before a call returns.
type World interface {
	// Create makes a body and writes the row's pose and state to it. If the
	// stepper makes none, the slot just keeps what is written to it.
	Create(slot int, collection *layout.Collection, id string, row []float64)
	Remove(slot int)
	// SetRow replaces the record that the body's intents are applied from.
	SetRow(slot int, row []float64)
	// Write sets the pose and then the state.
	Write(slot int, vector layout.Vector)
	// Pin makes the body a proxy for good, or moves one. The world may keep the
	// pointer, so after a change to the pin, call layout.Pin again before the slot is used.
	Pin(slot int, pin *layout.Pin)
	// Configure passes on a room's settings.
	Configure(settings *world.Settings)
	// Update runs the stepper's once-per-tick hook.
	Update(dt float64)
	// Step computes the given step. In creation order it places each proxy and
	// applies each other body's intents; then the physics update and step run.
	Step(step int64, dt float64)
	// Read fills into by the next Collect.
	Read(slot int, into layout.Vector)
	// ReadSpawns fills into, by the next Collect, with what the last step asked for.
	// Call it only if the schema has a spawnable collection.
	ReadSpawns(into *Spawns)
	// Stepper and Body give room code the game's own objects. For a world in
	// another process they are handles that only its own rules understand.
	Stepper() world.Stepper
	Body(slot int) world.Body
	Close()
}

// Warmer is a World in this process's memory. With many bots, each one's has
// left the processor's cache by its next turn, and Warm fetches it all at once.
type Warmer interface{ Warm() }

// Script is one bot's user-written behaviour.
type Script interface {
	// Decide shows it a view, and by the next Collect has updated the decision.
	Decide(view *world.View, into *Decision)
	Close()
}

// Decision is what a script wants.
type Decision struct {
	// Input is laid out as the schema's Input, unrounded. What the script does not set stays.
	Input []float64
	// Events gains the name and data of each event it sends.
	Events []world.Event
}

// Unfilled is what an audited world reads in a channel that ReadPose skipped.
// It is finite because JavaScript does not keep the payload of a NaN.
const Unfilled = -math.MaxFloat64 / 3

// Impurity is one place where a world read randomness or a clock.
type Impurity struct {
	// Kind is "random" or "clock".
	Kind string
	// Call is what was read, such as "Math.random".
	Call string
	// Location is the user's file:line, or empty.
	Location string
}
