//go:build unix

package main

import "math"

const (
	fewestBots, mostBotsTried = 10, 20000
	// resolution is how close a count that held must be to one that did not.
	resolution = 1.1
)

// search looks for the most bots that something holds. It is stepped by its
// caller, so that two searches can take turns.
type search struct {
	// held and failed bracket the answer. Each is 0 until such a count is known.
	held, failed int
	next         int
	stride       float64
}

// newSearch starts from a guess. Its strides grow, so a good guess costs two runs.
func newSearch(guess int) *search { return &search{next: max(guess, fewestBots), stride: resolution} }

// step tries one count, unless the search is over.
func (s *search) step(holds func(bots int) (bool, error)) error {
	if s.done() {
		return nil
	}
	ok, err := holds(s.next)
	if err != nil {
		return err
	}
	if ok {
		s.held = s.next
	} else {
		s.failed = s.next
	}
	switch {
	case s.failed == 0:
		s.next = min(int(float64(s.held)*s.stride), mostBotsTried)
	case s.held == 0:
		s.next = max(int(math.Ceil(float64(s.failed)/s.stride)), fewestBots)
	default:
		s.next = int(math.Round(math.Sqrt(float64(s.held * s.failed))))
	}
	s.stride *= s.stride
	return nil
}

func (s *search) done() bool {
	bracketed := s.failed > 0 && float64(s.failed) <= math.Ceil(float64(s.held)*resolution)
	return bracketed || s.failed == fewestBots || s.held == mostBotsTried
}
