//go:build lab

package lab

import (
	"bufio"
	"bytes"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"simulate.example/simulate/report"
)

const token = "the-lab's-own-token"

func TestMain(m *testing.M) {
	// Anywhere else these tests would change the user's own cluster and network.
	if os.Getenv("SIMULATE_LAB") != "1" {
		log.Fatal("run these tests with `make lab`")
	}
	m.Run()
}

// program is a command that has been started. Its output may be read once it has ended.
type program struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func prepare(t *testing.T, args ...string) *program {
	p := &program{Cmd: exec.CommandContext(t.Context(), args[0], args[1:]...)}
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), "SIMULATE_TOKEN="+token), &p.stdout, &p.stderr
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return p
}

func start(t *testing.T, args ...string) *program {
	t.Helper()
	p := prepare(t, args...)
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

// must runs a command that has to succeed, and returns what it printed.
func must(t *testing.T, input string, args ...string) string {
	t.Helper()
	p := prepare(t, args...)
	p.Stdin = strings.NewReader(input)
	if err := p.Run(); err != nil {
		t.Fatalf("%q: %v\n%s", args, err, &p.stderr)
	}
	return p.stdout.String()
}

// report waits for a run with --json to end.
func (p *program) report(t *testing.T) *report.Report {
	t.Helper()
	err := p.Wait()
	if strings.Contains(p.stdout.String()+p.stderr.String(), token) {
		t.Error("the token was printed")
	}
	rep, unread := report.Read(&p.stdout)
	if unread != nil {
		t.Fatalf("%v, and no report: %v\n%s", err, unread, &p.stderr)
	}
	t.Logf("%s: %q\n%s", rep.Verdict, rep.Reasons, &p.stderr)
	if code := p.ProcessState.ExitCode(); code != rep.Verdict.ExitCode() {
		t.Errorf("exit code %d with the verdict %s", code, rep.Verdict)
	}
	return rep
}

// serve starts a `simulate serve` command, and returns the flags that name its server.
func serve(t *testing.T, args ...string) []string {
	t.Helper()
	p := prepare(t, args...)
	p.Stdout, p.Stderr = nil, os.Stderr
	stdout, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Wait() })
	line, _ := bufio.NewReader(stdout).ReadBytes('\n')
	var ready struct{ Address, Fingerprint string }
	if err := json.Unmarshal(line, &ready); err != nil {
		t.Fatalf("the server did not start: %v", err)
	}
	return []string{"--server", ready.Address, "--fingerprint", ready.Fingerprint}
}

func mentions(texts []string, part string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, part) })
}
