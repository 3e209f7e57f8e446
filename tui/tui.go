// Package tui is the terminal dashboard: it draws the successive reports of a run.
// It knows nothing of how a run is carried out.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"simulate.example/simulate/report"
	"simulate.example/simulate/tui/internal/noquery"
)

func init() { noquery.Restore() }

// Source is a run in progress.
type Source interface {
	// Report returns the figures so far, or nil before the run starts. It is called
	// twice a second, and what it returns must not change afterwards.
	Report() *report.Report
}

// steerable is a source whose live run can be changed from the keyboard. Its
// methods may be called from several goroutines at once.
type steerable interface {
	// AddBots adds n bots, or removes them if n is negative.
	AddBots(n int)
	// Stall makes one tick of the server take d.
	Stall(d time.Duration)
}

// ErrQuit is what [Run] returns when the user asks to stop.
var ErrQuit = errors.New("the user quit the dashboard")

// Run fills the terminal on standard output with the dashboard, until ctx ends or
// the user quits. It restores the terminal before it returns. Signals, and ending
// the run, are left to the caller.
func Run(ctx context.Context, source Source) error {
	return newDashboard(source).run(ctx, tea.WithOutput(standardOutput))
}

// standardOutput is taken early, because a program may point os.Stdout elsewhere to keep its worlds off the screen.
var standardOutput = os.Stdout

func (d dashboard) run(ctx context.Context, options ...tea.ProgramOption) error {
	// A key shows within a frame, and each frame wakes the process even when nothing changed.
	const framesPerSecond = 20
	program := tea.NewProgram(d, append(options, tea.WithAltScreen(), tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler())...)
	defer context.AfterFunc(ctx, program.Quit)()
	last, err := program.Run()
	if err != nil {
		return fmt.Errorf("show the dashboard: %w", err)
	}
	if last.(dashboard).quit {
		return ErrQuit
	}
	return nil
}
