package replay

import (
	"errors"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/world"
)

// frame is one step of a saved episode, whole, so that it can be played more than once.
type frame struct {
	step     int64
	updates  []float64
	settings *world.Settings
	// woken says that the server rebuilt its world before the step.
	woken bool
	// parts are in creation order.
	parts []part
}

// part is one body in a frame, as the server had it.
type part struct {
	name, id   string
	collection int
	row        []float64
	// rested is how the last step left it, and before how this one found it.
	rested, before, after layout.Vector
}

// The most that a saved episode may hold.
// They are part of the format, and may only grow.
const maxFrames, maxParts, maxCalls = 4096, 1 << 19, 1 << 21

var errTooLong = errors.New("the episode has more steps or bodies than any that explain saves")

// lastOfStep finds a step's own frame, which follows any extra ones that a queue ran under its number. It is -1 if there is none.
func lastOfStep(frames []frame, step int64) int {
	for at, f := range slices.Backward(frames) {
		if f.step == step {
			return at
		}
	}
	return -1
}

func readFrames(r *recording.Recording) (frames []frame, err error) {
	var next frame
	parts, calls, collections := 0, 0, map[string]int{}
	rested, before := map[string]layout.Vector{}, map[*journal.Body]layout.Vector{}
	err = r.Steps(func(c *journal.Call) error {
		if calls++; calls > maxCalls {
			return errTooLong
		}
		switch c.Kind {
		case journal.Open:
			next.woken = true
		case journal.Close:
			clear(before)
		case journal.Create, journal.Write, journal.Began:
			before[c.Body] = slices.Clone(c.Body.Vector)
		case journal.Remove:
			delete(before, c.Body)
		case journal.Configure:
			next.settings = new(c.Room.Settings)
		case journal.Update:
			next.updates = append(next.updates, c.Seconds)
		case journal.Step:
			if parts += len(c.Room.Bodies); parts > maxParts || len(frames) >= maxFrames {
				return errTooLong
			}
			for _, b := range c.Room.Bodies {
				p := part{name: engine.BodyName(b.Collection.Name, b.ID), id: b.ID, collection: b.Collection.Index, row: slices.Clone(b.Row)}
				p.rested, p.before, p.after = rested[p.name], before[b], slices.Clone(b.Vector)
				if was, known := collections[p.name]; known && was != p.collection {
					return errors.New("two of the episode's bodies have one name")
				}
				if collections[p.name] = p.collection; p.rested == nil {
					p.rested = p.before
				}
				rested[p.name], before[b], next.parts = p.after, p.after, append(next.parts, p)
			}
			next.step = c.Step
			frames, next = append(frames, next), frame{}
		}
		return nil
	})
	return frames, err
}
