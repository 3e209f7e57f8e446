package core

import "simulate.example/simulate/internal/model/journal"

// SetJournal has every room's steps noted from now on. Nil ends that.
func (s *Server) SetJournal(to *journal.Writer) {
	s.journal = to
	for _, r := range s.rooms {
		r.SetJournal(to.Room(r.number))
	}
}
