// Package fault describes a world that cannot go on. It knows nothing of how a world is run.
package fault

// The kinds of Fault.
const (
	Crash            = "crash"
	Hang             = "hang"
	NonFinite        = "non-finite"
	Nondeterministic = "nondeterministic"
)

// Fault is a world that cannot go on. It ends a run as a world fault.
type Fault struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
	// Location is the user's file:line, and Stack the world's own frames, where known.
	Location string `json:"location,omitempty"`
	Stack    string `json:"stack,omitempty"`
	// Step, Body and Field are zero where unknown.
	Step  int64  `json:"step,omitempty"`
	Body  string `json:"body,omitempty"`
	Field string `json:"field,omitempty"`
}

func (f *Fault) Error() string {
	if f.Location == "" {
		return f.Message
	}
	return f.Location + ": " + f.Message
}
