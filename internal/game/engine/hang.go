package engine

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"simulate.example/simulate/internal/model/fault"
)

// Patience is how long a Go world may keep one call before it counts as hung.
const Patience = 5 * time.Second

// partingGrace is how long cancelled work has to return, so that its host is not closed under it.
const partingGrace = 500 * time.Millisecond

// Watch runs work, which calls Go worlds and must call beat as it gets on. If
// the beats stop for the patience, Watch returns a hang. Go cannot stop a
// goroutine, so work that hangs or ignores a cancellation is left running.
func Watch(ctx context.Context, patience time.Duration, work func(beat func()) error) error {
	return watch(ctx, patience, func() bool { return false }, work)
}

func watch(ctx context.Context, patience time.Duration, stepped func() bool, work func(beat func()) error) error {
	var beaten atomic.Bool
	started, finished := make(chan string, 1), make(chan error, 1)
	go func() {
		var err error = &fault.Fault{Kind: fault.Crash, Message: "the world ended its goroutine"}
		defer func() { finished <- err }()
		started <- Goroutine()
		err = work(func() { beaten.Store(true) })
	}()
	goroutine := <-started

	// Silent looks are counted, not time, so a suspended process is not a hung one.
	const looks = 20
	ticker := time.NewTicker(patience / looks)
	defer ticker.Stop()
	for silent := 0; silent < looks; {
		select {
		case err := <-finished:
			return err
		case <-ctx.Done():
			select {
			case <-finished: //nolint:errcheck // the interruption is what is reported
			case <-time.After(partingGrace):
			}
			return ctx.Err()
		case <-ticker.C:
			silent++
			if beat, step := beaten.Swap(false), stepped(); beat || step {
				silent = 0
			}
		}
	}
	return Hung(goroutine, patience)
}

// Goroutine names the calling goroutine for [Hung].
func Goroutine() string {
	var header [64]byte
	name, _, _ := strings.Cut(string(header[:runtime.Stack(header[:], false)]), "[")
	return name
}

// Hung describes a goroutine that is stuck in a game's Go code, with the game's own frames.
func Hung(goroutine string, waited time.Duration) *fault.Fault {
	fault := &fault.Fault{Kind: fault.Hang, Message: fmt.Sprintf("a call into the world did not return in %v", waited)}
	dump := make([]byte, 16<<20)
	_, stack, _ := strings.Cut(string(dump[:runtime.Stack(dump, true)]), "\n\n"+goroutine+"[")
	stack, _, _ = strings.Cut(stack, "\ncreated by ")
	stack, _, _ = strings.Cut(stack, "\n\n")

	// After the header, each frame is "function(arguments)" and then "\tfile:line +offset".
	lines := strings.Split(stack, "\n")
	for i := 2; i < len(lines); i++ {
		place, isPlace := strings.CutPrefix(lines[i], "\t")
		function := lines[i-1][:max(0, strings.LastIndex(lines[i-1], "("))]
		if !isPlace || isPlumbing(runtime.Frame{Function: function}) {
			continue
		}
		place, _, _ = strings.Cut(place, " +0x")
		if fault.Location == "" {
			fault.Location = place
		}
		fault.Stack += function + "\n\t" + place + "\n"
	}
	return fault
}

// WatchHost is Watch for work on one host, where each step counts as a beat. A host in another
// process has a watchdog of its own, which knows more and so is given time to speak first.
func WatchHost(ctx context.Context, host Host, work func(beat func()) error) error {
	if host.PID() != 0 {
		return watch(ctx, 6*Patience, host.Stepped, work)
	}
	return watch(ctx, Patience, host.Stepped, work)
}
