//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"simulate.example/simulate/internal/sys/usage"
)

// runLimit ends a program that has hung.
const runLimit = 3 * time.Minute

// lab builds and runs the programs that are measured.
type lab struct {
	ctx    context.Context
	window time.Duration
	// root is the repository, and bin a temporary folder for what is built.
	root, bin string
	notes     []string
	// release is a released build of the command, if one was named.
	release string
	// These are the last round's answers, where the next searches start.
	oursHeld, peerHeld, arenaHeld, releaseHeld int
	// peerProcesses is how many Colyseus needed for its bots to keep up.
	peerProcesses int
}

func newLab(ctx context.Context, window time.Duration, release string) (*lab, error) {
	l := &lab{ctx: ctx, window: window, release: release, oursHeld: 240, peerHeld: 160, arenaHeld: 300, releaseHeld: 200, peerProcesses: 1}
	module, err := l.execute(nil, "go", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return nil, err
	}
	l.root = strings.TrimSpace(string(module.output))
	if l.bin, err = os.MkdirTemp("", "simulate-bench"); err != nil {
		return nil, err
	}
	fmt.Fprintln(os.Stderr, "building")
	// The floor gets the same profile, or its quic-go would be the slower one.
	if _, err := l.execute([]string{"CGO_ENABLED=0"}, "go", "build", "-pgo=cmd/simulate/default.pgo", "-o", l.bin, "./cmd/simulate", "./bench/datagrams"); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *lab) close() { _ = os.RemoveAll(l.bin) }

// execution is what a program printed and used.
type execution struct {
	output    []byte
	cpu, wall time.Duration
	peakMB    float64
}

// execute runs a program in the repository. If it fails, what it printed is returned too.
func (l *lab) execute(env []string, program string, args ...string) (execution, error) {
	ctx, cancel := context.WithTimeout(l.ctx, runLimit)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	var output, complaints bytes.Buffer
	command.Dir, command.Env = l.root, append(os.Environ(), env...)
	command.Stdout, command.Stderr, command.WaitDelay = &output, &complaints, 5*time.Second
	started := time.Now()
	err := command.Run()
	done := execution{output: output.Bytes(), wall: time.Since(started)}
	if state := command.ProcessState; state != nil {
		done.cpu = state.UserTime() + state.SystemTime()
		done.peakMB = float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
		if runtime.GOOS != "darwin" { // which counts bytes
			done.peakMB *= 1024
		}
	}
	if err != nil {
		words := strings.Join(strings.Fields(complaints.String()), " ")
		err = fmt.Errorf("%s: %w: %s", filepath.Base(program), err, words[max(0, len(words)-300):])
	}
	return done, err
}

// note adds a line under the table, once.
func (l *lab) note(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(l.notes, line) {
		l.notes = append(l.notes, line)
	}
}

// noteOnce adds a line whose figures vary from round to round, from the first round only.
func (l *lab) noteOnce(format string, args ...any) {
	opening, _, _ := strings.Cut(format, "%")
	if !slices.ContainsFunc(l.notes, func(line string) bool { return strings.HasPrefix(line, opening) }) {
		l.note(format, args...)
	}
}

func (l *lab) writeNotes(w io.Writer) {
	processor, _ := usage.Hardware()
	fmt.Fprintf(w, "\nFigures are medians over the rounds, and live runs were measured for %v. %s, %d cores, %s/%s, %s.\n\n",
		l.window, processor, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	for _, line := range l.notes {
		fmt.Fprintln(w, "-", line)
	}
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, "  "+format+"\n", args...) }
