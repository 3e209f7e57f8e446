package serve

import "sync"

// seats are the bot numbers in use.
type seats struct{ taken sync.Map }

func (s *seats) take(player int) bool {
	_, taken := s.taken.LoadOrStore(player, true)
	return !taken
}

func (s *seats) free(player int) { s.taken.Delete(player) }
