package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/output/prometheus"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/internal/sys/ttyguard"
	"simulate.example/simulate/report"
	"simulate.example/simulate/tui"
)

// progressEvery is shortened by tests.
var progressEvery = 2 * time.Second

// watchFlags say how a command shows its work while it goes on.
type watchFlags struct {
	plain      bool
	prometheus string
}

func addWatchFlags(cmd *cobra.Command) *watchFlags {
	f := &watchFlags{}
	cmd.Flags().BoolVar(&f.plain, "plain", false, "print progress lines in place of the dashboard")
	cmd.Flags().Func("prometheus", "serve /metrics at `ADDR` during the run; a bare port is on loopback", func(typed string) (err error) {
		f.prometheus, err = prometheus.ListenAddress(typed)
		return err
	})
	return f
}

// watch runs work and shows its source meanwhile: on the dashboard where there is
// a terminal for it, else as progress lines. Quitting the dashboard ends work's
// context as Ctrl-C would. Print the result after watch returns, not within work.
func (a *app) watch(ctx context.Context, f *watchFlags, json bool, source tui.Source, work func(context.Context) error) error {
	if f.prometheus != "" {
		endpoint, err := prometheus.Listen(f.prometheus, source.Report)
		if err != nil {
			return fmt.Errorf("--prometheus: %w", err)
		}
		defer func() { _ = endpoint.Close() }()
		a.notef("serving metrics at %s", endpoint.URL)
	}
	dashboard := f.dashboard(json)
	if dashboard {
		// Without a guard the dashboard still works, and restores the terminal in all but a crash.
		if release, err := ttyguard.Start(standardOutput); err == nil {
			defer release()
		}
	}

	ctx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	showing, stop := context.WithCancel(ctx)
	var shown sync.WaitGroup
	defer shown.Wait()
	defer stop()
	shown.Go(func() {
		if !dashboard {
			a.printProgress(showing, source.Report)
		} else if err := tui.Run(showing, source); errors.Is(err, tui.ErrQuit) {
			interrupt(interruption(syscall.SIGINT))
		} else if err != nil {
			a.notef("%v", err)
			a.printProgress(showing, source.Report)
		}
	})
	return work(ctx)
}

func (f *watchFlags) dashboard(json bool) bool { return !f.plain && !json && ownsTerminal() }

// ownsTerminal reports whether a person is there to see a full screen and press keys.
func ownsTerminal() bool {
	return term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(standardOutput.Fd()) && ttyguard.InForeground(os.Stdin) &&
		os.Getenv("TERM") != "dumb" && os.Getenv("CI") == ""
}

func (a *app) printProgress(ctx context.Context, latest func() *report.Report) {
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if r := latest(); r != nil {
				a.notef("%s", view.ProgressLine(r))
			}
		}
	}
}
