package wire

import (
	"encoding/binary"
	"math"

	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// The flags of a fact.
const (
	factBefore = 1 << iota
	factMissed
	factOverridden
	factHeld = 1 << 7
)

// truthLabelled, in an answer's flags, says that each step begins with its label.
const truthLabelled = 1 << 7

func bitIf(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}

// AppendTruth encodes the answer to a truth request.
func AppendTruth(to []byte, truth *evidence.Truth) []byte {
	to = appendCount(appendCount(append(to, bitIf(truth.Everyone, 1)|bitIf(truth.Labels != nil, truthLabelled)), max(0, truth.From)), int64(len(truth.Steps)))
	for at, facts := range truth.Steps {
		if truth.Labels != nil {
			to = appendCount(appendCount(to, truth.Labels[at].Step), truth.Labels[at].Input)
		}
		to = appendCount(to, int64(len(facts)))
		for i := range facts {
			f := &facts[i]
			flags := bitIf(f.Before != nil, factBefore) | bitIf(f.Missed, factMissed) | bitIf(f.Overridden, factOverridden) | bitIf(f.Held, factHeld)
			id := f.ID[:min(len(f.ID), MaxID)]
			to = append(append(appendCount(to, int64(f.Serial)), byte(f.Collection), flags, byte(len(id))), id...)
			for _, values := range [...][]float64{f.After, f.Applied, f.Before} {
				for _, value := range values {
					to = appendValue(to, world.F64, value)
				}
			}
		}
	}
	// Only a request that asked for them is answered with writes.
	for _, w := range truth.Writes {
		to = appendCount(appendCount(binary.AppendUvarint(to, w.Fields), max(0, w.From)), max(0, w.To))
		for _, text := range [...]string{w.Hook, w.Location} {
			text = text[max(0, len(text)-math.MaxUint8):]
			to = append(append(to, byte(len(text))), text...)
		}
	}
	return to
}

// DecodeTruth reads what AppendTruth wrote.
func DecodeTruth(payload []byte, schema *layout.Schema) (*evidence.Truth, error) {
	r := reader{rest: payload}
	flags := r.byte()
	truth := &evidence.Truth{Everyone: flags&1 == 1, From: r.count()}
	for steps := r.count(); steps > 0 && !r.failed; steps-- {
		if flags&truthLabelled != 0 {
			truth.Labels = append(truth.Labels, evidence.Label{Step: r.count(), Input: r.count()})
		}
		var facts []evidence.Fact
		for count := r.count(); count > 0 && !r.failed; count-- {
			facts = append(facts, r.fact(schema))
		}
		truth.Steps = append(truth.Steps, facts)
	}
	for len(r.rest) > 0 {
		write := evidence.Write{Fields: r.uvarint(), From: r.count(), To: r.count()}
		write.Hook, write.Location = string(r.take(int(r.byte()))), string(r.take(int(r.byte())))
		truth.Writes = append(truth.Writes, write)
	}
	if r.failed {
		return nil, ErrMalformed
	}
	return truth, nil
}

func (r *reader) fact(schema *layout.Schema) evidence.Fact {
	fact := evidence.Fact{Serial: uint32(r.count()), Collection: int(r.byte())}
	flags := r.byte()
	fact.ID, fact.Missed, fact.Overridden = string(r.take(int(r.byte()))), flags&factMissed != 0, flags&factOverridden != 0
	if fact.Held = flags&factHeld != 0; fact.Collection >= len(schema.Collections) {
		r.fail()
		return fact
	}
	collection := schema.Collections[fact.Collection]
	fact.After, fact.Applied = r.floats(collection.Width()), r.floats(len(collection.Fields))
	if flags&factBefore != 0 {
		fact.Before = r.floats(collection.Width())
	}
	return fact
}

func (r *reader) floats(count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = r.value(world.F64)
	}
	return values
}
