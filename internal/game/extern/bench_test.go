package extern

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	system "github.com/shirou/gopsutil/v4/process"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/scenarios"
)

// TestMain lets a live run start this binary as its server.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != target.ChildCommand {
		os.Exit(m.Run())
	}
	err := target.ServeChild(os.Stdin, os.Stdout, func(ctx context.Context, scenario *scenarios.Scenario) (*game.Game, error) {
		source, err := Load(ctx, scenario)
		if err != nil {
			return nil, err
		}
		return game.Resolve(scenario, source)
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// BenchmarkNodeHosts gives the cores that all Node processes use, the server's
// too, in a live run of 200 runners that each see 32 proxies. The target is 0.4.
func BenchmarkNodeHosts(b *testing.B) {
	g := resolve(b, runnerScenario(b, typeScriptRunner, "duration=15s"))
	var cores, valid float64
	for b.Loop() {
		var sampling sync.WaitGroup
		sampling.Go(func() {
			const window = 8 * time.Second
			time.Sleep(10 * time.Second) // past the check, the ramp and the warm-up
			before := nodeSeconds(&system.Process{Pid: int32(os.Getpid())})
			time.Sleep(window)
			cores = (nodeSeconds(&system.Process{Pid: int32(os.Getpid())}) - before) / window.Seconds()
		})
		result, err := run.New(g, run.Options{}).Run(b.Context())
		sampling.Wait()
		must(b, err)
		if valid = 1; !result.Validity.OK {
			valid = 0
			b.Log(result.Validity.Reasons)
		}
	}
	b.ReportMetric(cores, "node-cores")
	b.ReportMetric(valid, "valid")
}

// nodeSeconds sums the CPU time of the Node processes under a process.
func nodeSeconds(parent *system.Process) (seconds float64) {
	children, _ := parent.Children()
	for _, child := range children {
		// A thread's name can stand in for its process's, so go by the arguments.
		arguments, _ := child.CmdlineSlice()
		if times, err := child.Times(); err == nil && len(arguments) > 1 && arguments[1] == "-e" {
			seconds += times.User + times.System
		}
		seconds += nodeSeconds(child)
	}
	return seconds
}
