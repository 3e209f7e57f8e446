package wasm

import (
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
)

// inspected is the [engine.Inspector] of an instance. It lists the game's variables, and not those of its solver.
type inspected struct {
	engine.Saver
	stepper *stepper
}

func inspect(w engine.World) engine.World {
	switch s := w.Stepper().(type) {
	case *stepper:
		return inspected{engine.AsSaver(w), s}
	case cullingStepper:
		return inspected{engine.AsSaver(w), s.stepper}
	}
	return w // it failed to open
}

func (w inspected) Create(slot int, collection *layout.Collection, id string, row []float64) {
	w.Saver.Create(slot, collection, id, row)
	if b, made := w.Body(slot).(*body); made {
		b.slot = slot
	}
}

func (w inspected) Variables(into *[]engine.Variable) {
	cells := w.stepper.cells()
	*into = make([]engine.Variable, len(cells))
	for i, c := range cells {
		(*into)[i] = engine.Variable{Slot: c.place.Slot, Path: c.place.Path, Value: c.read(w.stepper.memory)}
	}
}

func (w inspected) SetVariables(variables []engine.Variable) {
	w.stepper.tampered.Store(true)
	values := make(map[engine.Variable]string, len(variables))
	for _, v := range variables {
		values[engine.Variable{Slot: v.Slot, Path: v.Path}] = v.Value
	}
	for _, c := range w.stepper.cells() {
		if value := values[c.place]; value != "" {
			c.write(w.stepper.memory, value)
		}
	}
}
