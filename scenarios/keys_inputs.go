package scenarios

import "strings"

// MaxInputQueue is the most inputs of one bot that a server keeps waiting.
const MaxInputQueue = 4096

// Acknowledges reports whether inputs name no step, so that each snapshot says which was applied last.
func (s Server) Acknowledges() bool { return s.Inputs == "queue" || s.Inputs == "newest" }

// Latched lists the intents that Latch names.
func (s Server) Latched() []string {
	return strings.FieldsFunc(s.Latch, func(r rune) bool { return r == ',' })
}

// Wrote reports whether the file or an override gave a key, by its dotted path.
func (s *Scenario) Wrote(key string) bool {
	_, written := s.places[key]
	return written
}

func (s *Server) inputKeys() []key {
	latched := s.Latched()
	latch := list(&latched, text).atMost(maxEntries).then(func(*node) { s.Latch = strings.Join(latched, ",") })
	return []key{
		{"inputs", choice(&s.Inputs, "input model", "step", "queue", "newest").shownIf(s.Acknowledges()),
			"How the server takes inputs: each for the step it names (the default), each once and in order, or only the newest."},
		{"inputs_per_tick", integer(&s.InputsPerTick, 0, MaxInputQueue).shownIf(s.InputsPerTick > 0), "The most inputs of one bot that a queue gives to one step. 0: all."},
		{"input_queue", integer(&s.InputQueue, 0, MaxInputQueue).shownIf(s.InputQueue > 0), "The most inputs of one bot that wait; past it the oldest is dropped. 0: 4,096."},
		{"latch", latch, "Intents whose press is kept until a step has used it."},
	}
}
