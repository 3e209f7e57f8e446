package wire

// MaxParts is the most datagrams in one snapshot. One bit of a 64-bit mask stands for each.
const MaxParts = 64

// flagPart, in a snapshot's flags, says that a Part follows the running totals.
const flagPart = 1 << 1

// Part places a datagram in a snapshot that may span several. Only a bot that
// offers to read parts is sent them; for any other, Count is 0.
type Part struct {
	Index, Count int
	// Before is how many datagrams the bot's earlier snapshots took.
	Before int64
}

// All has a bit for each of the snapshot's parts.
func (p Part) All() uint64 { return 1<<p.Count - 1 }

// Datagram counts the datagrams of a bot's snapshots from 1, so that a gap is loss.
func (h *Header) Datagram() int64 {
	if h.Part.Count == 0 {
		return h.Sequence
	}
	return h.Part.Before + int64(h.Part.Index) + 1
}

func (p Part) append(to []byte) []byte {
	if p.Count == 0 {
		return to
	}
	return appendCount(append(to, byte(p.Index), byte(p.Count)), p.Before)
}

func (r *reader) part(flags byte) Part {
	if flags&flagPart == 0 {
		return Part{}
	}
	p := Part{Index: int(r.byte()), Count: int(r.byte()), Before: r.count()}
	if p.Index >= p.Count || p.Count > MaxParts {
		r.fail()
	}
	return p
}
