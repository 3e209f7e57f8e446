package room

import (
	"cmp"
	"slices"

	"simulate.example/simulate/world"
)

// history is a ring of the last finished step and the kept steps before it.
type history struct {
	frames []frame
	// first is the step at which the room opened.
	first int64
	// lent are the views that the running callback holds.
	lent []past
}

// frame is the pose of every body after one step, in creation order.
type frame []sighting

type sighting struct {
	entity *Entity
	pose   world.Pose
}

func (h *history) frame(step int64) *frame { return &h.frames[(step-h.first)%int64(len(h.frames))] }

// remember stores the present as the last finished step.
func (r *Room) remember() {
	if !r.script.exists {
		return
	}
	f := r.history.frame(r.step)
	*f = (*f)[:0]
	for _, e := range r.Entities() {
		if e.Slot >= 0 {
			*f = append(*f, sighting{e, e.Pose()})
		}
	}
}

// Rewind implements [world.Room].
func (r *Room) Rewind(step int64) world.Past {
	h := &r.history
	oldest := max(h.first, r.step-int64(len(h.frames)-1))
	h.lent = append(h.lent, past{room: r, step: min(max(step, oldest), r.step), requested: step})
	return &h.lent[len(h.lent)-1]
}

// past is the [world.Past].
type past struct {
	room            *Room
	step, requested int64
}

func (p *past) Step() int64      { return p.step }
func (p *past) Requested() int64 { return p.requested }
func (p *past) Clamped() bool    { return p.step != p.requested }

func (p *past) Pose(collection, id string) (pose world.Pose, existed bool) {
	t, f := p.room.table(collection), *p.room.history.frame(p.step)
	if e := t.byID[id]; e != nil {
		bySerial := func(s sighting, serial uint32) int { return cmp.Compare(s.entity.Serial, serial) }
		if i, found := slices.BinarySearchFunc(f, e.Serial, bySerial); found {
			return f[i].pose, true
		}
	}
	for i := range f { // the row may have been removed since
		if f[i].entity.Layout == t.layout && f[i].entity.Name == id {
			return f[i].pose, true
		}
	}
	return pose, false
}
