package recording

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"sync"
)

// A block of steps ends at either of these, so that a cut-off file loses little.
const blockTicks, blockBytes = 60, 1 << 20

// Writer writes a recording as it comes. After a failure it does nothing, and Finish tells.
type Writer struct {
	// A world that was given up for hung may still add a tick during Finish.
	mutex  sync.Mutex
	to     io.Writer
	err    error
	block  []byte
	calls  []byte
	ticks  int
	cut    string
	budget int
}

// NewWriter begins a recording.
func NewWriter(to io.Writer, header Header) *Writer {
	w := &Writer{to: to, budget: maxSteps}
	_, w.err = fmt.Fprintf(to, "%s%d\n", magic, Format)
	w.writeJSON(headerBlock, header)
	return w
}

// Add takes the journal's calls of one tick.
func (w *Writer) Add(calls []byte) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(calls) > maxBlock-2*blockBytes {
		w.cut = cmp.Or(w.cut, "one tick's steps were too large to keep")
	}
	if w.cut != "" || w.err != nil {
		return
	}
	w.calls = append(w.calls, calls...)
	if w.ticks++; w.ticks >= blockTicks || len(w.calls) >= blockBytes {
		w.flush()
	}
}

// Cut ends the steps before the run ends. The first reason stands.
func (w *Writer) Cut(reason string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.cut = cmp.Or(w.cut, reason)
}

// Finish writes the episodes and the ending, and returns the ending as written.
func (w *Writer) Finish(episodes []*Episode, ending Ending) (Ending, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.flush()
	for _, episode := range episodes {
		w.writeJSON(episodeBlock, episode)
	}
	ending.Cut, w.cut = w.cut, "the recording is finished"
	w.writeJSON(endingBlock, ending)
	return ending, w.err
}

func (w *Writer) flush() {
	if len(w.calls) > 0 {
		w.write(stepsBlock, w.calls)
		if w.budget -= len(w.block); w.budget <= 0 {
			w.cut = cmp.Or(w.cut, "the steps reached their limit of 1 GiB")
		}
	}
	w.calls, w.ticks = w.calls[:0], 0
}

func (w *Writer) writeJSON(kind byte, value any) {
	text, err := json.Marshal(value)
	if w.err == nil {
		w.err = err
	}
	w.write(kind, text)
}

func (w *Writer) write(kind byte, content []byte) {
	if w.err == nil {
		w.block = pack(w.block, kind, content)
		_, w.err = w.to.Write(w.block)
	}
}
