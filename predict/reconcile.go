package predict

import (
	"math"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/vec"
	"simulate.example/simulate/world"
)

// judge holds the latest snapshot against the prediction for its step, and
// reports whether any body was past epsilon.
func (p *Predictor) judge(judgement *Judgement) (mismatch bool) {
	agreed := true
	for _, b := range p.predicted {
		if b.currentAt != p.latest || b.removedBy(p.latest) {
			agreed = false
			continue
		}
		if b.own {
			judgement.Own++
		} else {
			judgement.Others++
		}
		p.checkFinite(b, p.latest)
		predicted := b.history.at(p.latest).vector
		difference := p.tolerances[b.collection.Index].Compare(predicted, b.row)
		agreed = agreed && (difference.Exact || withinRounding(b.collection, predicted, b.row))
		if difference.Fields != 0 && p.fault == nil {
			mismatch = true
			p.mispredicted(b, difference, judgement.Judged)
		}
	}
	judgement.Predicted, judgement.Actual = p.measureBias()
	if agreed && !mismatch {
		p.anchor = p.latest
	}
	return mismatch
}

// withinRounding reports whether a body is off by no more than a few of the last
// bits of an f32. A rebase alone leaves that much, so it is not yet a divergence.
func withinRounding(collection *layout.Collection, predicted layout.Vector, row []float64) bool {
	sign := collection.RotationSign(predicted, row)
	for _, b := range collection.Bindings {
		gap := math.Abs(b.Gap(predicted, row, sign))
		if gap > b.LastBits(row[b.Field]) || math.IsNaN(gap) {
			return false
		}
	}
	return true
}

func (p *Predictor) mispredicted(b *body, difference layout.Difference, stepped bool) {
	b.misprediction = len(p.mispredictions) + 1
	p.mispredictions = append(p.mispredictions, Misprediction{
		Step: p.latest, Collection: b.collection.Index, ID: b.id, Own: b.own,
		Fields: difference.Fields, Distance: difference.Distance, Position: b.position(),
	})
	if stepped {
		p.witness(b, difference.Distance)
	}
}

// witness offers the case of a body, or of the spawn whose row it is.
func (p *Predictor) witness(b *body, distance float64) {
	if p.config.Witness == nil {
		return
	}
	if p.gather == nil {
		p.gather = p.evidence
	}
	p.subject, p.subjectDistance = b, distance
	p.config.Witness(p.latest, b.serial, b.own, distance, p.gather)
}

// rebase puts every predicted body back at the latest snapshot. History holds
// all 13 channels, and the server's are laid over the ones that the schema maps.
func (p *Predictor) rebase() {
	for _, b := range p.predicted {
		if b.fresh {
			copy(p.moment(b, p.latest).vector, b.pin.Vector)
		} else {
			b.shownAt = b.history.at(p.present).vector.Position()
		}
		vector := b.history.at(p.latest).vector
		if b.fresh || b.currentAt == p.latest {
			b.collection.Lay(b.row, vector)
		}
		if p.restore(b) {
			p.config.World.Write(b.slot, vector)
		}
	}
	p.rebaseSpawns()
	p.anchor, p.rebasedAt, p.unsettled = p.latest, p.present, true
}

// replay runs the steps since the latest snapshot again, rewriting their history.
func (p *Predictor) replay() (steps int) {
	for step := p.latest + 1; step <= p.present; step++ {
		p.step(step)
	}
	return int(p.present - p.latest)
}

// step runs one step. Bodies that others steer keep their last known intents.
func (p *Predictor) step(step int64) {
	p.awaitSpawns()
	record := p.steps.at(step)
	record.journalAt, p.unchecked = p.journal.End(), true
	for _, b := range p.predicted {
		row := p.moment(b, step).row
		copy(row, b.row)
		if b.own {
			b.collection.Steer(record.input, row)
		}
		if b.removedAt == 0 {
			p.config.World.SetRow(b.slot, row)
		}
	}
	p.config.World.Step(step, p.config.Tuning.Timestep)
	for _, b := range p.predicted {
		if b.removedAt == 0 {
			p.config.World.Read(b.slot, b.history.at(step).vector)
		} else {
			copy(b.history.at(step).vector, b.history.at(step-1).vector)
		}
	}
	if p.spawns.enabled {
		p.readSpawns(step)
	}
}

// smooth hides a rebase's jump in an offset that fades, unless it is too long.
func (p *Predictor) smooth(b *body) {
	if b.fresh {
		b.fresh = false
		return
	}
	corrected := b.history.at(p.rebasedAt).vector.Position()
	b.shownAt = b.collection.Near(b.shownAt, corrected)
	b.offset = vec.Add(b.offset, vec.Subtract(b.shownAt, corrected))
	snapped := layout.Distance(b.offset, world.Vec3{}) > p.config.Tuning.SmoothingSnapUnits
	if snapped {
		b.offset = world.Vec3{}
	}
	if b.misprediction > 0 {
		m := &p.mispredictions[b.misprediction-1]
		m.Jump, m.Snapped, b.misprediction = layout.Distance(b.shownAt, corrected), snapped, 0
	}
}
