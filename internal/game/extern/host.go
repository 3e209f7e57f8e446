package extern

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/sys/subprocess"
)

// batchBytes is how large a request and its reply may grow before they are
// exchanged without waiting for Collect.
const batchBytes = 1 << 20

// process is the other end of a host's pipes.
type process interface {
	Read(into []byte) (int, error)
	Write(data []byte) (int, error)
	PID() int
	Exited() bool
	Ending() (how, lastWords string)
	Kill()
	Close()
}

// host is the [engine.Host] of worlds in another process.
type host struct {
	process process
	// silence is what to say if the process does not answer.
	silence string
	schema  *layout.Schema
	fault   *fault.Fault
	closed  bool
	// inspects says that the process can list its worlds' variables.
	inspects bool
	// saves says that its worlds can be saved and restored.
	saves bool

	request frame.Writer
	replies *bufio.Reader
	buffer  []byte
	// awaited are the results that the request's reply owes, in order.
	awaited      []awaited
	awaitedBytes int

	// worlds is indexed by id. An id is free once the reply to its Close has come.
	worlds        []*remoteWorld
	closing, free []int
	scripts       int
	scratch       layout.Vector
	names         map[string]string
	impurities    []engine.Impurity
	// calling is the room whose code is running, if any.
	calling *rules
	stepped atomic.Bool
}

// awaited is where one result goes. One field is set.
type awaited struct {
	vector      layout.Vector
	decision    *engine.Decision
	description *[]byte
	spawns      *engine.Spawns
	savedBytes  *int
	variables   *[]engine.Variable
}

func newHost(p process, silence string) *host {
	return &host{process: p, silence: silence, replies: bufio.NewReaderSize(p, 64<<10), names: map[string]string{}}
}

// begin starts a call.
func (h *host) begin(kind frame.Kind) *frame.Writer {
	if h.request.Size()+h.awaitedBytes > batchBytes {
		_ = h.Collect() // the caller's own Collect returns the same fault
	}
	return h.request.Begin(kind)
}

func (h *host) await(result awaited) {
	h.awaited = append(h.awaited, result)
	h.awaitedBytes += 8 * len(result.vector)
}

func (h *host) Collect() error {
	if h.request.Size() > 0 {
		if request := h.request.Finish(); h.fault == nil {
			h.fail(h.exchange(request))
		}
		clear(h.awaited)
		h.awaited, h.awaitedBytes = h.awaited[:0], 0
		for _, id := range h.closing {
			h.worlds[id] = nil
		}
		h.free, h.closing = append(h.free, h.closing...), h.closing[:0]
	} else if h.fault == nil && h.process.Exited() {
		h.fail(io.EOF)
	}
	if h.fault != nil {
		return h.fault
	}
	return nil
}

func (h *host) exchange(request []byte) (err error) {
	// A write fails when the process has gone. What it last sent says why.
	if _, err = h.process.Write(request); errors.Is(err, subprocess.ErrSilent) {
		return err
	}
	awaited := h.awaited
	for done := false; !done; {
		if h.buffer, err = frame.Receive(h.replies, h.buffer); err != nil {
			return err
		}
		if done, err = h.readReply(h.buffer, &awaited); err != nil {
			return err
		}
	}
	if len(awaited) > 0 {
		return frame.Malformed(fmt.Sprintf("Done with %s still due; answer Hello and each Read, ReadSpawns and Save", figure.Plural(len(awaited), "result")))
	}
	return nil
}

// fail ends the process, unless err is nil.
func (h *host) fail(err error) {
	if err != nil && h.fault == nil {
		h.fault = h.explain(err)
		h.process.Kill()
	}
}

func (h *host) explain(err error) *fault.Fault {
	if failure, ok := errors.AsType[*fault.Fault](err); ok {
		return failure
	}
	if malformed, ok := errors.AsType[frame.Malformed](err); ok {
		return &fault.Fault{Kind: fault.Crash, Message: "the world broke the frame protocol: it sent " + string(malformed)}
	}
	how, lastWords := h.process.Ending()
	failure := &fault.Fault{Kind: fault.Crash, Message: "the world's process " + how}
	if errors.Is(err, subprocess.ErrSilent) {
		failure.Kind, failure.Message = fault.Hang, h.silence
	}
	if lastWords != "" {
		failure.Message += "; it last printed:\n" + lastWords
	}
	return failure
}

// describe greets the process, and returns what it says of its world.
func (h *host) describe(params []byte) (description []byte, err error) {
	h.begin(frame.Hello).Text(string(params))
	h.await(awaited{description: &description})
	err = h.Collect()
	return description, err
}

func (h *host) sendSchema(schema *layout.Schema) {
	h.schema = schema
	defer h.sendSpawnable()
	w := h.begin(frame.Schema).U32(len(schema.Collections))
	for _, c := range schema.Collections {
		w.Text(c.Name).U32(c.Width()).U32(len(c.Fields))
		for i, field := range c.Fields {
			entry := -1
			for _, binding := range c.Bindings {
				if binding.Field == i {
					entry = binding.Entry
				}
			}
			w.Text(field.Name).U32(entry)
		}
	}
	if !h.inspects && !slices.ContainsFunc(schema.Collections, hasWords) { // our own Node host always gets the types
		return
	}
	for _, c := range schema.Collections {
		for _, field := range c.Fields {
			w.Text(string(field.Type))
		}
	}
}

// hasWords reports whether a collection has a bool or a list of names.
func hasWords(c *layout.Collection) bool {
	return slices.ContainsFunc(c.Codecs, func(codec *fieldtype.Codec) bool { return codec.Words != nil })
}

func (h *host) Impurities() []engine.Impurity {
	found := h.impurities
	h.impurities = nil
	return found
}

func (h *host) Stepped() bool { return h.stepped.Swap(false) }

func (h *host) PID() int { return h.process.PID() }

func (h *host) Close() error {
	if !h.closed {
		h.closed = true
		_ = h.Collect() // so that closed worlds are disposed of; nobody is left to hear of a fault
		h.process.Close()
		if h.fault == nil {
			h.fault = &fault.Fault{Kind: fault.Crash, Message: "the world's host is closed"}
		}
	}
	return nil
}
