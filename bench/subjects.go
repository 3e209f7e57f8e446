//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"simulate.example/simulate/report"
)

// simulation is one run of the built command.
type simulation struct {
	execution
	*report.Report
}

// simulate runs a built-in scenario. A run that gives a
// report is a result, whatever its verdict.
func (l *lab) simulate(env []string, scenario string, bots int, duration time.Duration, flags ...string) (simulation, error) {
	return l.simulateWith(l.built(), env, scenario, bots, duration, flags...)
}

// built is the command as the repository has it.
func (l *lab) built() string { return filepath.Join(l.bin, "simulate") }

func (l *lab) simulateWith(program string, env []string, scenario string, bots int, duration time.Duration, flags ...string) (simulation, error) {
	args := []string{scenario, "--json", "--bots", strconv.Itoa(bots), "--duration", duration.String()}
	done, runErr := l.execute(env, program, append(args, flags...)...)
	r, err := report.Read(bytes.NewReader(done.output))
	if err != nil {
		return simulation{}, errors.Join(runErr, err)
	}
	progress("%s %s, %d bots, %s: %s in %.1f s %s", filepath.Base(program), scenario, bots, r.Mode, r.Verdict, done.wall.Seconds(), strings.Join(r.Reasons, "; "))
	return simulation{done, r}, nil
}

func (l *lab) live(scenario string, bots int, flags ...string) (simulation, error) {
	return l.liveWith(l.built(), scenario, bots, flags...)
}

func (l *lab) liveWith(program, scenario string, bots int, flags ...string) (simulation, error) {
	return l.simulateWith(program, nil, scenario, bots, l.window, append(flags, "--set", "ramp=1s", "--set", "warmup=1s")...)
}

// virtualWarmup is simulated before a virtual run's duration. All its bots join at once.
const virtualWarmup = time.Second

func (l *lab) virtual(env []string, bots int, duration time.Duration, flags ...string) (simulation, error) {
	s, err := l.simulate(env, "arena", bots, duration, append(flags, "--virtual", "--set", "ramp=0s", "--set", "warmup="+virtualWarmup.String())...)
	if err == nil && s.Bots.Finished != bots {
		err = fmt.Errorf("%d of %d virtual bots finished: %s", s.Bots.Finished, bots, strings.Join(s.Reasons, "; "))
	}
	return s, err
}

// measured returns an error unless a live run has every figure that is compared.
func (s simulation) measured() error {
	if s.Cost == nil || s.Tick == nil || s.Tick.LateMs == nil || s.Network == nil || s.Network.Totals.DownArrived == 0 {
		return fmt.Errorf("the run measured nothing: %s", strings.Join(s.Reasons, "; "))
	}
	return nil
}

// figure turns what was not measured into NaN, which no target accepts.
func figure(value *float64) float64 {
	if value == nil {
		return math.NaN()
	}
	return *value
}

// floorRun is the output of bench/datagrams.
type floorRun struct {
	Bots, Server struct {
		Cores      float64
		LateP99    float64 `json:"late_p99_ms"`
		ReceivedHz float64 `json:"received_hz"`
	}
}

func (f floorRun) cores() float64 { return f.Bots.Cores + f.Server.Cores }

func (f floorRun) fullRate() bool {
	return f.Bots.ReceivedHz >= 30*0.98 && f.Server.ReceivedHz >= 60*0.98
}

func (l *lab) floor(bots, upBytes, downBytes int) (f floorRun, err error) {
	done, err := l.execute(nil, filepath.Join(l.bin, "datagrams"), "-bots", strconv.Itoa(bots),
		"-duration", l.window.String(), "-up", strconv.Itoa(upBytes), "-down", strconv.Itoa(downBytes))
	if err != nil {
		return f, err
	}
	err = json.Unmarshal(done.output, &f)
	progress("floor, %d bots: %.2f cores, full rate: %v", bots, f.cores(), f.fullRate())
	return f, err
}

// peerRun is the output of bench/colyseus/bench.js.
type peerRun struct {
	FullRate bool
	Node     string
	// CPUMs is per bot-second. Both are of the bots' processes only.
	CPUMs, RSSMB float64
}

// colyseus runs its bots in some processes, installing it the first time.
func (l *lab) colyseus(bots, processes int) (p peerRun, err error) {
	folder := filepath.Join(l.root, "bench", "colyseus")
	if err := l.installPackages("bench/colyseus"); err != nil {
		return p, err
	}
	done, err := l.execute(nil, "node", filepath.Join(folder, "bench.js"),
		"--bots", strconv.Itoa(bots), "--processes", strconv.Itoa(processes), "--seconds", fmt.Sprint(l.window.Seconds()))
	if err != nil {
		return p, fmt.Errorf("running Colyseus, which needs Node 22 or later: %w", err)
	}
	err = json.Unmarshal(done.output, &p)
	progress("Colyseus, %d bots, processes: %d, full rate: %v", bots, processes, p.FullRate)
	return p, err
}
