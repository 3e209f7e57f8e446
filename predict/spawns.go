package predict

import (
	"math"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
)

const never = math.MaxInt64

// spawns is what a client keeps of the rows that steps make and remove.
type spawns struct {
	enabled bool
	// player is the id of the client's own rows, and since the last step that it did not predict.
	player string
	since  int64
	rows   []*spawn
	// arrived are the server's rows of ours that have just come into view.
	arrived []*body
	// undone are the rows that a rebase took back, and that its replay has yet to make again.
	undone []*spawn
	// asked is what the step askedAt wants, once collected. askedAt is 0 when that has been done.
	asked   engine.Spawns
	askedAt int64
	counts  measure.Spawns
}

// spawn is a row that the client's own bodies made, by either side's account. It is always
// predicted. The server's row, once it comes, is a body in view that stays outside the world.
type spawn struct {
	collection *layout.Collection
	id         string
	// row changes only in a rebase, so that it holds for the whole of a case.
	row []float64
	// slot is -1 outside the world. It comes back to its home, so that a restored world knows it.
	slot, home int
	// It takes part in the steps after madeAt, up to removedAt. Its history starts at first.
	madeAt, removedAt, first int64
	history                  ring[layout.Vector]
	bornAt                   int64 // a journal position

	// serial is the server's, if matched.
	serial  uint32
	matched bool
	// fresh says that only the server made it, and closed that nothing is left to judge.
	fresh, closed  bool
	removalCounted bool
}

// simulates reports whether there is anything to step.
func (p *Predictor) simulates() bool { return len(p.predicted)+len(p.spawns.rows) > 0 }

// isOwnSpawn reports whether a row from the server is one that the client's own bodies made.
func (p *Predictor) isOwnSpawn(collection *layout.Collection, id string) bool {
	if !p.spawns.enabled {
		return false
	}
	player, _ := engine.SpawnedBy(collection, id)
	return player != "" && player == p.spawns.player
}

// vector returns a spawn's place in history for a step.
func (p *Predictor) vector(s *spawn, step int64) layout.Vector {
	vector := s.history.claim(step, max(s.first, p.oldest()))
	if *vector == nil {
		*vector = make(layout.Vector, s.collection.Width())
	}
	return *vector
}

// readSpawns asks how a step left the spawns, and which rows it wants made and removed.
func (p *Predictor) readSpawns(step int64) {
	for _, s := range p.spawns.rows {
		if s.slot >= 0 {
			p.config.World.Read(s.slot, p.vector(s, step))
		}
	}
	p.config.World.ReadSpawns(&p.spawns.asked)
	p.spawns.askedAt = step
}

// awaitSpawns is the one place where a call waits on another's result: a step needs the
// bodies that the last one made. A turn of one step never waits, since Settle comes between.
func (p *Predictor) awaitSpawns() {
	if p.spawns.askedAt != 0 && p.fault == nil {
		p.fault = p.config.Collect()
		p.applySpawns()
	}
}

// applySpawns does what the last step asked for, once that has been collected.
func (p *Predictor) applySpawns() {
	state := &p.spawns
	step := state.askedAt
	if state.askedAt = 0; step == 0 || p.fault != nil {
		return
	}
	if p.fault = state.asked.Resolve(step, p.rowInSlot); p.fault != nil {
		return
	}
	for _, slot := range state.asked.Removed {
		p.removeInStep(slot, step)
	}
	for _, asked := range state.asked.Added {
		if asked.Player != "" && asked.Player == state.player {
			s := p.addSpawn(asked.Collection, asked.ID, asked.Row, step)
			state.undone = slices.DeleteFunc(state.undone, func(old *spawn) bool { return old.collection == s.collection && old.id == s.id })
			p.place(s)
		}
	}
	if len(state.rows) > layout.MaxRows {
		p.fault = &fault.Fault{Kind: fault.Crash, Step: step, Message: "a client's steps made more rows than a room can hold; have the step remove those that it adds"}
	}
	if step >= p.rebasedAt {
		state.counts.Withdrawn += len(state.undone)
		state.undone = nil
	}
}

func (p *Predictor) rowInSlot(slot int) (*layout.Collection, string) {
	for _, b := range p.inView {
		if b.slot == slot {
			return b.collection, b.id
		}
	}
	for _, s := range p.spawns.rows {
		if s.slot == slot {
			return s.collection, s.id
		}
	}
	return nil, ""
}

// removeInStep takes a predicted body out of the world. A proxy stays until the server says that it has gone.
func (p *Predictor) removeInStep(slot int, step int64) {
	for _, s := range p.spawns.rows {
		if s.slot == slot {
			s.removedAt = step
			p.unplace(s)
		}
	}
	for _, b := range p.predicted {
		if b.slot == slot {
			b.removedAt = step
			p.config.World.Remove(slot)
		}
	}
}

func (p *Predictor) addSpawn(collection *layout.Collection, id string, row []float64, step int64) *spawn {
	s := &spawn{collection: collection, id: id, row: slices.Clone(row), slot: -1, home: p.takeSlot(), madeAt: step, removedAt: never, first: step}
	collection.Reset(row, p.vector(s, step))
	p.spawns.rows = append(p.spawns.rows, s)
	return s
}

func (p *Predictor) place(s *spawn) {
	s.slot, s.bornAt = s.home, p.journal.mark()
	p.config.World.Create(s.slot, s.collection, s.id, s.row)
}

func (p *Predictor) unplace(s *spawn) {
	if s.slot >= 0 {
		p.config.World.Remove(s.slot)
		s.slot = -1
	}
}

// dropSpawns forgets some spawns for good.
func (p *Predictor) dropSpawns(drop func(*spawn) bool) {
	p.spawns.rows = slices.DeleteFunc(p.spawns.rows, func(s *spawn) bool {
		if !drop(s) {
			return false
		}
		p.unplace(s)
		p.freeSlots = append(p.freeSlots, s.home)
		return true
	})
}

// serverRow returns the server's row of a spawn, or nil if that has not come or has gone.
func (p *Predictor) serverRow(s *spawn) *body {
	if !s.matched {
		return nil
	}
	return p.bySerial[s.serial]
}

// rebaseSpawns leaves just the spawns that there were at the latest snapshot, as they were then.
func (p *Predictor) rebaseSpawns() {
	p.dropSpawns(func(s *spawn) bool {
		if s.madeAt > p.latest {
			p.spawns.undone = append(p.spawns.undone, s)
		} else if !s.closed {
			p.rebaseSpawn(s)
			return false
		}
		return true
	})
}

func (p *Predictor) rebaseSpawn(s *spawn) {
	b := p.serverRow(s)
	current := b != nil && b.currentAt == p.latest
	if s.removedAt <= p.latest && !current {
		return
	}
	last := *s.history.at(min(s.removedAt, p.latest))
	s.first, s.removedAt, s.fresh = p.latest, never, false
	vector := p.vector(s, p.latest)
	if copy(vector, last); current {
		copy(s.row, b.row)
		s.collection.Lay(s.row, vector)
	}
	if s.slot < 0 {
		p.place(s)
	} else {
		p.config.World.SetRow(s.slot, s.row)
	}
	p.config.World.Write(s.slot, vector)
}

// restore puts back a predicted body that a step removed, unless for all that is known
// the server had removed it too by the latest snapshot. It reports whether the body is in the world.
func (p *Predictor) restore(b *body) bool {
	if b.removedAt != 0 && (b.removedAt > p.latest || b.currentAt == p.latest) {
		b.removedAt, b.bornAt = 0, p.journal.mark()
		copy(b.created, b.row)
		p.config.World.Create(b.slot, b.collection, b.id, b.row)
	}
	return b.removedAt == 0
}

// removedBy reports whether a step up to the given one has removed a predicted body.
func (b *body) removedBy(step int64) bool { return b.removedAt != 0 && b.removedAt <= step }

// forgetSpawns drops those that have been judged to their end, and that no case can reach.
func (p *Predictor) forgetSpawns() {
	oldest := p.oldest()
	p.dropSpawns(func(s *spawn) bool { return s.closed && s.removedAt <= oldest })
}
