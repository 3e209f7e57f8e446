package predict

import (
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/vec"
	"simulate.example/simulate/world"
)

// SeenStep is the step at which bodies that are not predicted are drawn: the
// interpolation delay behind the latest snapshot, and never past it.
func (p *Predictor) SeenStep() int64 {
	return min(p.latest, p.latest-int64(p.config.Tuning.RenderLagTicks)+p.sinceSnapshot)
}

// View fills in what is on screen, reusing the view's memory. Its records are
// the predictor's own: do not change them.
func (p *Predictor) View(into *world.View) {
	into.Step, into.SeenStep = p.present, p.SeenStep()
	into.Own, into.Others = into.Own[:0], into.Others[:0]
	for _, b := range p.inView {
		if b.collection.Spawnable && (b.removedAt != 0 || p.isOwnSpawn(b.collection, b.id)) {
			continue
		}
		seen := world.Seen{Collection: b.collection.Name, ID: b.id, Position: p.drawn(b), Record: b.collection.Record(b.row)}
		if b.own {
			into.Own = append(into.Own, seen)
		} else {
			into.Others = append(into.Others, seen)
		}
	}
	for _, s := range p.spawns.rows {
		if s.slot < 0 {
			continue
		}
		seen := world.Seen{Collection: s.collection.Name, ID: s.id, Position: s.history.at(p.present).Position(), Record: s.collection.Record(s.row)}
		if b := p.serverRow(s); b != nil {
			seen.Record.Values = b.row
		}
		into.Others = append(into.Others, seen)
	}
}

// Position is where the client's first own body is drawn, if it has one.
func (p *Predictor) Position() (at world.Vec3, placed bool) {
	if own := p.own; own != nil {
		return p.drawn(own), true
	}
	return at, false
}

func (p *Predictor) drawn(b *body) world.Vec3 {
	if b.predicted {
		return vec.Add(b.history.at(p.present).vector.Position(), b.offset)
	}
	if len(b.trail) == 0 {
		return b.position()
	}
	return b.trail.at(p.SeenStep())
}

// trail is a body's last positions, oldest first.
type trail []waypoint

type waypoint struct {
	step     int64
	position world.Vec3
}

// add appends a position and drops those that no step from oldest on needs.
func (t *trail) add(step int64, position world.Vec3, oldest int64) {
	points := *t
	for len(points) > 1 && points[1].step <= oldest {
		points = points[:copy(points, points[1:])]
	}
	*t = append(points, waypoint{step, position})
}

// at interpolates, and holds still beyond either end.
func (t trail) at(step int64) world.Vec3 {
	for i, next := range t {
		if i == 0 && step <= next.step || step == next.step {
			return next.position
		}
		if step < next.step {
			last := t[i-1]
			return vec.Add(last.position, vec.Scale(vec.Subtract(next.position, last.position), float64(step-last.step)/float64(next.step-last.step)))
		}
	}
	return t[len(t)-1].position
}

// bias is where the first own body stood at the last snapshot, by both accounts.
type bias struct {
	marked            bool
	predicted, actual world.Vec3
}

func (p *Predictor) markBias() {
	own := p.own
	if p.bias.marked = own != nil && own.predicted; p.bias.marked {
		p.bias.predicted, p.bias.actual = roundedPosition(own, p.latest), own.position()
	}
}

// measureBias returns how far the body went along its true path, by both accounts.
func (p *Predictor) measureBias() (predicted, actual float64) {
	own := p.own
	if !p.bias.marked || own == nil {
		return 0, 0
	}
	moved := func(from, to world.Vec3) world.Vec3 { return vec.Subtract(own.collection.Near(to, from), from) }
	ours, theirs := moved(p.bias.predicted, roundedPosition(own, p.latest)), moved(p.bias.actual, own.position())
	length := layout.Distance(theirs, world.Vec3{})
	// A shove or a missed turn is an event, not a bias.
	if length == 0 || layout.Distance(ours, theirs) > length/4 {
		return 0, 0
	}
	return vec.Dot(ours, theirs) / length, vec.Dot(theirs, theirs) / length
}

// roundedPosition is a predicted position as the wire would carry it.
func roundedPosition(b *body, step int64) world.Vec3 {
	var at [3]float64
	for _, binding := range b.collection.Bindings {
		if binding.Entry <= layout.Z {
			at[binding.Entry] = binding.Round(b.history.at(step).vector[binding.Entry])
		}
	}
	return world.Vec3{X: at[0], Y: at[1], Z: at[2]}
}
