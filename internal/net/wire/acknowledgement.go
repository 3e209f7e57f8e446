package wire

// Acknowledgement follows a snapshot's header when inputs name no step.
type Acknowledgement struct {
	// Applied is the number of the last input that was applied, or 0.
	Applied int64
	// Queued is the most inputs that waited for one step since the last snapshot.
	Queued int64
	// Running totals: inputs that no step used, and steps that ran with no new input.
	Dropped, Repeated int64
}

// MaxAcknowledgement bounds an encoded Acknowledgement.
const MaxAcknowledgement = 4 * 8

// flagAcknowledges, in a snapshot's flags, says that one follows.
const flagAcknowledges = 1 << 7

func (a *Acknowledgement) append(to []byte) []byte {
	return appendCount(appendCount(appendCount(appendCount(to, a.Applied), a.Queued), a.Dropped), a.Repeated)
}

func (r *reader) acknowledgement() Acknowledgement {
	return Acknowledgement{Applied: r.count(), Queued: r.count(), Dropped: r.count(), Repeated: r.count()}
}
