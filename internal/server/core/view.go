package core

import (
	"math/bits"
	"time"
)

// view is what one client is being sent, and what it is known to have.
//
// Sets of snapshots are 64-bit masks in which bit i is the snapshot i before the latest.
type view struct {
	entries []viewEntry
	own     []*sharedRow
	// cursor is the entry that goes first when they do not all fit.
	cursor int
	// reach is the squared distance to the farthest body in view.
	reach float64

	sequence int64
	sent     [64]sentSnapshot // by sequence % 64
	acked    uint64
	newest   int64         // the highest sequence acknowledged
	fastest  time.Duration // the quickest acknowledgement
	skipped  int
	// parts is nil unless the client's snapshots may span datagrams.
	parts *sentParts
}

type sentSnapshot struct {
	step int64
	at   time.Duration
}

type viewEntry struct {
	row *sharedRow
	// carried is the snapshots that held the entry since it last came or went.
	carried uint64
	// known says that the client has the row as of the step since.
	known   bool
	leaving bool
	own     bool
	since   int64
	// behindSince is the last step at which the client had been sent all of a row that has since not fitted, or 0.
	behindSince int64
}

func (v *view) acknowledge(sequence int64, missing uint64, now time.Duration) {
	age := v.sequence - sequence
	if sequence == 0 || age < 0 {
		return
	}
	if age < 64 {
		if missing != 0 && v.parts != nil && v.acked&(1<<age) == 0 {
			v.forgetLost(sequence, missing)
		}
		v.acked |= 1 << age
		if took := now - v.sent[sequence%64].at; sequence > v.newest && (v.fastest == 0 || took < v.fastest) {
			v.fastest = took
		}
	}
	v.newest = max(v.newest, sequence)
}

// Past queueSlack of extra delay, a client gets one snapshot in throttledShare.
const (
	queueSlack     = 300 * time.Millisecond
	throttledShare = 4
)

// throttled reports whether to skip this snapshot. Datagrams are congestion
// controlled, so on a path that cannot carry them all, more only arrive older.
func (v *view) throttled(now time.Duration) bool {
	waiting := v.sequence - v.newest
	if v.fastest == 0 || waiting == 0 || waiting < 64 && now-v.sent[(v.newest+1)%64].at < v.fastest+queueSlack {
		return false
	}
	v.skipped++
	return v.skipped%throttledShare != 0
}

// open starts the next snapshot.
func (v *view) open(step int64, now time.Duration) {
	v.sequence++
	v.acked <<= 1
	v.sent[v.sequence%64] = sentSnapshot{step, now}
}

// confirm ages an entry by one snapshot, and notes the newest one that the
// client is known to have had it in.
func (v *view) confirm(entry *viewEntry) {
	entry.carried <<= 1
	if both := entry.carried & v.acked; both != 0 {
		entry.known, entry.since = true, v.sent[(v.sequence-int64(bits.TrailingZeros64(both)))%64].step
	}
}
