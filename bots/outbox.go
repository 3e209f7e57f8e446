package bots

import (
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// outbox holds the latest inputs. Each message carries all the new ones. A datagram adds enough
// earlier ones to make up the redundancy, or for a queue all that are not yet acknowledged.
type outbox struct {
	fields                       []world.Field
	redundancy, sendEvery, limit int
	acknowledged, queued         bool

	// kept is every input that may still be sent, and message the part of it that is.
	kept, message wire.Input
	unsent        int
	turns         int
	owed          bool
	buffer        []byte
}

func newOutbox(fields []world.Field, settings scenarios.Prediction, server scenarios.Server) outbox {
	return outbox{
		fields: fields, redundancy: settings.InputRedundancy, sendEvery: settings.SendEvery, limit: wire.MaxInputs(fields),
		acknowledged: server.Acknowledges(), queued: server.Inputs == "queue",
	}
}

func (o *outbox) add(step int64, input []float64) {
	k := &o.kept
	if step != k.Step+1 {
		k.Count, k.Values, o.unsent = 0, k.Values[:0], 0
	}
	k.Step, k.Count, k.Values = step, k.Count+1, append(k.Values, input...)
	if o.unsent++; !o.queued {
		o.keep(max(o.redundancy, o.unsent))
	}
}

// acknowledge lets go of the inputs up to one that the server has applied.
func (o *outbox) acknowledge(applied int64) { o.keep(int(max(0, o.kept.Step-applied))) }

func (o *outbox) keep(count int) {
	k := &o.kept
	if extra := k.Count - count; extra > 0 {
		k.Count, k.Values = count, k.Values[:copy(k.Values, k.Values[extra*len(o.fields):])]
	}
}

// due reports whether this turn sends. Bots that skip turns are out of phase by their
// number, and a turn without a frame leaves its message to the next that has one.
func (o *outbox) due(phase int, framed bool) (due bool) {
	o.turns++
	o.owed = o.owed || (o.turns+phase)%o.sendEvery == 0
	due, o.owed = o.owed && framed, o.owed && !framed
	return due
}

// take returns the next message. Through an adapter, an input that names no step goes only once.
func (o *outbox) take(sequence int64, adapted bool) *wire.Input {
	count := min(o.kept.Count, o.limit)
	if adapted && o.acknowledged {
		count = min(o.kept.Count, o.unsent)
	}
	o.message, o.unsent = o.kept, 0
	o.message.Sequence, o.message.Count, o.message.Values = sequence, count, o.kept.Values[(o.kept.Count-count)*len(o.fields):]
	return &o.message
}
