//go:build unix

package ttyguard

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/term"

	"simulate.example/simulate/internal/testkit/ptytest"
)

// TestMain, given an ending, is a full-screen program that ends that way at a key.
func TestMain(m *testing.M) {
	ending := os.Getenv("TTYGUARD_ENDING")
	if ending == "" {
		os.Exit(m.Run())
	}
	release, err := Start(os.Stdout)
	if err != nil {
		panic(err)
	}
	modes, _ := term.MakeRaw(os.Stdin.Fd())
	fmt.Print("\x1b[?1049h\x1b[?25l")
	fmt.Fprintln(os.Stderr, "a warning")
	fmt.Print("full screen")
	_, _ = os.Stdin.Read(make([]byte, 1))
	switch ending {
	case "panic":
		go panic("out of a goroutine")
	case "kill":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	default:
		fmt.Print("\x1b[?1049l\x1b[?25h")
		_ = term.Restore(os.Stdin.Fd(), modes)
		release()
		fmt.Fprintln(os.Stderr, "afterwards")
		os.Exit(0)
	}
	_, _ = os.Stdin.Read(make([]byte, 1))
}

func TestTheTerminalComesBackHoweverTheProgramEnds(t *testing.T) {
	for ending, left := range map[string]string{"return": "a warning\nafterwards", "panic": "panic: out of a goroutine", "kill": "a warning"} {
		t.Run(ending, func(t *testing.T) {
			// The shell outlives the program, as a user's would, and says what it found when it woke.
			shell := exec.Command("/bin/sh", "-c", `before=$(stty -g); "$0"; [ "$before" = "$(stty -g)" ] && echo "woke to its modes"; read -r _`, os.Args[0])
			shell.Env = []string{"TTYGUARD_ENDING=" + ending}
			terminal := ptytest.Start(t, shell, 100, 50)
			if screen := terminal.WaitFor("full screen"); strings.Contains(screen, "a warning") {
				t.Errorf("standard error was not held back:\n%s", screen)
			}
			terminal.Type("x")
			terminal.WaitFor("a warning", left)
			terminal.CheckScreen()
			terminal.CheckModes()
			if ending != "kill" { // A shell mends the modes itself after a signal.
				terminal.WaitFor("woke to its modes")
			}
		})
	}
}
