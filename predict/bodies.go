package predict

import (
	"cmp"
	"math"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// body is one row in view. In a client's world it is predicted or a proxy.
type body struct {
	serial               uint32
	own, predicted, left bool
	// next is the body that was listed after this one last time.
	next       *body
	collection *layout.Collection
	slot       int // -1 outside the world
	// row is the server's, as of the step currentAt. It was last listed at listedAt.
	currentAt, listedAt int64
	row                 []float64
	pin                 layout.Pin
	*details
}

// details is what a snapshot seldom touches. It is kept apart, so that a view takes few cache lines.
type details struct {
	id      string
	trail   trail
	past    evidence.Past
	created []float64
	// bornAt and goneAt are journal positions.
	bornAt, goneAt int64

	history ring[moment]
	// removedAt is the step that took a predicted body out of the world, or 0. The body keeps its slot.
	removedAt      int64
	removalCounted bool
	// fresh says that the body has no history before the unsettled rebase.
	fresh bool
	// shownAt is the present position before that rebase.
	shownAt world.Vec3
	// offset is what smoothing adds on screen.
	offset world.Vec3
	// misprediction is 1 + its index among the unsettled ones, or 0.
	misprediction int
}

// position is the server's.
func (b *body) position() world.Vec3 {
	var at [3]float64
	for _, binding := range b.collection.Bindings {
		if binding.Entry > layout.Z {
			break
		}
		at[binding.Entry] = b.row[binding.Field]
	}
	return world.Vec3{X: at[0], Y: at[1], Z: at[2]}
}

// update takes in the rows that are already in view, and sets aside new ones.
func (p *Predictor) update(snapshot *Snapshot) {
	p.spare.Warm()
	p.entering = p.entering[:0]
	last := &p.start
	for i := range snapshot.Rows {
		row := &snapshot.Rows[i]
		if at := layout.Vector(row.Values).NonFinite(); at >= 0 && p.fault == nil {
			p.fault = nonFiniteRow(snapshot.Step, p.config.Schema.Collections[row.Collection], row, at)
		}
		if b := p.find(row.Serial, last); b != nil {
			copy(b.row, row.Values)
			b.listedAt, last = p.latest, b
		} else {
			p.entering = append(p.entering, row)
		}
	}
	for _, b := range p.inView {
		if b.listedAt == p.latest || snapshot.Complete {
			p.confirm(b)
		}
	}
	for _, serial := range snapshot.Gone {
		if b := p.bySerial[serial]; b != nil {
			b.currentAt = 0
		}
	}
}

// find saves most look-ups, since rows come in much the same order every time.
func (p *Predictor) find(serial uint32, after *body) *body {
	if after.next == nil || after.next.serial != serial || after.next.left {
		after.next = p.bySerial[serial]
	}
	return after.next
}

func nonFiniteRow(step int64, collection *layout.Collection, row *Row, field int) error {
	name, body := collection.Fields[field].Name, engine.BodyName(collection.Name, row.ID)
	return &fault.Fault{
		Kind: fault.NonFinite, Step: step, Body: body, Field: name,
		Message: "the server sent a " + name + " for " + body + " that is not a finite number",
	}
}

// confirm notes that a body's row holds for the latest snapshot.
func (p *Predictor) confirm(b *body) {
	if b.currentAt = p.latest; p.keepsTrails {
		p.extendTrail(b)
	}
}

func (p *Predictor) extendTrail(b *body) {
	if b.collection.Circular {
		next := b.position()
		for i := len(b.trail) - 1; i >= 0; i-- {
			next = b.collection.Near(b.trail[i].position, next)
			b.trail[i].position = next
		}
	}
	b.trail.add(p.latest, b.position(), p.latest-int64(p.config.Tuning.RenderLagTicks))
}

// regroup adds and removes bodies, and reports whether the predicted ones changed.
func (p *Predictor) regroup(gone []uint32) (changed bool) {
	// The server's creation order, as far as a client can follow it; its own bodies first for the cap.
	slices.SortFunc(p.entering, func(a, b *Row) int { return cmp.Compare(a.Serial, b.Serial) })
	room := p.config.Tuning.MaxPredictedBodies - len(p.predicted)
	for _, row := range p.entering {
		if row.Own {
			room--
		}
	}
	for _, row := range p.entering {
		if p.bySerial[row.Serial] != nil {
			continue
		}
		predicted := row.Own
		if collection := p.config.Schema.Collections[row.Collection]; !row.Own && room > 0 && collection.Predicted && !p.isOwnSpawn(collection, row.ID) {
			predicted, room = true, room-1
		}
		changed = p.enter(row, predicted).predicted || changed
	}
	for _, serial := range gone {
		if b := p.bySerial[serial]; b != nil {
			if changed = changed || b.predicted; b.predicted && b.removedBy(p.latest) {
				countOnce(&b.removalCounted, &p.spawns.counts.Removed.Both)
			}
			p.leave(b)
		}
	}
	return p.promoteNearest() || changed
}

func (p *Predictor) enter(row *Row, predicted bool) *body {
	b := p.spare.Get()
	collection := p.config.Schema.Collections[row.Collection]
	if b.details == nil {
		b.details = p.details.Get()
	}
	if b.collection != collection {
		b.history = ring[moment]{}
	}
	*b.details = details{id: row.ID, created: b.created, trail: b.trail[:0], history: b.history}
	*b = body{
		serial: row.Serial, collection: collection, own: row.Own, listedAt: p.latest, slot: -1, details: b.details,
		row: p.spare.Copy(b.row, row.Values), pin: layout.Pin{Vector: p.spare.Floats(b.pin.Vector, collection.Width())},
	}
	p.confirm(b)
	p.bySerial[b.serial], p.inView = b, append(p.inView, b)
	if b.own {
		p.own, p.spawns.player = p.firstOwn(), b.id
	}
	if p.config.World == nil || !b.collection.Physical() || collection.Solitary && !predicted {
		return b
	}
	if p.isOwnSpawn(collection, b.id) {
		p.spawns.arrived = append(p.spawns.arrived, b)
		return b
	}
	b.slot = p.takeSlot()
	b.created = p.details.Copy(b.created, b.row)
	collection.Reset(b.row, b.pin.Vector)
	b.bornAt, b.goneAt = p.journal.mark(), math.MaxInt64
	p.config.World.Create(b.slot, b.collection, b.id, b.row)
	if predicted {
		b.predicted, b.fresh, p.predicted = true, true, append(p.predicted, b)
	}
	return b
}

func (p *Predictor) takeSlot() (slot int) {
	if last := len(p.freeSlots) - 1; last >= 0 {
		slot, p.freeSlots = p.freeSlots[last], p.freeSlots[:last]
		return slot
	}
	p.slots++
	return p.slots - 1
}

func (p *Predictor) leave(b *body) {
	isLeaver := func(other *body) bool { return other == b }
	delete(p.bySerial, b.serial)
	b.left, p.spawns.arrived = true, slices.DeleteFunc(p.spawns.arrived, isLeaver)
	p.inView, p.predicted = slices.DeleteFunc(p.inView, isLeaver), slices.DeleteFunc(p.predicted, isLeaver)
	if b.own {
		p.own = p.firstOwn()
	}
	if b.predicted {
		p.lostAt = p.latest
	}
	if b.slot < 0 {
		p.spare.Put(b)
		return
	}
	if b.removedAt == 0 {
		p.config.World.Remove(b.slot)
	}
	p.freeSlots = append(p.freeSlots, b.slot)
	if b.misprediction > 0 {
		// No replay will show its jump: it leaves the prediction where it stood.
		m := &p.mispredictions[b.misprediction-1]
		m.Jump = m.Distance
	}
	if b.goneAt = p.journal.mark(); p.config.Witness != nil && !b.predicted {
		p.departed = append(p.departed, b)
	} else {
		p.spare.Put(b)
	}
}

// promoteNearest gives the nearest proxy of a predicted collection a place under
// the cap: a free one, or that of a body over twice as far away.
func (p *Predictor) promoteNearest() bool {
	own := p.own
	if own == nil || p.config.World == nil || !p.predictsOthers {
		return false
	}
	var nearest, farthest *body
	near, far := math.Inf(1), 0.0
	for _, b := range p.inView {
		if b.own || b.slot < 0 || !b.collection.Predicted {
			continue
		}
		distance := layout.Distance(own.position(), b.position())
		if b.predicted && distance > far {
			farthest, far = b, distance
		} else if !b.predicted && b.currentAt == p.latest && distance < near {
			nearest, near = b, distance
		}
	}
	full := len(p.predicted) >= p.config.Tuning.MaxPredictedBodies
	if nearest == nil || full && far <= 2*near {
		return false
	}
	if full {
		p.recreate(farthest, false)
	}
	p.recreate(nearest, true)
	return true
}

func (p *Predictor) recreate(b *body, predicted bool) {
	p.leave(b)
	p.enter(&Row{Serial: b.serial, Collection: b.collection.Index, ID: b.id, Values: b.row}, predicted)
}

// firstOwn returns the client's first own row that has a body, or nil.
func (p *Predictor) firstOwn() *body {
	for _, b := range p.inView {
		if b.own && b.collection.Physical() {
			return b
		}
	}
	return nil
}
