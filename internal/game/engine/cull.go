package engine

import (
	"slices"

	"simulate.example/simulate/internal/base/pool"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// culledWorld is a client's world whose stepper is a [world.ProxyCuller]. A proxy
// has a body only while it is within range of a simulated one, and until then
// costs one comparison in each step.
type culledWorld struct {
	*nativeWorld
	rangeSquared float64

	places  []place  // by slot
	origins []origin // by slot
	// undecided are the slots, in creation order, that are not yet known to be simulated or proxies.
	undecided []int
	copies    pool.Pool[float64]
	centers   []world.Vec3 // of the simulated bodies, as a step begins
	center    world.Pose
}

// place is all that a step reads of a proxy that is out of range.
type place struct {
	at  world.Vec3
	pin *layout.Pin // nil unless the slot holds a proxy
	// made says that the native world has the slot, and current that it has the latest pin.
	made, current, drifts bool
}

// origin is what a slot's body is made from.
type origin struct {
	collection *layout.Collection
	id         string
	row        []float64
}

// Culls reports whether a world leaves out the proxies that are out of range.
func Culls(w World) bool {
	_, culls := w.(*culledWorld)
	return culls
}

// Warm does nothing: the few bodies that there are cost less to wait for.
func (w *culledWorld) Warm() {}

func (w *culledWorld) Create(slot int, collection *layout.Collection, id string, row []float64) {
	for len(w.places) <= slot {
		w.places, w.origins = append(w.places, place{}), append(w.origins, origin{})
	}
	w.origins[slot] = origin{collection, id, w.copies.Copy(w.origins[slot].row, row)}
	w.undecided = append(w.undecided, slot)
}

func (w *culledWorld) Remove(slot int) {
	w.undecided = slices.DeleteFunc(w.undecided, func(other int) bool { return other == slot })
	w.unmake(slot)
	w.places[slot] = place{}
}

func (w *culledWorld) Pin(slot int, pin *layout.Pin) {
	p := &w.places[slot]
	p.at, p.pin, p.current, p.drifts = pin.Vector.Position(), pin, false, pin.Span != 0
}

// decide makes the new bodies that have not been pinned.
func (w *culledWorld) decide() {
	for _, slot := range w.undecided {
		if w.places[slot].pin == nil {
			w.make(slot)
		}
	}
	w.undecided = w.undecided[:0]
}

// make brings the native world up to date with a slot.
func (w *culledWorld) make(slot int) {
	p := &w.places[slot]
	if !p.made {
		o := &w.origins[slot]
		w.nativeWorld.Create(slot, o.collection, o.id, o.row)
	}
	if p.pin != nil && !p.current {
		w.nativeWorld.Pin(slot, p.pin)
	}
	p.made, p.current = true, true
}

func (w *culledWorld) unmake(slot int) {
	if p := &w.places[slot]; p.made {
		p.made, p.current = false, false
		w.nativeWorld.Remove(slot)
	}
}

// with returns the native world, with a slot's body in it.
func (w *culledWorld) with(slot int) *nativeWorld {
	w.decide()
	w.make(slot)
	return w.nativeWorld
}

func (w *culledWorld) SetRow(slot int, row []float64)       { w.with(slot).SetRow(slot, row) }
func (w *culledWorld) Write(slot int, vector layout.Vector) { w.with(slot).Write(slot, vector) }
func (w *culledWorld) Read(slot int, into layout.Vector)    { w.with(slot).Read(slot, into) }
func (w *culledWorld) Body(slot int) world.Body             { return w.with(slot).Body(slot) }

func (w *culledWorld) Step(step int64, dt float64) {
	w.decide()
	w.findCenters()
	for slot := range w.places {
		switch p := &w.places[slot]; {
		case p.pin == nil:
		case w.inRange(p, step):
			w.make(slot)
		case p.made:
			w.unmake(slot)
		}
	}
	w.nativeWorld.Step(step, dt)
}

func (w *culledWorld) findCenters() {
	if w.centers = w.centers[:0]; w.host.fault != nil {
		return
	}
	defer w.host.catch()
	for _, b := range w.order {
		if !b.pinned {
			w.stepper.ReadPose(b.body, &w.center)
			w.centers = append(w.centers, w.center.Position())
		}
	}
}

// inRange holds for NaN too, so that the stepper sees it.
func (w *culledWorld) inRange(p *place, step int64) bool {
	at := p.at
	if p.drifts {
		at = p.pin.PoseAt(step).Position()
	}
	for _, center := range w.centers {
		if !(layout.DistanceSquared(center, at) > w.rangeSquared) {
			return true
		}
	}
	return false
}
