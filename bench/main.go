//go:build unix

// Bench measures simulate against the floor, which is bare quic-go moving the
// same datagrams with no game, against Colyseus, and against a released build. It
// prints a Markdown table of ratios and their targets. Run it from the
// repository, on a quiet machine:
//
//	go run ./bench -release path/to/released/simulate
//	go run ./bench -only arena -repeats 1
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A trial measures both sides of some rows, one straight after the other.
type trial struct {
	name string
	rows []*row
	run  func(*lab) error
	// maxRounds, if set, limits a trial that is slow or that repeats itself exactly.
	maxRounds int
}

var trials = []trial{
	{"peer", []*row{botCPU, botMemory}, peerTrial, 0},
	{"most", []*row{mostBots}, mostTrial, 2},
	{"release", []*row{mostArenaBots}, releaseTrial, 0},
	{"arena", []*row{arenaCPU, arenaLateness, virtualCPU}, arenaTrial, 0},
	{"lua", []*row{luaRulesCost}, luaTrial, 0},
	{"plain", []*row{plainCPU, othersCPU}, plainTrial, 0},
	{"wasm", []*row{wasmCPU, wasmCalls}, wasmTrial, 0},
	{"adapter", []*row{adapterLag, adapterCPU}, adapterTrial, 0},
	{"diagnosis", []*row{diagnosisCPU, agreement}, diagnosisTrial, 2},
	{"allocations", []*row{steadyAllocations, allocations}, allocationTrial, 1},
	{"bots", []*row{moreBotsCPU, moreBotsMemory}, moreBotsTrial, 1},
	{"duration", []*row{longerMemory}, longerTrial, 1},
}

func main() {
	only := flag.String("only", "", "run only these trials, separated by commas: "+trialNames())
	repeats := flag.Int("repeats", 3, "how many rounds to run; most runs two at most, and the virtual-only trials one")
	window := flag.Duration("window", 4*time.Second, "how long each live run is measured")
	release := flag.String("release", "", "the path of a released simulate, for the release trial")
	flag.Parse()
	chosen, err := choose(*only)
	if err == nil && (*repeats < 1 || *window < time.Second || flag.NArg() > 0) {
		err = fmt.Errorf("give at least 1 repeat, a window of at least 1s, and no arguments")
	}
	if err == nil && *release != "" {
		*release, err = findProgram(*release)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	if err := run(chosen, *repeats, *window, *release); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// run goes round all the trials, so that a slow spell of the machine falls on
// one sample of each. A missed target is a result; only a failed trial is an error.
func run(chosen []trial, repeats int, window time.Duration, release string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := newLab(ctx, window, release)
	if err != nil {
		return err
	}
	defer l.close()
	var rows []*row
	failures := 0
	for round := range repeats {
		for _, t := range chosen {
			if round == 0 {
				rows = append(rows, t.rows...)
			}
			if ctx.Err() != nil || t.maxRounds > 0 && round >= t.maxRounds {
				continue
			}
			fmt.Fprintf(os.Stderr, "round %d of %d: %s\n", round+1, repeats, t.name)
			if err := t.run(l); err != nil {
				failures++
				l.note("A round of `%s` failed: %v", t.name, err)
			}
		}
	}
	writeTable(os.Stdout, rows)
	l.writeNotes(os.Stdout)
	if failures > 0 {
		return fmt.Errorf("trials that failed: %d", failures)
	}
	return ctx.Err()
}

// findProgram makes a path absolute, since programs are run from the repository's root.
func findProgram(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return exec.LookPath(path)
}

func choose(only string) (chosen []trial, err error) {
	if only == "" {
		return trials, nil
	}
	for name := range strings.SplitSeq(only, ",") {
		at := slices.IndexFunc(trials, func(t trial) bool { return t.name == name })
		if at < 0 {
			return nil, fmt.Errorf("no trial is called %q; there are %s", name, trialNames())
		}
		chosen = append(chosen, trials[at])
	}
	return chosen, nil
}

func trialNames() string {
	var names []string
	for _, t := range trials {
		names = append(names, t.name)
	}
	return strings.Join(names, ", ")
}
