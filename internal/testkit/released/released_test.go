// Package released holds today's code to what each release promised: its Go API,
// the names that users type, its exit codes, and the files that it wrote.
//
// It reaches the product only as users do: by the command and the public packages.
package released

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"simulate.example/simulate/cmd/simulate/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){string(today): func() { cli.Main(crashingWorld()) }})
}

// eachRelease runs a test on each release's folder.
func eachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	t.Parallel()
	releases, err := os.ReadDir("testdata")
	if len(releases) == 0 {
		t.Fatalf("no release is frozen: %v", err)
	}
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) { test(t, filepath.Join("testdata", release.Name())) })
	}
}

// program is a build of the command.
type program string

// today is this checkout's, which TestMain puts on the PATH.
const today program = "simulate"

func (p program) command(t *testing.T, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), string(p), args...)
	cmd.Dir = dir
	// The race detector otherwise sleeps for a second at each exit.
	cmd.Env = append(cmd.Environ(), "GORACE="+os.Getenv("GORACE")+" atexit_sleep_ms=0")
	return cmd
}

// run returns what the program prints in a folder, and requires an exit code.
func (p program) run(t *testing.T, dir string, code int, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := p.command(t, dir, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	if got := cmd.ProcessState.ExitCode(); got != code {
		t.Fatalf("simulate %s: exit code %d, want %d\n%s%s", strings.Join(args, " "), got, code, &stderr, stdout)
	}
	return stdout
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return data
}

func write(t *testing.T, data []byte, path ...string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(path...), data, 0o666))
}
