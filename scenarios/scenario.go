// Package scenarios reads scenario files and holds the built-in ones. It knows
// what a run asks for, and nothing of how one is carried out.
package scenarios

import (
	"path/filepath"
	"strings"
	"time"

	"simulate.example/simulate/world"
)

// Scenario is a run as a user describes it, with defaults filled in.
// It survives a round trip through encoding/json.
type Scenario struct {
	// File is where it was read from, or a built-in's name.
	File string
	// Dir is the absolute folder that its paths are relative to.
	Dir string

	World World
	// Room is the path of the module of server-only rules.
	Room   string
	Params map[string]any
	// Scripts are Lua files that run in each room, or the names of built-in ones.
	Scripts     []string     `json:",omitempty"`
	EventTables []EventTable `json:",omitempty"`
	// Shapes, by collection, replace those of the schema.
	Shapes map[string]world.Shape `json:",omitempty"`
	// Schema, if given, replaces the world's own.
	Schema world.Schema

	Bots int
	Seed uint64
	// Bots join over Ramp. Warmup follows the last join, and then Duration is measured.
	Ramp, Warmup, Duration time.Duration

	Server Server
	// Adapter, if set, carries the bots to a team's own server at ServerURL, which ServerCommand starts.
	Adapter       Adapter  `json:",omitzero"`
	ServerURL     string   `json:",omitempty"`
	ServerCommand []string `json:",omitempty"`
	// Play applies to the bots that are in no cohort.
	Play
	Cohorts    []Cohort
	Events     []Event
	Check      Check
	Diagnosis  Diagnosis
	Thresholds []string

	// places has the origin of each key that was written, by its dotted path.
	places    map[string]place
	source    []byte
	overrides []string
}

// Source returns the bytes that the scenario was read from.
func (s *Scenario) Source() []byte { return s.source }

// Overrides returns the "key=value" changes that the scenario was read with.
func (s *Scenario) Overrides() []string { return s.overrides }

// Path returns the file that a path in the scenario names. Either slash parts
// folders, since one file serves a team's Windows desks and its Linux CI.
func (s *Scenario) Path(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.Dir, name)
}

// IsModule reports whether a name is that of a TypeScript or JavaScript file.
func IsModule(name string) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx":
		return true
	}
	return false
}

// World says where the game comes from. Exactly one source is set.
type World struct {
	// Name is a world that is compiled into the binary.
	Name string
	// Module is the path of a TypeScript or JavaScript file.
	Module string
	// Lua is the path of a plain game in Lua.
	Lua string `json:",omitempty"`
	// Exec is a program that speaks the frame protocol, and its arguments.
	Exec []string
	// Wasm is the path of a WebAssembly module. Only it goes with Data, the one folder that it may
	// read, and MemoryMB, the most memory of each of its worlds, where 0 is 256.
	Wasm     string `json:",omitempty"`
	Data     string `json:",omitempty"`
	MemoryMB int    `json:",omitempty"`
}

// Server is the `server` section.
type Server struct {
	// TickRate is in ticks a second. 0 takes the world's timestep, else 60.
	TickRate      float64
	SnapshotEvery int
	// MaxPasses and MaxFrameTime limit catch-up. 0 is unbounded.
	MaxPasses    int
	MaxFrameTime time.Duration
	// RoomSize is the bots in each room. 0 is one room.
	RoomSize int
	// VisibleBodies is how many of the nearest other bodies a client is sent. 0 is all.
	VisibleBodies int
	// MissingInput is "repeat" or "idle".
	MissingInput string
	QueryCap     int
	// History is the steps kept for rewind.
	History int
	// PassCost and BodyCost stand in for game code, per pass and per body in a pass.
	PassCost, BodyCost time.Duration
	// CallbackBudget is the longest that one call of room code may take.
	CallbackBudget time.Duration
	// InstructionBudget is as [Server.Instructions] gives it. 0 is the default.
	InstructionBudget int `json:",omitempty"`
	// SnapshotBytes is the most that one snapshot holds, over all its datagrams. 0 is one datagram.
	SnapshotBytes int `json:",omitempty"`
	// Inputs is "step", "queue" or "newest". Empty is "step".
	Inputs string
	// InputsPerTick and InputQueue bound a queue. 0 is no bound but [MaxInputQueue].
	InputsPerTick, InputQueue int
	// Latch names the intents whose press is kept until a step has used it, parted by commas.
	Latch string
}

// Play is how some bots connect, act and predict.
type Play struct {
	Network    Network
	Behavior   Behavior
	Prediction Prediction
	// Predict is false for bots that only interpolate.
	Predict bool
}

// Cohort is a named group of bots. Its Play is complete: what the file left out
// is the scenario's.
type Cohort struct {
	Name string
	// Share is a fraction of the bots. If it is 0, Count says how many.
	Share float64
	Count int
	Play
}

// Prediction is the `prediction` section. A nil field takes the world's export.
type Prediction struct {
	Epsilon            world.Epsilon
	MaxPredictedBodies *int
	SmoothingHalfLife  *time.Duration
	SmoothingSnapUnits *float64
	RenderLagTicks     *int
	// Rebase is "on-mismatch" or "always".
	Rebase string
	// Rollback is "world" or "rebuild". Anything else is "rows".
	Rollback string
	// Proxies is "latest", "interpolated" or "extrapolated".
	Proxies string
	// Timestep is the dt in seconds that a client passes to its step. 0 is the server's.
	Timestep        float64
	InputRedundancy int
	InputMargin     int
	// SendEvery is the ticks between a client's packets.
	SendEvery int
	// FrameRate is the frames that a client draws in a second. 0 is one in each tick.
	FrameRate float64
}

// Network is one bot's link to the server. The zero value is unimpaired.
type Network struct {
	// RTT is the added round trip, which varies by up to Jitter either way.
	RTT, Jitter time.Duration
	// Loss is the fraction of packets lost in each direction.
	Loss float64
	// Burst is the mean run of lost packets. At 1 or less, losses are independent.
	Burst float64
	// Reorder is the fraction of packets that later ones overtake.
	Reorder float64
}

// Behavior is how a bot chooses its intents.
type Behavior struct {
	// Script is one of the world's named behaviours, or the path of a module
	// that exports one. It replaces Intents.
	Script string
	// Intents has a pattern by intent name. Others get varied values that suit their type.
	Intents map[string]Pattern
}

// Pattern drives one intent. One of Choose, Between, Press and Seek is set;
// a constant is a Choose of one value.
type Pattern struct {
	Choose []float64
	// Words holds, by its index, each item of Choose that was written as a name, true or false.
	// The intent's type gives it its number.
	Words   map[int]string `json:",omitempty"`
	Between *world.Range
	// Press is how long the intent is 1 in each Every.
	Press time.Duration
	Seek  *Seek
	Every time.Duration
}

// Seek steers toward a coordinate: the intent is the way left to go, clamped to ±1.
type Seek struct {
	// Axis is "x", "y" or "z".
	Axis   string
	Target float64
}

// Event is something that happens during a run. One action is set.
type Event struct {
	// At counts from the start of measuring.
	At time.Duration
	// Stall makes one server tick take this long.
	Stall time.Duration
	// Blackout drops every packet of Cohort, or of all bots, for this long.
	Blackout time.Duration
	Cohort   string
	// Wake rebuilds each room's world from its rows.
	Wake bool
	// Reload starts the scripts afresh, and revives every callback that was disabled.
	Reload bool `json:",omitempty"`
	// Join adds bots, and Leave removes the newest.
	Join, Leave int
}

// Check is the `check` section.
type Check struct {
	// Allow lists the warning kinds that do not fail the check.
	Allow []string
	// Hash, if set, is the state hash that the world must give.
	Hash string
}

// Diagnosis is the `diagnosis` section.
type Diagnosis struct {
	// Off leaves every misprediction unexamined.
	Off bool
	// PerSecond is the most mispredictions examined per measured second.
	// 0 takes the default of the run's mode.
	PerSecond int
}
