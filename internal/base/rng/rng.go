// Package rng derives independent random streams from a run's seed, so that
// adding a bot or a purpose never shifts the numbers of another.
package rng

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// New returns the stream for one purpose of one bot or room.
func New(seed uint64, number int, purpose string) *rand.Rand {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d/%d/%s", seed, number, purpose))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])))
}

// Between draws from [low, high), with the same result on every processor.
func Between(random *rand.Rand, low, high float64) float64 {
	return low + float64(random.Float64()*(high-low))
}

// Priority returns a number in [0, 1) that depends only on the keys, and looks random in each.
func Priority(keys ...uint64) float64 {
	var source rand.PCG
	var mixed uint64
	for _, key := range keys {
		source.Seed(mixed, key)
		mixed = source.Uint64()
	}
	return float64(mixed>>11) / (1 << 53)
}
