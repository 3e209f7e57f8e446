package engine

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"simulate.example/simulate/world"
)

// nativeScript runs a Go behaviour, and is its controls.
type nativeScript struct {
	host     *nativeHost
	random   *rand.Rand
	behavior world.Behavior
	decision *Decision
}

func (s *nativeScript) Decide(view *world.View, into *Decision) {
	if s.host.fault != nil {
		return
	}
	defer s.host.catch()
	s.decision, view.Random = into, s.random
	s.behavior(view, s)
}

func (s *nativeScript) Set(intent string, value float64) {
	known := false
	for i, field := range s.host.schema.Input {
		if field.Name == intent {
			s.decision.Input[i], known = value, true
		}
	}
	if !known {
		panic(fmt.Sprintf("the behavior set %q, which is not an intent of an owned collection", intent))
	}
}

func (s *nativeScript) Send(name string, data any) {
	encoded, err := json.Marshal(data)
	if err != nil {
		panic(fmt.Sprintf("the data of event %q: %v", name, err))
	}
	s.decision.Events = append(s.decision.Events, world.Event{Name: name, Data: encoded})
}

func (s *nativeScript) Close() {}
