package collect

import (
	"cmp"
	"maps"
	"slices"
)

// census sums up any number of bots in bounded room, the same in any order.
type census struct {
	groups        grouping
	silent, stale int
	places        sample
	// lost is by cohort.
	lost []finalLosses
	// worst are kept whole, since their causes may still change.
	worst []*bot
}

func (r *Recorder) count(c *census, s *span, b *bot) {
	c.groups.add(b.number, b.own.judged, b.own.count)
	c.lost[b.cohort].add(b.lost)
	if b.silent {
		c.silent++
	}
	if b.stale {
		c.stale++
	}
	if b.placed {
		point := pointAt(b.position, b.placedAt-s.origin, b.number)
		point.Name = r.game.Cohorts[b.cohort].Name
		c.places.add(point, botPriority(b.number))
	}
	if b.own.count > 0 {
		at, _ := slices.BinarySearchFunc(c.worst, b, func(a, b *bot) int {
			return cmp.Or(cmp.Compare(b.own.count, a.own.count), cmp.Compare(b.maxDistance, a.maxDistance), cmp.Compare(a.number, b.number))
		})
		c.worst = slices.Insert(c.worst, at, b)
		c.worst = slices.Delete(c.worst, min(len(c.worst), worstBots), len(c.worst))
	}
}

// retire keeps only the sums of a bot that has gone, so that memory does not grow as bots come and go.
func (r *Recorder) retire(number int) {
	for _, s := range []*span{r.warmup, r.window} {
		if b := s.bots[number]; b != nil {
			b.lost = r.finalLossesOf(b)
			s.leftUnrecovered[b.cohort].add(r.recoveryOf(b))
			r.count(&s.departed, s, b)
			delete(s.bots, number)
		}
	}
}

// censusOf counts a span's bots. The map of a live view leaves out those that have gone.
func (r *Recorder) censusOf(s *span, final bool) *census {
	c := s.departed
	c.groups, c.worst, c.places = maps.Clone(c.groups), slices.Clone(c.worst), nil
	c.lost = slices.Clone(c.lost)
	if final {
		c.places = slices.Clone(s.departed.places)
	}
	for _, b := range s.bots {
		if final {
			b.lost = r.finalLossesOf(b)
		}
		r.count(&c, s, b)
	}
	return &c
}

// findBot returns nil for a bot that has gone and is not among the worst.
func (s *span) findBot(number int) *bot {
	if at := slices.IndexFunc(s.departed.worst, func(b *bot) bool { return b.number == number }); at >= 0 {
		return s.departed.worst[at]
	}
	return s.bots[number]
}
