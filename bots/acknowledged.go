package bots

import (
	"errors"
	"fmt"

	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/net/wire"
)

// A server that acknowledges inputs has steps of its own, which the bot never learns ahead of time.
// So the bot numbers its steps by its inputs, and takes a snapshot to be of the input that it acknowledges.

// stepOf is a snapshot's step, as the bot numbers them.
func (b *Bot) stepOf(header *wire.Header) int64 {
	if b.acknowledged {
		return header.Applied
	}
	return header.Step
}

// checkModel refuses a snapshot that does not fit the scenario's input model.
func (b *Bot) checkModel(header *wire.Header) error {
	switch {
	case header.Acknowledges && !b.acknowledged:
		return errors.New("the server acknowledges inputs; set server.inputs to queue or newest")
	case !header.Acknowledges && b.acknowledged:
		return errors.New("the server does not acknowledge inputs; set server.inputs to step")
	case header.Applied > b.predictor.Present():
		return fmt.Errorf("the server acknowledged input %d, and the last that was sent is %d", header.Applied, b.predictor.Present())
	}
	return nil
}

// serverSteps remembers the server's own step in each recent snapshot, by the input that it acknowledged.
type serverSteps [evidence.MaxSpan + 1]struct{ input, step int64 }

func (s *serverSteps) note(header *wire.Header) {
	at := &s[header.Applied%int64(len(s))]
	at.input, at.step = header.Applied, header.Step
}

// witness has each case say which of the server's steps its snapshots showed.
func (s *serverSteps) witness(tell witness) witness {
	var gather func() *evidence.Case
	label := func() *evidence.Case {
		c := gather()
		for input := c.From; input <= c.Step; input++ {
			if at := s[input%int64(len(s))]; at.input == input && at.step > 0 {
				if c.ServerSteps == nil {
					c.ServerSteps = make([]int64, c.Steps()+1)
				}
				c.ServerSteps[input-c.From] = at.step
			}
		}
		return c
	}
	return func(step int64, serial uint32, own bool, distance float64, unlabelled func() *evidence.Case) {
		gather = unlabelled
		tell(step, serial, own, distance, label)
	}
}

type witness = func(step int64, serial uint32, own bool, distance float64, gather func() *evidence.Case)
