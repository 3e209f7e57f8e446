package predict

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/model/evidence"
)

// tellSpawns adds the spawns that took part in a case's steps, among its bodies in creation order.
func (p *Predictor) tellSpawns(c *evidence.Case, bodies []*body) {
	present := slices.DeleteFunc(slices.Clone(p.spawns.rows), func(s *spawn) bool {
		return p.serverRow(s) != p.subject && (s.madeAt >= c.Step || s.removedAt <= c.From)
	})
	// The newest go in first, so that the places of the older stay as they are.
	slices.SortFunc(present, func(a, b *spawn) int { return cmp.Compare(b.bornAt, a.bornAt) })
	for _, s := range present {
		told := evidence.Body{
			Serial: s.serial, Collection: s.collection.Index, ID: s.id, Created: slices.Clone(s.row),
			MadeAt: s.madeAt,
		}
		if s.removedAt != never {
			told.RemovedAt = s.removedAt
		}
		for step := c.From; step <= c.Step; step++ {
			vector := *s.history.at(min(max(step, s.first), s.removedAt))
			told.Vectors, told.Rows = append(told.Vectors, slices.Clone(vector)), append(told.Rows, told.Created)
		}
		at, _ := slices.BinarySearchFunc(bodies, s.bornAt, func(b *body, bornAt int64) int { return cmp.Compare(b.bornAt, bornAt) })
		if c.Bodies = slices.Insert(c.Bodies, at, told); at <= slices.Index(bodies, p.subject) {
			c.Subject++
		}
		if c.Past != nil {
			c.Past.Moves = slices.Insert(c.Past.Moves, at, evidence.Move{})
		}
	}
	if c.Subject < 0 {
		c.Subject = slices.IndexFunc(c.Bodies, func(b evidence.Body) bool { return b.Serial == p.subject.serial && b.ID == p.subject.id })
	}
}
