package extern

import (
	"encoding/json"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern/frame"
)

// inspectedWorld is the [engine.Inspector] of a world in our own Node host.
type inspectedWorld struct{ *remoteWorld }

func (w inspectedWorld) Variables(into *[]engine.Variable) {
	w.begin(frame.ListVariables).U32(engine.MaxVariables)
	w.host.await(awaited{variables: into})
}

func (w inspectedWorld) SetVariables(variables []engine.Variable) {
	if len(variables) > 0 {
		message, _ := json.Marshal(variables) // numbers and strings always encode
		w.begin(frame.SetVariables).U32(engine.MaxVariables).Text(string(message))
	}
}

func readVariables(r *frame.Reader, into *[]engine.Variable) {
	*into = nil
	for r.Left() > 0 {
		*into = append(*into, engine.Variable{Slot: int(int32(r.U32())), Path: string(r.Bytes()), Value: string(r.Bytes())})
	}
}
