//go:build unix

package cli

import (
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"simulate.example/simulate/internal/testkit/ptytest"
)

// inTerminal starts a small live run that lasts until it is stopped.
func inTerminal(t *testing.T, flags ...string) (*ptytest.Terminal, *exec.Cmd) {
	t.Helper()
	t.Parallel()
	program := exec.Command("simulate", append([]string{"runner", "--bots=2", "--duration=10m", "--set=ramp=0s", "--set=warmup=0s"}, flags...)...)
	return ptytest.Start(t, program, 80, 50), program
}

func TestTheDashboardLeavesTheTextReportBehind(t *testing.T) {
	terminal, _ := inTerminal(t)
	terminal.WaitFor("[1 Overview]", "/600 s")
	terminal.Type("+")
	terminal.WaitFor("· 12 bots", "changed by hand")
	terminal.Type("q")
	if code := terminal.Wait(); code != 130 {
		t.Errorf("exit code %d", code)
	}
	if screen := terminal.WaitFor("INTERRUPTED", "12 of 12 joined", "changed by hand", "Next: "); strings.Contains(screen, "Overview") {
		t.Errorf("the dashboard stayed:\n%s", screen)
	}
	terminal.CheckScreen()
}

func TestASignalClosesTheDashboard(t *testing.T) {
	terminal, program := inTerminal(t)
	terminal.WaitFor("[1 Overview]", "/600 s")
	if err := program.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if code := terminal.Wait(); code != 143 {
		t.Errorf("exit code %d", code)
	}
	terminal.WaitFor("INTERRUPTED", "Next: ")
	terminal.CheckScreen()
}

func TestPlainAndJSONSendTheTerminalOnlyText(t *testing.T) {
	for flag, last := range map[string]string{"--plain": "Next: ", "--json": `"histograms"`} {
		t.Run(flag, func(t *testing.T) {
			terminal, _ := inTerminal(t, flag, "--prometheus=0")
			screen := terminal.WaitFor("serving metrics", "bots 2/2")
			response, err := http.Get(regexp.MustCompile(`http://127\.0\.0\.1:\d+/metrics`).FindString(screen))
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = response.Body.Close() }()
			if metrics, _ := io.ReadAll(response.Body); !strings.Contains(string(metrics), "simulate_bots_joined_total 2\n") {
				t.Errorf("the metrics are:\n%s", metrics)
			}
			terminal.Resize(200, 50)
			terminal.Type("\x03")
			terminal.Wait()
			terminal.WaitFor(last)
			if strings.Contains(terminal.Written(), "\x1b") {
				t.Errorf("the terminal was sent an escape: %q", terminal.Written())
			}
		})
	}
}
