package extern

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
)

// Limits on what a world may make us keep.
const (
	maxNames      = 1000
	maxImpurities = 100
	maxTextBytes  = 8 << 10
)

// readReply acts on one frame of a reply, and reports whether it was the last.
func (h *host) readReply(messages []byte, awaited *[]awaited) (done bool, err error) {
	r := frame.NewReader(messages)
	for kind, ok := r.Next(); ok && err == nil; kind, ok = r.Next() {
		switch {
		case done:
			err = frame.Malformed("a message after Done")
		case kind == frame.Done:
			done = true
		case kind == frame.Fault:
			err = readFault(&r)
		case kind == frame.Vector, kind == frame.Decision, kind == frame.Description, kind == frame.Spawns, kind == frame.Saved:
			err = h.readResult(kind, &r, awaited)
		case kind == frame.Queries, kind == frame.Count, kind == frame.Gauge:
			err = h.readTally(kind, &r)
		case kind == frame.Impurity:
			h.readImpurity(&r)
		case kind == frame.FieldSet && h.calling != nil:
			h.calling.sets = append(h.calling.sets, fieldSet{row: r.U32(), field: r.U32(), value: r.F64(), location: h.location(r.Bytes())})
		case kind == frame.Question && h.calling != nil:
			h.calling.question = append(h.calling.question[:0], r.Bytes()...)
		default:
			err = frame.Malformed(fmt.Sprintf("a message of the unknown kind %d", kind))
		}
	}
	return done, cmp.Or(r.Err(), err)
}

func (h *host) readResult(kind frame.Kind, r *frame.Reader, due *[]awaited) error {
	var next awaited
	if len(*due) > 0 {
		next, *due = (*due)[0], (*due)[1:]
	}
	switch {
	case kind == frame.Vector && next.vector != nil:
		if r.Left() != 8*len(next.vector) {
			return frame.Malformed(fmt.Sprintf("a Vector of %d bytes for a body of %d numbers; send 8 bytes for each of the 13 channels and each state field", r.Left(), len(next.vector)))
		}
		r.Fill(next.vector)
	case kind == frame.Description && next.description != nil:
		*next.description = bytes.Clone(r.Bytes())
	case kind == frame.Description && next.variables != nil:
		readVariables(r, next.variables)
	case kind == frame.Spawns && next.spawns != nil:
		return readSpawns(r, h.schema, next.spawns)
	case kind == frame.Saved && next.savedBytes != nil:
		return readSaved(r, next.savedBytes)
	case kind == frame.Decision && next.decision != nil:
		return readDecision(r, next.decision)
	default:
		return frame.Malformed(fmt.Sprintf("a result of kind %d that was not asked for", kind))
	}
	return nil
}

func readDecision(r *frame.Reader, into *engine.Decision) error {
	for sets := r.U32(); sets > 0 && r.Err() == nil; sets-- {
		intent, value := r.U32(), r.F64()
		if intent >= len(into.Input) {
			return frame.Malformed("a decision about an unknown intent")
		}
		into.Input[intent] = value
	}
	for r.Left() > 0 {
		event := world.Event{Name: string(r.Bytes()), Data: bytes.Clone(r.Bytes())}
		if !json.Valid(event.Data) {
			return frame.Malformed("an event whose data is not JSON")
		}
		into.Events = append(into.Events, event)
	}
	return nil
}

func (h *host) readTally(kind frame.Kind, r *frame.Reader) error {
	id := r.U32()
	name, err := h.intern(r.Bytes())
	if err != nil {
		return err
	}
	if id >= len(h.worlds) || h.worlds[id] == nil {
		return frame.Malformed(fmt.Sprintf("a count for world %d, which is not open", id))
	}
	tally := h.worlds[id].tally
	if tally == nil {
		return nil
	}
	if kind == frame.Queries {
		site := measure.Site{Name: name, Calls: r.U32(), Truncated: r.U32(), DroppedHits: r.U32(), MaxMatched: r.U32()}
		if r.Left() > 0 {
			if at := (world.Vec3{X: r.F64(), Y: r.F64(), Z: r.F64()}); finite(at.X + at.Y + at.Z) {
				site.At, site.Located = at, true
			}
		}
		tally.AddSite(site)
		return nil
	}
	switch value := r.F64(); {
	case !finite(value):
		return &fault.Fault{Kind: fault.NonFinite, Message: fmt.Sprintf("the metric %q became %v", name, value)}
	case kind == frame.Count:
		tally.Count(name, value)
	default:
		tally.Gauge(name, value)
	}
	return nil
}

// location is a line of room code. There are few, and one comes with each write.
func (h *host) location(line []byte) string {
	known, _ := h.intern(line) // past the limit of names it is empty, which is unknown
	return known
}

// intern spares an allocation for each site and metric in each tick.
func (h *host) intern(name []byte) (string, error) {
	if known, ok := h.names[string(name)]; ok {
		return known, nil
	}
	if len(h.names) == maxNames {
		return "", &fault.Fault{Kind: fault.Crash, Message: fmt.Sprintf(
			"the world used over %d names for query sites and metrics, the last %q; keep ids out of names", maxNames, text(name))}
	}
	h.names[string(name)] = text(name)
	return h.names[string(name)], nil
}

func (h *host) readImpurity(r *frame.Reader) {
	found := engine.Impurity{Kind: text(r.Bytes()), Call: text(r.Bytes()), Location: text(r.Bytes())}
	if found.Kind != "clock" {
		found.Kind = "random"
	}
	if len(h.impurities) < maxImpurities && !slices.Contains(h.impurities, found) {
		h.impurities = append(h.impurities, found)
	}
}

func readFault(r *frame.Reader) *fault.Fault {
	failure := &fault.Fault{Kind: text(r.Bytes()), Message: text(r.Bytes()), Location: text(r.Bytes()), Stack: text(r.Bytes())}
	if failure.Kind != fault.Hang && failure.Kind != fault.NonFinite {
		failure.Kind = fault.Crash
	}
	return failure
}

// text makes a world's words fit to show.
func text(words []byte) string {
	return figure.CleanLines(string(words[:min(len(words), maxTextBytes)]))
}

func finite(value float64) bool { return !math.IsNaN(value - value) }
