package wire

import (
	"encoding/binary"
	"math"

	"simulate.example/simulate/world"
)

// Input is a bot's datagram. With no inputs it is a ping.
type Input struct {
	// Sequence counts the bot's datagrams from 1.
	Sequence int64
	// Ack is the sequence of the newest snapshot that the bot applied, or 0.
	Ack int64
	// Missing has a bit for each part of that snapshot that the bot went without.
	Missing uint64
	// Step is the step of the last of the Count inputs, which are consecutive.
	Step  int64
	Count int
	// Values holds the inputs, oldest first.
	Values []float64
}

// maxInputHeader is the kind, three varints and the count.
const maxInputHeader = 1 + 3*8 + 1

// MaxInputs returns how many inputs fit one datagram.
func MaxInputs(fields []world.Field) int {
	return min(math.MaxUint8, (MaxDatagram-maxInputHeader)/max(1, Size(fields)))
}

// Append encodes the datagram.
func (in *Input) Append(to []byte, fields []world.Field) []byte {
	to = append(to, kindInput)
	to = appendCount(appendCount(appendCount(to, in.Sequence), in.Ack), in.Step)
	to = append(to, byte(in.Count))
	for i, value := range in.Values {
		to = appendValue(to, fields[i%len(fields)].Type, value)
	}
	if in.Missing != 0 {
		to = binary.AppendUvarint(to, in.Missing)
	}
	return to
}

// Decode replaces the input with a datagram's, reusing its memory. NaN and
// infinity are malformed: one client must not be able to poison a world.
func (in *Input) Decode(payload []byte, fields []world.Field) error {
	r := reader{rest: payload}
	if len(payload) > MaxDatagram || r.byte() != kindInput {
		return ErrMalformed
	}
	in.Sequence, in.Ack, in.Step, in.Count = r.count(), r.count(), r.count(), int(r.byte())
	in.Values = in.Values[:0]
	for i := 0; i < in.Count*len(fields) && !r.failed; i++ {
		value := r.value(fields[i%len(fields)].Type)
		if math.IsNaN(value - value) {
			r.fail()
		}
		in.Values = append(in.Values, value)
	}
	if in.Missing = 0; len(r.rest) > 0 {
		if in.Missing = r.uvarint(); in.Missing == 0 || in.Ack == 0 {
			r.fail()
		}
	}
	if len(r.rest) > 0 || in.Sequence == 0 || int64(in.Count) > in.Step {
		r.fail()
	}
	return r.err()
}
