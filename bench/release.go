//go:build unix

package main

import "errors"

var mostArenaBots = &row{measure: "Most `arena` bots in a valid run", against: "release", target: 1.5, atLeast: true}

// releaseTrial searches for the most bots that this build and a released one hold, taking turns.
func releaseTrial(l *lab) error {
	if l.release == "" {
		l.note("No released build was compared. Name one with `-release`.")
		return nil
	}
	holds := func(program string) func(bots int) (bool, error) {
		return func(bots int) (bool, error) {
			s, err := l.liveWith(program, "arena", bots)
			return err == nil && s.Validity.OK && s.measured() == nil, err
		}
	}
	ours, released := newSearch(l.arenaHeld), newSearch(l.releaseHeld)
	for !ours.done() || !released.done() {
		if err := errors.Join(ours.step(holds(l.built())), released.step(holds(l.release))); err != nil {
			return err
		}
	}
	l.arenaHeld, l.releaseHeld = ours.held, released.held
	mostArenaBots.add(float64(ours.held), float64(released.held), true)
	return nil
}
