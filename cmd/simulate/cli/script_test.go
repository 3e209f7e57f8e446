package cli

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"simulate": func() { Main() }, "faulty": faultyMain})
}

// TestScripts runs testdata/script/*.txtar, where $REPO is the checkout.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			// The race detector otherwise sleeps for a second at each exit.
			env.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "pod": pod, "complete": complete, "serves": serves, "probes": probes, "certificate": certificate},
		// `[missing:node] skip` is a script's testenv.Need.
		Condition: func(condition string) (bool, error) {
			program, ok := strings.CutPrefix(condition, "missing:")
			if !ok {
				return false, errors.New("unknown condition")
			}
			_, err := exec.LookPath(program)
			if testenv.All() {
				return false, err
			}
			return err != nil, nil
		},
	})
}

// complete is the script command `complete FILE...`, which gives a sketch of a report its other fields.
func complete(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		rep, err := report.Read(strings.NewReader(ts.ReadFile(file)))
		ts.Check(err)
		var whole bytes.Buffer
		ts.Check(rep.WriteJSON(&whole))
		ts.Check(os.WriteFile(ts.MkAbs(file), whole.Bytes(), 0o600))
	}
}

// exits is the script command `exits CODE PROGRAM ARGS...`: exec, with an exact exit code.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGS...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
