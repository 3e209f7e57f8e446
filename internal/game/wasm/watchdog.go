package wasm

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// A call has hung after so many looks. One into a world whose variables were set is given up sooner.
const patientLooks, hastyLooks = 20, 4

// watchdog stops a call that does not return. It counts looks and not time, so that a suspended process has not hung.
//
// A call is too short to pay for saying when it ends. So when none has begun for a
// while, the latest is told to stop in any case, and the next one takes that back.
type watchdog struct {
	latest atomic.Pointer[instance]
	// looks are those since a call last began.
	looks atomic.Int32
	mutex sync.Mutex
}

func (w *watchdog) begin(in *instance) {
	if w.looks.Load() != 0 {
		w.mutex.Lock()
		w.looks.Store(0)
		w.latest.Load().setOverdue(false)
		w.mutex.Unlock()
	}
	if w.latest.Load() != in {
		w.latest.Store(in)
	}
}

func (w *watchdog) watch(ctx context.Context, patience time.Duration) {
	ticker := time.NewTicker(patience / patientLooks)
	defer ticker.Stop()
	for ended := false; !ended; {
		select {
		case <-ctx.Done(): // a last look stops any call that was left running
			ended = true
		case <-ticker.C:
		}
		w.mutex.Lock()
		if in := w.latest.Load(); in != nil {
			if looks := w.looks.Add(1); ended || looks > patientLooks || looks > hastyLooks && in.tampered.Load() {
				in.setOverdue(true)
			}
		}
		w.mutex.Unlock()
	}
}

func (in *instance) setOverdue(overdue bool) {
	var stop uint64
	if overdue {
		stop = 1
	}
	in.overdue.Store(overdue)
	(*in.stop.Load()).Set(stop)
}
