package released

import (
	"bufio"
	"io"
	"net"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"simulate.example/simulate/world"
	"simulate.example/simulate/world/runner"
)

// crashingWorld is a user's world that cannot be built.
func crashingWorld() world.Definition {
	definition := runner.World()
	definition.Name, definition.New = "crashing", func(world.Context) world.Stepper { panic("no level is loaded") }
	return definition
}

func TestExitCodesKeepTheirMeanings(t *testing.T) {
	t.Parallel()
	silent, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { must(t, silent.Close()) })
	short := strings.Fields("runner --bots 1 --duration 500ms --set ramp=0s --set warmup=500ms")
	for meaning, c := range map[string]struct {
		code int
		args []string
	}{
		"pass":         {0, []string{"--virtual", "--set", "thresholds=[bots.joined > 0]"}},
		"fail":         {1, []string{"--virtual", "--set", "thresholds=[bots.joined > 1]"}},
		"bad flag":     {2, []string{"--no-such-flag"}},
		"bad input":    {2, []string{"--set", "no_such_key=1"}},
		"world fault":  {3, []string{"--virtual", "--set", "world=crashing"}},
		"inconclusive": {4, []string{"--virtual", "--set", "thresholds=[mispredictions.others.rate < 1%]"}},
		"unreachable":  {5, []string{"--server", silent.LocalAddr().String()}},
	} {
		t.Run(meaning, func(t *testing.T) {
			t.Parallel()
			today.run(t, t.TempDir(), c.code, slices.Concat(short, c.args)...)
		})
	}
}

// With no report to carry a verdict, the code comes from the error.
func TestAWorldFaultOutsideARunKeepsItsExitCode(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		today.run(t, copyOf(t, dir), 3, "replay", "run", "--set", "world=crashing")
	})
}

func TestSignalsKeepTheirExitCodes(t *testing.T) {
	t.Parallel()
	for sent, code := range map[syscall.Signal]int{syscall.SIGHUP: 129, syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		t.Run(sent.String(), func(t *testing.T) {
			if runtime.GOOS == "windows" || sent == syscall.SIGHUP && signal.Ignored(sent) {
				t.Skip("this signal cannot reach a child here")
			}
			cmd := today.command(t, t.TempDir(), "runner", "--virtual", "--plain", "--bots", "20", "--duration", "1h")
			progress, err := cmd.StderrPipe()
			must(t, err)
			must(t, cmd.Start())
			// The first line of progress shows that the program is handling signals.
			_, err = bufio.NewReader(progress).ReadString('\n')
			must(t, err)
			must(t, cmd.Process.Signal(sent))
			_, err = io.Copy(io.Discard, progress)
			must(t, err)
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != code {
				t.Errorf("got %v, want exit code %d", err, code)
			}
		})
	}
}
