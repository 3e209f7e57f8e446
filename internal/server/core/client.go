package core

import (
	"time"

	"simulate.example/simulate/internal/net/wire"
)

// inputWindow is how many steps ahead an input may be. Earlier arrivals are dropped.
const inputWindow = 256

// client is what the server keeps for one player.
type client struct {
	player int
	room   *hostedRoom
	view   view

	// The input for a step waits at step % inputWindow.
	inputSteps  [inputWindow]int64
	inputValues []float64
	lastInput   []float64
	steering    bool // an input has been applied, so each step now wants one
	fed         bool // the last step had its input

	// header holds the running totals and the echo for the next snapshot.
	header wire.Header
}

func newClient(player, inputWidth int) *client {
	return &client{
		player:      player,
		inputValues: make([]float64, inputWindow*inputWidth),
		lastInput:   make([]float64, inputWidth),
	}
}

func (c *client) slot(step int64) []float64 {
	width := len(c.lastInput)
	return c.inputValues[int(step%inputWindow)*width:][:width]
}

// receive buffers the inputs that are still to come after the step that is done.
func (c *client) receive(in *wire.Input, done int64, arrived time.Duration) {
	c.header.Received++
	if in.Sequence > c.header.Echo {
		c.header.Echo, c.header.EchoArrived = in.Sequence, arrived
	}
	c.view.acknowledge(in.Ack, in.Missing, arrived)
	for i := range in.Count {
		if step := in.Step - int64(in.Count-1-i); step > done && step <= done+inputWindow {
			c.inputSteps[step%inputWindow] = step
			copy(c.slot(step), in.Values[i*len(c.lastInput):])
		}
	}
	if in.Count == 0 || in.Step > done || in.Sequence < c.header.Echo {
		return
	}
	// Too late for its step, but the newest word from this player: what to repeat.
	copy(c.lastInput, in.Values[(in.Count-1)*len(c.lastInput):])
	c.steering = true
}

// take returns the input for a step, and counts it as late if it is not there.
func (c *client) take(step int64) (input []float64, arrived bool) {
	if arrived = c.inputSteps[step%inputWindow] == step; arrived {
		copy(c.lastInput, c.slot(step))
		c.steering = true
	}
	c.fed = arrived
	if c.steering {
		c.header.InputsDue++
	}
	if c.steering && !arrived {
		c.header.InputsLate++
	}
	return c.lastInput, arrived
}
