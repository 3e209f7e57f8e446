// Package wire is the format of what bots and server send each other, as
// docs/reference/protocol.md gives it. It knows nothing of QUIC or of what a message causes.
package wire

import (
	"encoding/binary"
	"errors"
	"time"
)

// Version is the protocol's version, which both ends must share.
const Version = 1

// MaxDatagram is the largest payload that fits any QUIC path.
const MaxDatagram = 1100

// The first byte of a datagram.
const (
	kindInput    = 1
	kindSnapshot = 2
)

// ErrMalformed is any message that breaks the format.
var ErrMalformed = errors.New("malformed message")

func appendCount(to []byte, count int64) []byte { return binary.AppendUvarint(to, uint64(count)) }

func appendMicros(to []byte, d time.Duration) []byte {
	return binary.AppendVarint(to, d.Round(time.Microsecond).Microseconds())
}

// reader consumes bytes. After its first failure every read gives zero.
type reader struct {
	rest   []byte
	failed bool
}

var zeros [8]byte

func (r *reader) fail() { r.rest, r.failed = nil, true }

func (r *reader) err() error {
	if r.failed {
		return ErrMalformed
	}
	return nil
}

// take returns the next n bytes, or 8 zeros if there are too few.
func (r *reader) take(n int) []byte {
	if len(r.rest) < n {
		r.fail()
		return zeros[:]
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte { return r.take(1)[0] }

func (r *reader) uvarint() uint64 {
	if rest := r.rest; len(rest) >= 2 && rest[0]&rest[1] < 0x80 { // one or two bytes, as most are
		more := uint64(rest[0] >> 7)
		r.rest = r.rest[1+more:]
		return uint64(rest[0]&0x7f) | uint64(rest[1])<<7*more
	}
	value, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[n:]
	return value
}

// maxCount keeps sums of counts and times from overflowing, and is exact as a float.
const maxCount = 1 << 50

func (r *reader) count() int64 {
	value := r.uvarint()
	if value > maxCount {
		r.fail()
		return 0
	}
	return int64(value)
}

func (r *reader) micros() time.Duration {
	zigzag := r.count()
	return time.Duration(zigzag>>1^-(zigzag&1)) * time.Microsecond
}
