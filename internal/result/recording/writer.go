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
	mutex sync.Mutex
	to    io.Writer
	err   error
	block []byte
	calls []byte
	ticks int
	cut   string
	// packed and text count the bytes of steps and of JSON.
	packed, text int
}

// NewWriter begins a recording.
func NewWriter(to io.Writer, header Header) *Writer {
	w := &Writer{to: to}
	_, w.err = fmt.Fprintf(to, "%s%d\n", magic, format)
	if err := w.writeJSON(headerBlock, header); err != nil {
		w.err = fmt.Errorf("its scenario cannot be stored: %w", err)
	}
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
		// One that cannot be stored must not cost the rest. They come worst first, and the ending needs room.
		if w.text < maxText-maxTextOf(episodeBlock)-maxTextOf(endingBlock) {
			_ = w.writeJSON(episodeBlock, episode)
		}
	}
	ending.Cut, w.cut = w.cut, "the recording is finished"
	err := w.writeJSON(endingBlock, ending)
	w.err = cmp.Or(w.err, err)
	return ending, w.err
}

func (w *Writer) flush() {
	if len(w.calls) > 0 {
		w.write(stepsBlock, w.calls)
		if w.packed += len(w.block); w.packed >= maxSteps {
			w.cut = cmp.Or(w.cut, "the steps reached their limit of 1 GiB")
		}
	}
	w.calls, w.ticks = w.calls[:0], 0
}

// writeJSON refuses a value that no reader would take.
func (w *Writer) writeJSON(kind byte, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if len(text) > maxTextOf(kind) {
		return fmt.Errorf("it comes to over %d MiB", maxTextOf(kind)>>20)
	}
	w.text += len(text)
	w.write(kind, text)
	return nil
}

func (w *Writer) write(kind byte, content []byte) {
	if w.err == nil {
		w.block = pack(w.block, kind, content)
		_, w.err = w.to.Write(w.block)
	}
}
