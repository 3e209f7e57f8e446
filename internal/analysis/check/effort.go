package check

// effort is how much of each trial is run. It is counted in steps and never in
// time, so that a slow machine finds what a fast one does.
type effort struct {
	// bodies is the most that a scene may have and still be replayed to its end.
	bodies int
	// repeatBodySteps bounds the builds that are only repeats.
	repeatBodySteps int
	// pauses is how many steps of a scene wait for real time to pass.
	pauses int
	// A used world is restored at every step and a fresh one at every freshEvery.
	// Each is then replayed for its span.
	usedSpan, freshEvery, freshSpan int
	// listed bounds the variables that one trial reads out of its worlds.
	listed int
}

// chooseEffort asks less of a world in another process, whose steps cost more.
func chooseEffort(quick, external bool) effort {
	e := effort{bodies: 100, repeatBodySteps: 4_000_000, pauses: 70, usedSpan: 12, freshEvery: 1, freshSpan: 12, listed: 400_000}
	if quick {
		e = effort{bodies: 40, repeatBodySteps: 720_000, pauses: 2, usedSpan: 3, freshEvery: 37, freshSpan: 15, listed: 100_000}
	}
	if external && quick {
		e.bodies, e.repeatBodySteps = 13, 8_000
	} else if external {
		e.repeatBodySteps = 100_000
	}
	return e
}

// playedEffort is for each of the many scenes of a hunt.
var playedEffort = effort{usedSpan: 4, freshEvery: 37, freshSpan: 15, listed: 100_000}

// share is how many of a scene's steps the trials can afford. Bodies meet in
// pairs, so a step's cost is taken to grow with the square of their number.
func (e effort) share(sc *scene) int {
	const shortest = 20
	bodies := max(len(sc.slots()), 1)
	return min(sc.steps, max(shortest, sc.steps/10, sc.steps*e.bodies*e.bodies/bodies/bodies))
}
