//go:build unix

package tui

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"simulate.example/simulate/internal/testkit/ptytest"
	"simulate.example/simulate/internal/testkit/viewtest"
	"simulate.example/simulate/report"
)

// madeUpRun shows in its report what it was asked to do.
type madeUpRun struct {
	prefix string

	mutex  sync.Mutex
	added  int
	stalls []time.Duration
}

func (m *madeUpRun) Report() *report.Report {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	r := viewtest.Run(m.prefix, 20)
	r.Bots.Requested += m.added
	r.Bots.Joined += m.added
	r.ChangedByHand = m.added != 0 || len(m.stalls) > 0
	if len(m.stalls) > 0 {
		r.Scenario = "stalled"
	}
	return r
}

func (m *madeUpRun) AddBots(n int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.added += n
}

func (m *madeUpRun) Stall(d time.Duration) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.stalls = append(m.stalls, d)
}

// TestMain, given TUI_NAMES, is a program that shows the dashboard until it is terminated.
func TestMain(m *testing.M) {
	names, child := os.LookupEnv("TUI_NAMES")
	if !child {
		os.Exit(m.Run())
	}
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	run := &madeUpRun{prefix: names}
	err := Run(ctx, run)
	run.mutex.Lock()
	fmt.Printf("ended with %v, stalls %v, TERM=%s\n", err, run.stalls, os.Getenv("TERM"))
	os.Exit(0)
}

func start(t *testing.T, env ...string) (*ptytest.Terminal, *exec.Cmd) {
	t.Helper()
	t.Parallel()
	program := exec.Command(os.Args[0])
	program.Env = append([]string{"TUI_NAMES="}, env...)
	terminal := ptytest.Start(t, program, 80, 24)
	terminal.WaitFor("[1 Overview]", "bot lag p99", "q quit")
	return terminal, program
}

func TestKeys(t *testing.T) {
	terminal, _ := start(t)
	for _, step := range [][]string{
		{"\t", "[2 Bots]", "▸ mobile"},
		{"\r", "Cohort mobile"},
		{"\x1b", "Worst bots"},
		{"\x1b[Bj", "▸ 17"},
		{"\r", "Bot 17", "--bot 17 --step 812"},
		{"3", "[3 Server]", "pickups", "blast"},
		{"\x1b[C", "[4 Map]", "×", "▲"},
		{"?", "stall one tick"},
		{"1+++", "230 bots", "changed by hand"},
		{"-s", "220 bots", "stalled"},
		{"q", "ended with the user quit the dashboard, stalls [150ms]"},
	} {
		terminal.Type(step[0])
		terminal.WaitFor(step[1:]...)
	}
	terminal.Wait()
	terminal.CheckScreen()
}

func TestResizing(t *testing.T) {
	terminal, _ := start(t)
	terminal.Resize(30, 6)
	terminal.WaitFor("needs 40x10")
	terminal.Resize(140, 40)
	terminal.WaitFor(strings.Repeat("─", 70), "q quit")
	terminal.Resize(50, 14)
	terminal.WaitFor("↑↓ scroll")
	terminal.Type(strings.Repeat("j", 40))
	terminal.WaitFor("bot lag p99")
}

func TestTheTerminalIsAskedNothingAndRestored(t *testing.T) {
	terminal, program := start(t)
	if err := program.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if screen := terminal.WaitFor("ended with <nil>", "TERM=xterm-256color"); strings.Contains(screen, "Overview") {
		t.Errorf("the dashboard stayed:\n%s", screen)
	}
	terminal.Wait()
	terminal.CheckScreen()
	if query := regexp.MustCompile(`\x1b\]|\x1b\[[0-9>?]*[nc]`).FindString(terminal.Written()); query != "" {
		t.Errorf("the terminal was asked %q", query)
	}
}

func TestNoColor(t *testing.T) {
	for value, want := range map[string]bool{"": true, "1": false} {
		t.Run("NO_COLOR="+value, func(t *testing.T) {
			terminal, _ := start(t, "NO_COLOR="+value)
			if coloured := regexp.MustCompile(`\x1b\[[0-9;]*[349]\d[0-9;]*m`).MatchString(terminal.Written()); coloured != want {
				t.Errorf("coloured is %v", coloured)
			}
		})
	}
}

func TestHostileNamesDoNotReachTheTerminal(t *testing.T) {
	terminal, _ := start(t, "TUI_NAMES="+viewtest.Hostile)
	for _, step := range [][]string{{"2", "Worst bots"}, {"\r", "Percentiles"}, {"3", "Query sites"}} {
		terminal.Type(step[0])
		terminal.WaitFor(step[1], `"'><script>`)
	}
	if written := terminal.Written(); strings.ContainsAny(written, "\a\u009b\u202e") || strings.Contains(written, "\x1b]") {
		t.Errorf("a name's controls were sent: %q", written)
	}
}
