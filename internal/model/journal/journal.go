// Package journal encodes all that a server does to its rooms' worlds, and what
// each step gave, as docs/guides/recordings.md lays it out. Each number is stored as its
// distance from a guess, so a journal can only be read from its start.
//
// It knows nothing of files, connections or rules.
package journal

import (
	"math"
	"slices"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// Kind is what a call did. The values are stored.
type Kind byte

// The kinds of call.
const (
	// Open starts a room's world. A wake is a Close and an Open.
	Open Kind = iota + 1
	// Resume is Open for a room that was already running when the journal began.
	Resume
	Close
	Create
	Remove
	SetRow
	// Write is room code setting a body through its row.
	Write
	// Began is a body as a step found it, when that is not how the last one left it.
	Began
	Configure
	Update
	Step
	// Failed is a step from which the world did not come back.
	Failed

	// enter names the room of the calls that follow.
	enter
	// reconfigure is Configure with the same settings as before.
	reconfigure
	// byStep says that the last step asked for the Create or Remove that follows.
	byStep
)

// Body is a body as the journal last saw it.
type Body struct {
	Collection *layout.Collection
	ID         string
	// Row is the record that its intents come from.
	Row    []float64
	Vector layout.Vector
	// trend is what the last step added to the bits of each entry.
	trend []uint64
}

func newBody(collection *layout.Collection, id string) *Body {
	return &Body{
		Collection: collection, ID: id, Row: make([]float64, len(collection.Fields)),
		Vector: make(layout.Vector, collection.Width()), trend: make([]uint64, collection.Width()),
	}
}

// Bits is how values are compared. Every NaN is one value, since JavaScript keeps no payload.
func Bits(value float64) uint64 {
	if math.IsNaN(value) {
		return 0x7ff8 << 48
	}
	return math.Float64bits(value)
}

func sameBits(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return Bits(x) == Bits(y) })
}

// maxID is the most bytes of an id that are kept. A server stops at one far shorter.
const maxID = 512

// singleShift is how many low bits are zero in a float64 that came from an f32.
const singleShift = 29

// Hash is a state hash. It starts at zero.
type Hash uint64

// Add takes in one body.
func (h *Hash) Add(vector layout.Vector) {
	sum := uint64(*h)
	for _, value := range vector {
		sum = (sum ^ Bits(value) + 1) * 0x9e3779b97f4a7c15
		sum ^= sum >> 32
	}
	*h = Hash(sum)
}

func settingsNumbers(s *world.Settings) []*float64 {
	return []*float64{&s.Gravity.X, &s.Gravity.Y, &s.Gravity.Z, &s.SleepSpeed}
}
