package core

import (
	"time"

	"simulate.example/simulate/internal/game"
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
	missed      bool // the last step ran with other intents than its own input's
	latch       latch

	// queue is set if inputs name no step. Then held says that this step has none for the
	// player's bodies, and applied has the last input applied in each step of the room's truth.
	queue   *inputQueue
	held    bool
	applied []int64

	// header holds the running totals and the echo for the next snapshot.
	header wire.Header
}

func newClient(player int, g *game.Game) *client {
	width := len(g.Layout.Input)
	c := &client{player: player, lastInput: make([]float64, width), latch: newLatch(g)}
	if settings := &g.Scenario.Server; settings.Acknowledges() {
		c.queue, c.applied, c.header.Acknowledges = newInputQueue(settings, width), make([]int64, truthLength(settings)), true
	} else {
		c.inputValues = make([]float64, inputWindow*width)
	}
	return c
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
	if c.queue != nil {
		c.enqueue(in)
		return
	}
	for i := range in.Count {
		step, input := in.Step-int64(in.Count-1-i), in.Values[i*len(c.lastInput):]
		if at := &c.inputSteps[step%inputWindow]; step > done && step <= done+inputWindow {
			*at = step
			copy(c.slot(step), input)
		} else if step <= done && *at < step {
			*at = step
			c.latch.keep(input)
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
	if c.steering {
		c.header.InputsDue++
	}
	if c.steering && !arrived {
		c.header.InputsLate++
	}
	return c.lastInput, arrived
}
