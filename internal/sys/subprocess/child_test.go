//go:build unix

package subprocess

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

func shell(t *testing.T, script string, patience time.Duration, printed io.Writer) *Process {
	t.Helper()
	p, err := Start(Options{Path: "/bin/sh", Args: []string{"-c", script}, Patience: patience, Printer: &Printer{To: printed}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// stubborn ignores its input closing, and has a child of its own. Both hold the
// FIFO named by $WITNESS, so that it reaches its end only when both are gone.
const stubborn = `exec 5>"$WITNESS"; trap '' TERM HUP; sleep 600 & echo ready; sleep 600`

// witness returns a function that waits until all of stubborn has ended.
func witness(t *testing.T) (awaitEnd func()) {
	path := t.TempDir() + "/witness"
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("WITNESS", path)
	ended := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(path)
		ended <- err
	}()
	return func() {
		select {
		case err := <-ended:
			if err != nil {
				t.Fatal(err)
			}
		case <-time.After(30 * time.Second):
			t.Fatal("a process was left behind")
		}
	}
}

func awaitReady(t *testing.T, from io.Reader) {
	if line, err := bufio.NewReader(from).ReadString('\n'); line != "ready\n" {
		t.Fatalf("read %q, %v", line, err)
	}
}

func TestNothingOutlivesClose(t *testing.T) {
	awaitEnd := witness(t)
	p := shell(t, stubborn, time.Minute, io.Discard)
	awaitReady(t, p)
	if group, err := syscall.Getpgid(p.PID()); err != nil || group == syscall.Getpgrp() {
		t.Errorf("the child is in our process group, which gets Ctrl-C: %v", err)
	}
	p.Close()
	awaitEnd()
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	if os.Getenv("BE_THE_PARENT") != "" {
		p := shell(t, stubborn, time.Minute, io.Discard)
		_, _ = io.Copy(os.Stdout, p)
		return
	}
	awaitEnd := witness(t)
	parent := exec.Command(os.Args[0], "-test.run="+t.Name())
	parent.Env = append(os.Environ(), "BE_THE_PARENT=1")
	output, err := parent.StdoutPipe()
	if err = errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	awaitReady(t, output)
	_ = parent.Process.Kill()
	_ = parent.Wait()
	awaitEnd()
}

func TestSilenceIsNotWaitedOutForEver(t *testing.T) {
	for name, wait := range map[string]func(*Process, []byte) (int, error){"read": (*Process).Read, "write": (*Process).Write} {
		p := shell(t, "sleep 600", 50*time.Millisecond, io.Discard)
		if _, err := wait(p, make([]byte, 4<<20)); !errors.Is(err, ErrSilent) {
			t.Errorf("%s: %v", name, err)
		}
		p.Close()
	}
}

func TestAnIdleChildIsLeftAlone(t *testing.T) {
	p := shell(t, "read line", 20*time.Millisecond, io.Discard)
	defer p.Close()
	select {
	case <-p.exited:
		t.Error("it was killed while nobody waited on it")
	case <-time.After(200 * time.Millisecond):
	}
}

func TestPrintingIsBoundedAndHarmless(t *testing.T) {
	var printed strings.Builder
	p := shell(t, `exec >&2; printf '\033[2Ja\rb\r\n%05000d\n' 0; seq 20000`, time.Minute, &printed)
	if _, err := p.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	<-p.exited
	<-p.output.drained
	_, lastWords := p.Ending()
	p.Close()
	lines := strings.Split(printed.String(), "\n")
	got := fmt.Sprint(len(lines), lines[0], len(lines[1]), lines[maxLines], strings.Fields(lastWords)[lastLines-1:])
	want := fmt.Sprint(maxLines+2, "world: \uFFFD[2Ja\uFFFDb", len("world: ")+maxLineBytes, "The world has printed 200 lines; the rest is not shown.", []string{"20000"})
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStarvedChildGetsLonger(t *testing.T) {
	for _, test := range []struct {
		waited, queued time.Duration
		hung           bool
	}{{4, 0, false}, {5, 0, true}, {5, 3, true}, {5, 4, false}, {50, 49, false}, {50, 48, true}, {60, 99, true}} {
		if hasHung(test.waited, test.queued, 5) != test.hung {
			t.Errorf("%+v", test)
		}
	}
}
