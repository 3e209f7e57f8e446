package engine

import "simulate.example/simulate/world"

// Rehearse steps an empty world once, so that a host has loaded and compiled its
// code before anything is timed. The host keeps any fault for its next Collect.
func Rehearse(host Host, side world.Side, dt float64) {
	scratch := host.Open(Options{Side: side})
	scratch.Step(1, dt)
	scratch.Close()
	_ = host.Collect()
}
