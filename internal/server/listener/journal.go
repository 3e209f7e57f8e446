package listener

import (
	"context"
	"io"
	"sync"
	"time"

	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/net/wire"
)

// feed carries the journal from the tick to one observer. When it is full it is cut: the tick never waits.
type feed struct {
	// journal belongs to the tick's goroutine.
	journal journal.Writer

	mutex   sync.Mutex
	waiting []byte
	cut     bool
}

// push queues the last tick's calls, and reports whether the feed goes on.
func (f *feed) push() bool {
	calls := f.journal.Take()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.cut = f.cut || len(f.waiting)+len(calls) > wire.MaxJournal; !f.cut && len(calls) > 0 {
		f.waiting = wire.AppendJournal(f.waiting, calls)
	}
	return !f.cut
}

func (f *feed) stop() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.cut = true
}

// take exchanges what is waiting for a spare buffer.
func (f *feed) take(spare []byte) (frames []byte, cut bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	frames, f.waiting = f.waiting, spare[:0]
	return frames, f.cut
}

// startFeed gives the journal to a new feed. There is one at a time, and the newest run gets it.
func (s *Server) startFeed(ctx context.Context) *feed {
	f := &feed{}
	s.ask(ctx, func() {
		if s.feed != nil {
			s.feed.stop()
		}
		s.feed = f
		s.core.SetJournal(&f.journal)
	})
	return f
}

// pushFeed follows each tick.
func (s *Server) pushFeed() {
	if s.feed != nil && !s.feed.push() {
		s.feed = nil
		s.core.SetJournal(nil)
	}
}

// send writes the feed to a stream, until it is cut or the observer closes its own side.
func (f *feed) send(stream *quic.Stream) {
	defer f.stop()
	defer stream.Close() //nolint:errcheck // the observer can tell a journal that has no end
	ending := make(chan struct{})
	go func() {
		_, _ = io.CopyN(io.Discard, stream, wire.MaxClientMessage) // however it ends, so does the journal
		close(ending)
	}()
	// Small, frequent writes keep the journal from crowding out snapshots.
	ticker := time.NewTicker(heartbeat / 4)
	defer ticker.Stop()
	var frames []byte
	for cut, last := false, false; !cut && !last; {
		select {
		case <-ticker.C:
		case <-ending:
			last = true
		}
		if frames, cut = f.take(frames); last && !cut {
			frames = wire.AppendJournal(frames, nil)
		}
		if _, err := stream.Write(frames); err != nil {
			return
		}
	}
}
