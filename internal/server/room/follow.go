package room

import (
	"fmt"
	"slices"

	"simulate.example/simulate/world"
)

// SetParent implements [world.Row].
func (e *Entity) SetParent(parent world.Row, local world.Pose) {
	e.attach(parent, false)
	e.local = local
}

// Weld implements [world.Row].
func (e *Entity) Weld(to world.Row) {
	if e.attach(to, true); e.leader != nil {
		e.local = relative(e.leader.placed(), e.Pose())
	}
}

func (e *Entity) attach(to world.Row, welded bool) {
	leader, _ := to.(*Entity)
	for above := leader; above != nil; above = above.leader {
		if above == e {
			panic(fmt.Sprintf("%s/%s cannot follow %s/%s: it would follow itself", e.Layout.Name, e.Name, leader.Layout.Name, leader.Name))
		}
	}
	e.detach()
	if leader != nil && !leader.removed && !e.removed {
		e.leader, e.welded = leader, welded
		leader.followers = append(leader.followers, e)
	}
}

func (e *Entity) detach() {
	if e.leader != nil {
		e.leader.followers = slices.DeleteFunc(e.leader.followers, func(f *Entity) bool { return f == e })
		e.leader = nil
	}
}

// placeFollowers moves either the welded rows or the children.
func (r *Room) placeFollowers(welded bool) {
	for _, e := range r.Entities() {
		if e.leader != nil && e.welded == welded {
			e.SetPose(e.placed())
		}
	}
}

// placed is where the rows above this one put it, worked out from the root down.
func (e *Entity) placed() world.Pose {
	if e.leader == nil {
		return e.Pose()
	}
	return compose(e.leader.placed(), e.local)
}
