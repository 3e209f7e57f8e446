package check

import (
	"slices"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// restorer puts worlds back to recorded steps and replays from them. The values
// are unrounded, so that rounding is not taken for hidden state.
type restorer struct {
	*session
	effort
	same judge
	// usedEvery is the steps from one rebase of a used world to the next.
	usedEvery int
	// updates replays with the once-per-tick hook, so that a per-frame fault is not found twice.
	updates bool
	// amend, if set, may change a world that has just been put back.
	amend func(b *build, from int)
}

func (c *checker) restorer(s *session) *restorer {
	return &restorer{session: s, effort: c.effort, same: withinEpsilon(c.game), usedEvery: 1, updates: c.perFrame}
}

func (r *restorer) tryFresh(scenes []*scene) *difference {
	for _, sc := range scenes {
		for from := sc.first + 1; from < sc.length && !r.stopped(); from += r.freshEvery {
			r.restoreFresh(sc, from)
		}
	}
	return r.finish()
}

func (r *restorer) tryUsed(scenes []*scene) *difference {
	for _, sc := range scenes {
		r.restoreUsed(sc, sc.first, sc.length-1)
	}
	return r.finish()
}

// again repeats the restore that gave a difference, with all that led up to it.
func (r *restorer) again(d *difference) *difference {
	if d.fresh {
		r.restoreFresh(d.scene, d.restored)
	} else {
		r.restoreUsed(d.scene, d.restored, d.restored)
	}
	return r.finish()
}

// restoreUsed rebases one world at each step up to last, and judges those from judged on.
// Like a client's, it has always run on past the step that it is put back to.
func (r *restorer) restoreUsed(sc *scene, judged, last int) {
	if r.stopped() {
		return
	}
	b := r.startAt(sc, sc.first)
	advance := b.replay
	if r.updates {
		advance = b.tick
	}
	for from := sc.first; from <= last && !r.stopped(); from += r.usedEvery {
		b.world.Update(r.dt)
		if sc.cues != nil {
			b.recast(sc.rows[from])
		}
		b.write(sc.frames[from])
		if b.placeSpawns(from + 1); r.amend != nil {
			r.amend(b, from)
		}
		for step := from + 1; step <= sc.replayEnd(from, r.usedSpan); step++ {
			if advance(step, sc.rows[step]); from >= judged {
				r.expectReplayed(b, step, from, false)
			}
		}
	}
	b.close()
}

func (r *restorer) restoreFresh(sc *scene, from int) {
	b := r.rebuild(sc, world.Server, from, sc.slots())
	if b.placeSpawns(from + 1); r.amend != nil {
		r.amend(b, from)
	}
	for step := from + 1; step <= sc.replayEnd(from, r.freshSpan); step++ {
		b.tick(step, sc.rows[step])
		r.expectReplayed(b, step, from, true)
	}
	b.close()
}

// replayEnd stops a replay before any body comes or goes, since a rebase could not undo that.
func (s *scene) replayEnd(from, span int) int {
	end := min(from+span, s.steps)
	for step := from + 1; step <= end && s.cues != nil; step++ {
		if cue := s.cues[step]; cue != nil && cue.recasts {
			return step - 1
		}
	}
	return end
}

func (r *restorer) expectReplayed(b *build, step, from int, fresh bool) {
	got := b.read()
	b.compare(func() *difference {
		d := b.scene.differ(step, got, b.scene.frames[step], r.same)
		if d != nil {
			d.restored, d.fresh = from, fresh
		}
		return d
	})
	b.expectSpawns(step, from, fresh, r.same)
}

// writeChannels gives a rebuilt world some channels as recorded, mapped or not.
func (b *build) writeChannels(step int, channels []int) {
	rows := b.scene.rowsAfter(step)
	for _, slot := range b.slots {
		vector := b.scene.bodies[slot].collection.NewVector(rows[slot])
		for _, channel := range channels {
			vector[channel] = b.scene.frames[step][slot][channel]
		}
		b.world.Write(slot, filled(vector))
	}
}

// missingChannels names the unmapped channels that cure a fresh world's difference, if any do.
func (c *checker) missingChannels(d *difference) []string {
	cured := func(channels []int) bool {
		r := c.restorer(c.session)
		r.amend = func(b *build, from int) { b.writeChannels(from, channels) }
		r.restoreFresh(d.scene, d.restored)
		return c.finish() == nil && c.err == nil
	}
	needed := make([]int, layout.PoseChannels)
	for channel := range needed {
		needed[channel] = channel
	}
	if !cured(needed) {
		return nil
	}
	var names []string
	for channel, name := range layout.ChannelNames {
		if fewer := slices.DeleteFunc(slices.Clone(needed), func(n int) bool { return n == channel }); cured(fewer) {
			needed = fewer
		} else {
			names = append(names, name)
		}
	}
	return names
}
