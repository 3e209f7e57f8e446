package target

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/net/wire"
)

// JournalWriter keeps the server's steps. It is called by one goroutine at a time.
type JournalWriter interface {
	// Add takes the calls of one tick, and must not keep the bytes.
	Add(calls []byte)
	// Cut says why no more will come, though the run went on.
	Cut(reason string)
}

// journalPatience is the wait for a journal's end. A server whose world has failed stays a little longer than this.
const journalPatience = 1500 * time.Millisecond

// receiveJournal reads the server's journal from the observer's second stream,
// until finish is called. What goes wrong cuts the journal and spares the run.
func receiveJournal(ctx context.Context, conn *quic.Conn, into JournalWriter) (finish func()) {
	if into == nil {
		return func() {}
	}
	stream, err := conn.OpenStream(ctx)
	if err == nil {
		_, err = stream.Write([]byte("\n")) // the server sees no stream until it carries something
	}
	if err != nil {
		into.Cut("the server could not be asked for its steps")
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		switch err := copyJournal(into, bufio.NewReader(stream)); {
		case errors.Is(err, io.EOF), errors.Is(err, os.ErrDeadlineExceeded):
			into.Cut("the server stopped sending them, as it does when they are not taken fast enough or another run asks for them")
		case err != nil:
			into.Cut("the connection to the server ended")
		}
		_ = stream.Close() // it has been read as far as it can be
	}()
	return sync.OnceFunc(func() {
		_ = errors.Join(stream.SetReadDeadline(time.Now().Add(journalPatience)), stream.CloseWrite()) // the reader reports a broken stream
		<-done
	})
}

func copyJournal(into JournalWriter, from io.Reader) (err error) {
	for calls := []byte(nil); ; into.Add(calls) {
		if calls, err = wire.ReadJournal(from, calls); err != nil || len(calls) == 0 {
			return err
		}
	}
}
