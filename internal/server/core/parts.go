package core

import (
	"math/bits"
	"slices"

	"simulate.example/simulate/internal/net/wire"
)

// AllowParts says that a player who has just joined can read a snapshot that
// spans datagrams. It returns the most that one of its snapshots usually takes.
func (s *Server) AllowParts(player int) (datagrams int) {
	budget := s.snapshotBytes()
	if c := s.clients[player]; c != nil && budget > wire.MaxDatagram {
		c.view.parts = new(sentParts)
	}
	return (budget + wire.MaxDatagram - 1) / wire.MaxDatagram
}

// sentParts remembers which rows were in which part of a client's latest
// snapshots, since it acknowledges a snapshot even if some parts were lost.
type sentParts struct {
	snapshots [64]partedSnapshot // by sequence % 64
	// datagrams counts all that the client was sent.
	datagrams int64
	lost      []uint32
}

// partedSnapshot leaves out the client's own rows, which are in every part.
type partedSnapshot struct {
	serials []uint32
	// starts are where each part begins in serials.
	starts []int
}

func (s *partedSnapshot) note(serial uint32, part int) {
	for len(s.starts) <= part {
		s.starts = append(s.starts, len(s.serials))
	}
	s.serials = append(s.serials, serial)
}

// forgetLost notes that a snapshot did not carry the rows of its missing parts after all.
func (v *view) forgetLost(sequence int64, missing uint64) {
	sent, lost := &v.parts.snapshots[sequence%64], v.parts.lost[:0]
	for ; missing != 0 && bits.TrailingZeros64(missing) < len(sent.starts); missing &= missing - 1 {
		part, end := bits.TrailingZeros64(missing), len(sent.serials)
		if part+1 < len(sent.starts) {
			end = sent.starts[part+1]
		}
		lost = append(lost, sent.serials[sent.starts[part]:end]...)
	}
	slices.Sort(lost)
	v.parts.lost = lost
	for i := range v.entries {
		if _, found := slices.BinarySearch(lost, v.entries[i].row.serial); found {
			v.entries[i].carried &^= 1 << (v.sequence - sequence)
		}
	}
}
