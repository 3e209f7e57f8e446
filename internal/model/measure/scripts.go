package measure

import "time"

// Scripts is what the Lua scripts of all rooms did in one tick.
type Scripts struct {
	Spent time.Duration `json:"spent,omitempty"`
	Calls []ScriptCall  `json:"calls,omitempty"`
	// Lines has the instructions of each "file:line". It is nil if no room has scripts.
	Lines     map[string]int `json:"lines,omitempty"`
	HeldBytes int            `json:"held_bytes,omitempty"`
}

// ScriptCall is one call of the system or hook with a name.
type ScriptCall struct {
	Name         string `json:"name"`
	Instructions int    `json:"instructions"`
}

// Emptied returns no calls, in the same memory.
func (s *Scripts) Emptied() Scripts {
	clear(s.Lines)
	return Scripts{Calls: s.Calls[:0], Lines: s.Lines}
}

// Frame is a tick as the scripts' profiler divides it. Sim is the whole.
type Frame struct{ Sim, Script, Physics, Network time.Duration }

// Frame divides the tick's work.
func (t *Tick) Frame() Frame {
	frame := Frame{Sim: t.Work, Script: t.Scripts.Spent}
	for _, stage := range t.Stages {
		switch stage.Name {
		case "step":
			frame.Physics += stage.Spent
		case "receive", "snapshot":
			frame.Network += stage.Spent
		}
	}
	return frame
}
