package predict

import (
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
)

// matchPatience is how many steps a spawn that has ended waits for the server's row, while snapshots leave rows out.
const matchPatience = 120

// judgeSpawns matches the server's new rows with the predicted ones, and holds each against
// the latest snapshot. It reports whether a rebase is needed, and whether all is known to agree.
func (p *Predictor) judgeSpawns(complete bool) (mismatch, agreed bool) {
	for _, b := range p.spawns.arrived {
		p.match(b)
	}
	p.spawns.arrived, agreed = p.spawns.arrived[:0], true
	for _, s := range p.spawns.rows {
		if s.madeAt <= p.latest && !s.closed {
			differs, exact := p.judgeSpawn(s, complete)
			mismatch, agreed = mismatch || differs, agreed && exact
		}
	}
	for _, b := range p.predicted {
		if b.removedBy(p.latest) && b.currentAt == p.latest {
			countOnce(&b.removalCounted, &p.spawns.counts.Removed.ClientOnly)
			mismatch = true
		}
	}
	return mismatch, agreed
}

func (p *Predictor) match(b *body) {
	at := slices.IndexFunc(p.spawns.rows, func(s *spawn) bool {
		return !s.matched && !s.closed && s.madeAt <= p.latest && s.collection == b.collection && s.id == b.id
	})
	if at >= 0 {
		p.spawns.rows[at].matched, p.spawns.rows[at].serial = true, b.serial
		p.spawns.counts.Made.Both++
		return
	}
	s := p.addSpawn(b.collection, b.id, b.row, p.latest)
	s.matched, s.serial, s.fresh = true, b.serial, true
	if _, step := engine.SpawnedBy(b.collection, b.id); step > p.spawns.since {
		p.spawns.counts.Made.ServerOnly++
	}
}

func (p *Predictor) judgeSpawn(s *spawn, complete bool) (mismatch, agreed bool) {
	counts, b, ended := &p.spawns.counts, p.serverRow(s), s.removedAt <= p.latest
	switch {
	case s.fresh:
		return true, false
	case !s.matched && ended && (complete || p.latest-s.removedAt > matchPatience):
		counts.Unjudged++
		s.closed = true
		return false, true
	case !s.matched && complete:
		counts.Made.ClientOnly++
		s.closed = true
		return true, false
	case s.matched && b == nil && ended:
		countOnce(&s.removalCounted, &counts.Removed.Both)
		s.closed = true
		return false, true
	case s.matched && b == nil:
		countOnce(&s.removalCounted, &counts.Removed.ServerOnly)
		s.closed = true
		return true, false
	case b == nil || b.currentAt != p.latest:
		return false, false // the snapshot had no room to say
	case ended:
		countOnce(&s.removalCounted, &counts.Removed.ClientOnly)
		return true, false
	}
	return p.compareSpawn(s, b)
}

func (p *Predictor) compareSpawn(s *spawn, b *body) (mismatch, agreed bool) {
	predicted := *s.history.at(p.latest)
	if p.fault == nil {
		p.fault = engine.CheckFinite(p.latest, s.collection, s.id, predicted)
	}
	p.spawns.counts.Judged++
	difference := p.tolerances[s.collection.Index].Compare(predicted, b.row)
	if difference.Fields != 0 && p.fault == nil {
		p.mispredictions = append(p.mispredictions, Misprediction{
			Step: p.latest, Collection: s.collection.Index, ID: s.id, Spawned: true,
			Fields: difference.Fields, Distance: difference.Distance, Position: b.position(),
		})
		// A server that gives no truth has nothing to say of how a row was made.
		if p.oldest() < p.latest && p.lostAt < p.latest && !p.config.KeepsPast {
			p.witness(b, difference.Distance)
		}
		return true, false
	}
	// A field that the body does not hold is no misprediction, but the step may read it.
	var buffer [layout.MaxFields]float64
	row := append(buffer[:0], s.row...)
	for _, binding := range s.collection.Bindings {
		row[binding.Field] = b.row[binding.Field]
	}
	return !slices.Equal(row, b.row), difference.Exact || withinRounding(s.collection, predicted, b.row)
}

// adoptSpawns starts again from the server's rows, after a snapshot that is ahead of the present.
func (p *Predictor) adoptSpawns() {
	state := &p.spawns
	p.dropSpawns(func(s *spawn) bool {
		if !s.matched && !s.closed {
			state.counts.Unjudged++
		}
		if b := p.serverRow(s); b != nil {
			state.arrived = append(state.arrived, b)
		}
		return true
	})
	state.since = p.latest
}

// countOnce keeps a row whose removal is mispredicted in snapshot after snapshot from counting in each.
func countOnce(counted *bool, count *int) {
	if !*counted {
		*counted = true
		*count++
	}
}
