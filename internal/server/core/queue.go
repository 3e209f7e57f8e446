package core

import (
	"cmp"

	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/server/room"
	"simulate.example/simulate/scenarios"
)

// inputQueue holds a player's inputs that name no step, until a step uses them.
type inputQueue struct {
	width, limit int
	// numbers and values are the inputs that wait, oldest first.
	numbers []int64
	values  []float64
	// newest is the highest number that has come.
	newest int64
	// taking is how many this pass has yet to apply.
	taking int
}

func newInputQueue(settings *scenarios.Server, width int) *inputQueue {
	if settings.Inputs == "newest" {
		return &inputQueue{width: width, limit: scenarios.MaxInputQueue}
	}
	return &inputQueue{width: width, limit: cmp.Or(settings.InputQueue, scenarios.MaxInputQueue)}
}

// enqueue takes the inputs that have not come before. A full queue drops its oldest.
func (c *client) enqueue(in *wire.Input) {
	q := c.queue
	for i := range in.Count {
		number := in.Step - int64(in.Count-1-i)
		if number <= q.newest {
			continue
		}
		if len(q.numbers) == q.limit {
			c.dropOldest()
		}
		q.newest, q.numbers, q.values = number, append(q.numbers, number), append(q.values, in.Values[i*q.width:][:q.width]...)
	}
}

func (c *client) dropOldest() {
	q := c.queue
	c.latch.keep(q.values[:q.width])
	q.numbers, q.values = q.numbers[1:], q.values[q.width:]
}

// dequeue returns the oldest input, and acknowledges it. Those before it that no step used, lost ones too, were dropped.
func (c *client) dequeue() []float64 {
	q, h := c.queue, &c.header
	h.Dropped, h.Applied = h.Dropped+q.numbers[0]-h.Applied-1, q.numbers[0]
	copy(c.lastInput, q.values)
	q.numbers, q.values, c.steering = q.numbers[1:], q.values[q.width:], true
	return c.lastInput
}

func (c *client) steer(input []float64) {
	input, _ = c.latch.apply(input)
	c.room.SetInput(c.player, input)
}

// applyNewest gives each player's newest input to the step. One who has sent nothing new gets the last again.
func (s *Server) applyNewest(r *hostedRoom) {
	for _, c := range r.clients {
		c.header.Queued = max(c.header.Queued, int64(len(c.queue.numbers)))
		for len(c.queue.numbers) > 1 {
			c.dropOldest()
		}
		if len(c.queue.numbers) > 0 {
			c.steer(c.dequeue())
		} else if c.steering {
			c.header.Repeated++
			c.steer(s.standIn(c))
		}
		c.held = !c.steering
	}
}

// applyQueued gives each input one step of its player's bodies. A world steps as a whole, so the
// pass runs extra steps first, as many as the longest queue needs, with everything else held still.
// Each player's last input is left for the pass's own step.
func (s *Server) applyQueued(r *hostedRoom) error {
	most, perTick := 1, cmp.Or(s.config.Game.Scenario.Server.InputsPerTick, scenarios.MaxInputQueue)
	for _, c := range r.clients {
		c.header.Queued = max(c.header.Queued, int64(len(c.queue.numbers)))
		c.queue.taking = min(len(c.queue.numbers), perTick)
		most = max(most, c.queue.taking)
	}
	for left := most; ; left-- {
		for _, c := range r.clients {
			if c.held = c.queue.taking < left; !c.held {
				c.steer(c.dequeue())
			}
		}
		if left == 1 {
			return nil
		}
		if err := r.SimulateExtra(s.holdsInExtraStep); err != nil {
			return err
		}
		s.keepStep(r)
	}
}

// holds reports whether a body stands still in this step, for want of an input.
func (s *Server) holds(e *room.Entity) bool {
	owner := s.clients[e.Player]
	return owner != nil && owner.held
}

func (s *Server) holdsInExtraStep(e *room.Entity) bool {
	owner := s.clients[e.Player]
	return owner == nil || owner.held
}
