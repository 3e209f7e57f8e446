package quic

import (
	"time"

	"github.com/quic-go/quic-go"
)

// Stream is a reliable, ordered, two-way stream of bytes. When its connection is
// closed, Read and Write return the *ClosedError.
type Stream struct {
	quic *quic.Stream
}

func newStream(stream *quic.Stream, err error) (*Stream, error) {
	if err != nil {
		return nil, plainly(err)
	}
	return &Stream{stream}, nil
}

func (s *Stream) Read(p []byte) (int, error) {
	n, err := s.quic.Read(p)
	return n, plainly(err)
}

func (s *Stream) Write(p []byte) (int, error) {
	n, err := s.quic.Write(p)
	return n, plainly(err)
}

// CloseWrite gives the peer io.EOF after what was written. Reading goes on.
func (s *Stream) CloseWrite() error { return s.quic.Close() }

// Close ends both directions, and a Read in progress. What was written is still delivered.
func (s *Stream) Close() error {
	s.quic.CancelRead(0)
	_ = s.quic.Close() // it fails only if the peer has already stopped reading
	return nil
}

// SetDeadline makes Read and Write fail with os.ErrDeadlineExceeded from t on.
// The zero time lifts it.
func (s *Stream) SetDeadline(t time.Time) error { return s.quic.SetDeadline(t) }

// SetReadDeadline is SetDeadline for Read alone.
func (s *Stream) SetReadDeadline(t time.Time) error { return s.quic.SetReadDeadline(t) }

// SetWriteDeadline is SetDeadline for Write alone.
func (s *Stream) SetWriteDeadline(t time.Time) error { return s.quic.SetWriteDeadline(t) }
