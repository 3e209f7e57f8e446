package check

import (
	"cmp"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game/engine"
)

// impurity is a read of randomness or a clock, and the step at which a scene first made it.
type impurity struct {
	engine.Impurity
	scene *scene
	step  int
}

func (i impurity) String() string {
	if i.Location == "" {
		return i.Call
	}
	return i.Call + " at " + i.Location
}

func (c *checker) noteImpurities(sc *scene, step int) {
	for _, read := range c.host.Impurities() {
		if !slices.ContainsFunc(c.impurities, func(i impurity) bool { return i.Impurity == read }) {
			c.impurities = append(c.impurities, impurity{read, sc, step})
		}
	}
}

// suspects lists the reads that could have caused a difference, likeliest first.
// A read that had gone on for longer without effect is less likely.
func (c *checker) suspects(d *difference) []impurity {
	c.noteImpurities(d.scene, d.step)
	when := func(sc *scene, step int) int { return slices.Index(c.scenes, sc)*(spreadSteps+1) + step }
	suspects := slices.DeleteFunc(slices.Clone(c.impurities), func(i impurity) bool {
		return when(i.scene, i.step) > when(d.scene, d.step)
	})
	slices.SortStableFunc(suspects, func(a, b impurity) int {
		// "random" goes before "clock": a world more often reads a clock just to time itself.
		return cmp.Or(when(b.scene, b.step)-when(a.scene, a.step), cmp.Compare(b.Kind, a.Kind))
	})
	return suspects
}

// blame reports a difference as the likeliest read, or as a kind if none was seen.
func (c *checker) blame(d *difference, kind, circumstance string) {
	suspects := c.suspects(d)
	if kind == clock {
		if clocks := slices.DeleteFunc(slices.Clone(suspects), func(i impurity) bool { return i.Kind != clock }); len(clocks) > 0 {
			suspects = clocks
		}
	}
	if len(suspects) == 0 {
		c.add(kind, d, "the world's results do not repeat: %s, %v", circumstance, d)
		return
	}
	likeliest := suspects[0]
	f := c.add(likeliest.Kind, d, "the world reads %s, so its results do not repeat: %s, %v", likeliest.Call, circumstance, d)
	if likeliest.Location != "" {
		f.Location = &likeliest.Location
	}
	if len(suspects) > 1 {
		f.Message += "; it also reads " + list(suspects[1:])
	}
}

func (c *checker) noteHarmlessReads() {
	if len(c.impurities) > 0 {
		c.note("The world reads %s, which changed no result.", list(c.impurities))
	}
}

func list(impurities []impurity) string {
	var names []string
	for _, i := range impurities {
		names = append(names, i.String())
	}
	return strings.Join(names, ", ")
}
