package run

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"math"

	"simulate.example/simulate/internal/model/measure"
)

// digest hashes what a virtual run simulated: every snapshot and every misprediction.
type digest struct {
	snapshots hash.Hash
	// mispredictions is a sum, because workers find them in no fixed order.
	mispredictions uint64
}

func newDigest() digest { return digest{snapshots: sha256.New()} }

func (d *digest) addBytes(payload []byte) { d.snapshots.Write(payload) }

func (d *digest) addMispredictions(mispredictions []measure.Misprediction) {
	for _, m := range mispredictions {
		var fields [5 * 8]byte
		for i, field := range [...]uint64{uint64(m.Bot), uint64(m.Step), m.Fields, math.Float64bits(m.Distance), math.Float64bits(m.Jump)} {
			binary.LittleEndian.PutUint64(fields[8*i:], field)
		}
		sum := sha256.Sum256(fields[:])
		d.mispredictions += binary.LittleEndian.Uint64(sum[:])
	}
}

func (d *digest) String() string {
	sum := sha256.Sum256(binary.LittleEndian.AppendUint64(d.snapshots.Sum(nil), d.mispredictions))
	return hex.EncodeToString(sum[:8])
}
