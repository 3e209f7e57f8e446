package quic

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
)

// inbox keeps the arrival time of each datagram in QUIC's receive queue, so no
// goroutine has to wait on that queue. The queue's limit bounds both.
type inbox struct {
	mutex    sync.Mutex
	arrivals []time.Time
	// refused is how many datagrams of the packet being read found the queue full.
	refused    int
	overflowed atomic.Int64
	// draining belongs to the caller of drain.
	draining []time.Time
}

// refuse notes a datagram that did not fit the queue. Its packet is reported next.
func (in *inbox) refuse() {
	in.refused++
	in.overflowed.Add(1)
}

// arrive notes a packet that held some datagrams.
func (in *inbox) arrive(datagrams int) {
	now := time.Now()
	in.mutex.Lock()
	for range datagrams - in.refused {
		in.arrivals = append(in.arrivals, now)
	}
	in.mutex.Unlock()
	in.refused = 0
}

func (in *inbox) drain(connection *quic.Conn, handle func([]byte, time.Time)) {
	in.mutex.Lock()
	in.arrivals, in.draining = in.draining[:0], in.arrivals
	in.mutex.Unlock()
	for _, arrived := range in.draining {
		// The queue can be short only when a bad packet is ending the connection.
		if payload, _ := connection.ReceiveDatagram(impatient); payload != nil {
			handle(payload, arrived)
		}
	}
}

// impatient makes ReceiveDatagram a poll. A cancelled context would not do: it
// is refused before the queue is looked at.
var impatient context.Context = func() doneWithoutError {
	done := make(chan struct{})
	close(done)
	return doneWithoutError{context.Background(), done}
}()

type doneWithoutError struct {
	context.Context
	done chan struct{}
}

func (c doneWithoutError) Done() <-chan struct{} { return c.done }
