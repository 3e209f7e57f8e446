package world

import (
	"encoding/json"
	"time"
)

// Rules is the server-only code of one room. Every field is optional.
//
// A tick runs Update, the default systems, Joined and Left, the death checks
// and the settings; then, in each pass, the inputs, PhysicsUpdate, the physics
// systems and the step; then transforms, welds, lifetimes, Died and respawns.
//
// A call that panics, or outlasts the scenario's callback budget, has failed.
// Five failures running disable that callback, which fails the run.
type Rules struct {
	// Opened runs before the first tick, and again after a wake. A panic in it
	// ends the run.
	Opened func(room Room)
	// Update runs once per tick, with the seconds since the last one.
	Update func(room Room, dt float64)
	// PhysicsUpdate runs before each step, with the fixed timestep.
	PhysicsUpdate func(room Room, dt float64)
	Systems       []System
	// Joined runs once a player's rows exist, and Left before they go.
	Joined, Left func(room Room, player int)
	// Died runs at the end of the tick in which a death check caught the row.
	Died func(room Room, row Row, cause Death)
	// Respawned runs once a dead row has its fresh spawn values, and may change
	// them. The row lay at from until then.
	Respawned func(room Room, row Row, from Pose)
	// Mortal lists the collections that the death checks cover.
	Mortal []Mortal
	// Settings, if set, are pushed to the stepper before each tick's passes.
	// Room code changes them through this pointer.
	Settings *Settings
}

// Phase says when a system runs.
type Phase string

// The phases.
const (
	DefaultPhase Phase = "default" // once per tick, after Update
	PhysicsPhase Phase = "physics" // once per pass, after PhysicsUpdate
)

// System is a named loop over one collection. Its cost is reported by name.
type System struct {
	Name string
	// Phase is DefaultPhase if empty.
	Phase Phase
	// Collection may be empty, for a system that needs no rows.
	Collection string
	// Fields are the columns that Run gets, in this order.
	Fields []string
	Run    func(room Room, query Query, dt float64)
}

// Query is a collection as packed columns: Columns[f][i] belongs to Rows[i].
// Changes to a column are written to the rows when the system returns.
type Query struct {
	Rows    []Row
	Columns [][]float64
}

// Mortal sets up the death checks of one collection. A transform that is not
// finite always kills.
type Mortal struct {
	Collection string
	// Health names a field that kills at 0 or less. It may be empty.
	Health string
	// FallHeight, if set, kills a body whose y is below it.
	FallHeight *float64
	// RespawnAfter is the time until the row returns with fresh spawn values.
	// If it is negative the row is removed.
	RespawnAfter time.Duration
}

// Death is why a row died.
type Death string

// The causes of death.
const (
	NoHealth         Death = "health"
	Fell             Death = "fall"
	InvalidTransform Death = "invalid-transform"
)

// Room is what rules see and change. Only simulate implements it, and it may grow.
type Room interface {
	// Step is the number of the last finished step.
	Step() int64
	// Rows lists a collection in creation order. Do not keep or change the slice.
	// Rows may be added and removed while ranging over it.
	Rows(collection string) []Row
	// Row finds one row, or returns nil.
	Row(collection, id string) Row
	// Add makes a server-owned row from spawn values and then the given ones.
	// An empty id gets a fresh one.
	Add(collection, id string, values map[string]float64) Row
	// Events are those that arrived for this tick. They are gone after it.
	Events() []Event
	// Rewind returns the stored poses nearest to a step.
	Rewind(step int64) Past
	// Stepper is the room's own world.
	Stepper() Stepper
	// Random returns the next number in [0, 1) of the room's seeded stream.
	Random() float64
}

// Row is one entity of a room. Only simulate implements it, and it may grow.
type Row interface {
	Collection() string
	ID() string
	// Owner is the bot number of the player who steers the row, if any.
	Owner() (player int, owned bool)
	Get(field string) float64
	// Set changes a field, rounded to its type. A pose or state field reaches the
	// body as the next step begins. On an intent of an owned row it overrides the
	// owner's input for that step. Get and Set panic on a field that the row lacks.
	Set(field string, value float64)
	// Pose is where the last step left the body, unrounded, with what was set since.
	Pose() Pose
	SetPose(pose Pose)
	// Body is what the stepper's CreateBody returned, where it can leave
	// results for the rules to read before the next step.
	Body() Body
	// Dead reports whether the row is waiting to respawn. Its body is still stepped.
	Dead() bool
	// SetParent makes the row follow parent at a local position and rotation.
	// A nil parent frees it.
	SetParent(parent Row, local Pose)
	// Weld makes the row follow another from where it stands now.
	// A nil row, or the other's removal, frees it.
	Weld(to Row)
	// SetLifetime removes the row after so much game time.
	SetLifetime(lifetime time.Duration)
	// Remove takes the row and its children out of the room.
	Remove()
}

// Event is a reliable message from a bot.
type Event struct {
	Name   string `json:"name"`
	Player int    `json:"player"`
	// Step is the step at which the bot was seeing other bodies: the one to rewind to.
	Step int64           `json:"step"`
	Data json.RawMessage `json:"data,omitempty"`
}

// Past is a room at an earlier step. It is valid until the callback returns.
type Past interface {
	// Step is the step that was found, and Requested the one asked for.
	Step() int64
	Requested() int64
	// Clamped reports whether the request lay outside the kept history.
	Clamped() bool
	Pose(collection, id string) (pose Pose, existed bool)
}
