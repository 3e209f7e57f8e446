package bots

import (
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// outbox holds the latest inputs. Each datagram carries all the new ones, and
// enough earlier ones to make up the redundancy.
type outbox struct {
	fields                       []world.Field
	redundancy, sendEvery, limit int

	packet wire.Input
	unsent int
	turns  int
	buffer []byte
}

func newOutbox(fields []world.Field, settings scenarios.Prediction) outbox {
	return outbox{fields: fields, redundancy: settings.InputRedundancy, sendEvery: settings.SendEvery, limit: wire.MaxInputs(fields)}
}

func (o *outbox) add(step int64, input []float64) {
	p := &o.packet
	if step != p.Step+1 {
		p.Count, p.Values, o.unsent = 0, p.Values[:0], 0
	}
	p.Step, p.Count, p.Values = step, p.Count+1, append(p.Values, input...)
	o.unsent++
	if extra := p.Count - min(o.limit, max(o.redundancy, o.unsent)); extra > 0 {
		p.Count, p.Values = p.Count-extra, p.Values[:copy(p.Values, p.Values[extra*len(input):])]
	}
}

// due reports whether this turn sends. Bots that skip turns are out of phase by their number.
func (o *outbox) due(phase int) bool {
	o.turns++
	return (o.turns+phase)%o.sendEvery == 0
}
