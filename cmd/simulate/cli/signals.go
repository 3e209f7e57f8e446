package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoWindow is how long after a signal another counts as the same one:
// timeout(1), for one, signals both the process and its group.
const echoWindow = 250 * time.Millisecond

// interruption is the cause of a context that a signal cancelled.
type interruption syscall.Signal

func (interruption) Error() string { return "interrupted" }

func (i interruption) exitCode() int { return 128 + int(i) }

// watchSignals returns a context that the first SIGINT, SIGTERM or SIGHUP cancels,
// so that a command can report what it has. A second one exits at once.
func watchSignals() context.Context {
	// A write to a closed pipe then fails, and does not kill us before results are saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		first := interruption((<-signals).(syscall.Signal))
		cancel(first)
		signal.Ignore(syscall.SIGHUP) // a closing terminal sends several, and nobody is there to be impatient
		for since := time.Now(); time.Since(since) < echoWindow; {
			<-signals
		}
		os.Exit(first.exitCode())
	}()
	return ctx
}
