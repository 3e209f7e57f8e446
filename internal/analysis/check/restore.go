package check

import (
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// findHiddenState restores recorded steps and replays from them. The values are
// unrounded, so that rounding is not taken for hidden state.
func (c *checker) findHiddenState() {
	same := withinEpsilon(c.game)
	for _, sc := range c.driven() {
		for from := 1; from < sc.length && !c.stopped(); from += c.freshEvery {
			c.restoreFresh(sc, from, c.freshSpan, same, nil)
		}
	}
	fresh := c.finish()
	if fresh != nil {
		if channels := c.missingChannels(fresh, same); len(channels) > 0 {
			names := strings.Join(channels, ", ")
			f := c.add(hiddenState, fresh, "the world carries %s between steps, but the schema has no field for that: in a new world restored to step %d, %v", names, fresh.restored, fresh)
			f.Fix = fmt.Sprintf("Give %s a field for %s, and map it under `body`.", fresh.collection().Name, names)
			return
		}
	}
	for _, sc := range c.driven() {
		c.restoreUsed(sc, same)
	}
	if used := c.finish(); used != nil {
		c.add(hiddenState, used, "the world holds something that a rebase does not restore: after a rebase to step %d and a replay, %v", used.restored, used).Fix += c.hiddenCandidates(used.collection())
	} else if fresh != nil {
		c.add(hiddenState, fresh, "the world holds something that is not in its rows: in a new world restored to step %d, %v", fresh.restored, fresh).Fix += c.hiddenCandidates(fresh.collection())
	}
}

// hiddenCandidates names the fields that could be what a rebase misses: those
// that nothing restores, and state that the world never hands back.
func (c *checker) hiddenCandidates(collection *layout.Collection) (advice string) {
	var loose, still []string
	for i, field := range collection.Fields {
		if at := slices.IndexFunc(collection.Bindings, func(b layout.Binding) bool { return b.Field == i }); at < 0 {
			if !slices.Contains(collection.IntentFields, i) {
				loose = append(loose, field.Name)
			}
		} else if entry := collection.Bindings[at].Entry; entry >= layout.PoseChannels && !c.changes(collection, entry, entry+1) {
			still = append(still, field.Name)
		}
	}
	if len(loose) > 0 {
		advice += fmt.Sprintf(" Fields of %s that are not under `state`: %s.", collection.Name, strings.Join(loose, ", "))
	}
	if len(still) > 0 {
		advice += fmt.Sprintf(" These state fields never changed, so readState may not be filling them in: %s.", strings.Join(still, ", "))
	}
	return advice
}

// restoreUsed rebases one world at every step. Like a client's, it has always
// run on past the step that it is put back to.
func (c *checker) restoreUsed(sc *scene, same judge) {
	if c.stopped() {
		return
	}
	b := c.start(sc, world.Server)
	for from := 0; from < sc.length && !c.stopped(); from++ {
		b.world.Update(c.dt)
		b.write(sc.frames[from])
		b.replayFrom(from, c.usedSpan, same, b.replay)
	}
	b.close()
}

// restoreFresh builds a world from the rows of a step, as a wake or a late
// joiner does. It also gets the given channels, mapped or not.
func (c *checker) restoreFresh(sc *scene, from, span int, same judge, channels []int) {
	rows, restored := make([][]float64, len(sc.bodies)), make(frame, len(sc.bodies))
	for i, b := range sc.bodies {
		rows[i] = slices.Clone(sc.rows[from][i])
		for _, binding := range b.collection.Bindings {
			rows[i][binding.Field] = sc.frames[from][i][binding.Entry]
		}
		restored[i] = b.collection.NewVector(rows[i])
		for _, channel := range channels {
			restored[i][channel] = sc.frames[from][i][channel]
		}
	}
	b := c.open(sc, world.Server, rows, sc.slots())
	if channels != nil {
		b.write(restored)
	}
	b.replayFrom(from, span, same, b.tick)
	b.close()
}

func (b *build) replayFrom(from, span int, same judge, advance func(step int, rows [][]float64)) {
	for step := from + 1; step <= min(from+span, b.scene.steps); step++ {
		advance(step, b.scene.rows[step])
		got := b.read()
		b.compare(func() *difference {
			d := b.scene.differ(step, got, b.scene.frames[step], same)
			if d != nil {
				d.restored = from
			}
			return d
		})
	}
}

// missingChannels names the unmapped channels that cure a fresh world's difference, if any do.
func (c *checker) missingChannels(d *difference, same judge) []string {
	cured := func(channels []int) bool {
		c.restoreFresh(d.scene, d.restored, c.freshSpan, same, channels)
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
