package evidence

import "simulate.example/simulate/internal/model/layout"

// Request asks the server what happened around one body.
type Request struct {
	// Player names the room.
	Player int   `json:"player"`
	From   int64 `json:"from"`
	To     int64 `json:"to"`
	// Serials are always included. The first is the body in question.
	Serials []uint32 `json:"serials"`
	// Nearest adds each body that was among so many closest to it at some step.
	Nearest int `json:"nearest"`
	// Writes asks for Truth.Writes. The first servers do not know of them, and the first bots cannot read them.
	Writes bool `json:"writes,omitempty"`
}

// MaxNearest bounds Request.Nearest, and the bodies in one answer.
const MaxNearest = 512

// Truth is the server's account of the requested steps that it still holds.
type Truth struct {
	From int64 `json:"from"`
	// Steps are consecutive. Each lists its bodies in creation order.
	Steps [][]Fact `json:"steps"`
	// Everyone says that no body of the room was left out.
	Everyone bool `json:"everyone"`
	// Writes are the latest that room code made to the body in question.
	Writes []Write `json:"writes,omitempty"`
	// Labels has one for each of Steps, if the server acknowledges inputs. Several may then share a number.
	Labels []Label `json:"labels,omitempty"`
}

// Label is a step's own number, and the last of the asking player's inputs that had been applied when it ended.
type Label struct {
	Step  int64 `json:"step"`
	Input int64 `json:"input"`
}

// Write is what one line of room code did to a body, ahead of each step From one To another.
type Write struct {
	// Hook is empty for the room's own doing, such as a respawn.
	Hook     string `json:"hook,omitempty"`
	Location string `json:"location,omitempty"`
	// Fields has a bit for each that was set. With none, the code had the body itself, and may have changed any.
	Fields uint64 `json:"fields,omitempty"`
	From   int64  `json:"from"`
	To     int64  `json:"to"`
}

// Fact is one body in one step, unrounded.
type Fact struct {
	Serial     uint32 `json:"serial"`
	Collection int    `json:"collection"`
	ID         string `json:"id"`
	// Before is the body as the step began. It is nil unless room code wrote
	// the body or made it, and the step otherwise began where the last ended.
	Before layout.Vector `json:"before,omitempty"`
	After  layout.Vector `json:"after"`
	// Applied is the row that the step's intents came from.
	Applied []float64 `json:"applied"`
	// Missed says that the owner's input had not arrived, and Overridden that
	// room code replaced it.
	Missed     bool `json:"missed,omitempty"`
	Overridden bool `json:"overridden,omitempty"`
	// Held says that the step was for other bodies' inputs, and left this one where it began.
	Held bool `json:"held,omitempty"`
	// Moved says that Before is no write: the body moved in steps that this account leaves out.
	Moved bool `json:"moved,omitempty"`
}

// Find returns a body's fact at a step, or nil.
func (t *Truth) Find(step int64, serial uint32) *Fact {
	facts := t.At(step)
	for i := range facts {
		if facts[i].Serial == serial {
			return &facts[i]
		}
	}
	return nil
}

// At returns the facts of a step, or nil.
func (t *Truth) At(step int64) []Fact {
	if step < t.From || step >= t.From+int64(len(t.Steps)) {
		return nil
	}
	return t.Steps[step-t.From]
}
