package cli

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"simulate.example/simulate/internal/output/rundir"
	"simulate.example/simulate/internal/testkit/testenv"
)

// The victims. The group is all that a terminal signals.
const (
	parent, group                          = "parent", "group"
	embeddedServer, remoteServer           = "embedded server", "remote server"
	serversHost, remoteHost                = "server's host", "remote host"
	botsHost, examinersHost                = "bots' host", "examiner's host"
	checking, starting, ramping, measuring = "check", "start-up", "ramp", "window"
	warming, draining                      = "warm-up", "drain"
)

const nodeScenario = "testdata/faulty/scenario.yaml"

var allSignals = []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL, syscall.SIGSTOP}

// blow is a signal to one of a run's processes, in one phase.
type blow struct {
	victim string
	signal syscall.Signal
	phase  string
}

// usualBlows are tried by every run of the tests, on a Go world where that will do.
var usualBlows = []blow{
	{group, syscall.SIGINT, checking}, {group, syscall.SIGINT, starting}, {group, syscall.SIGINT, ramping},
	{group, syscall.SIGINT, measuring}, {group, syscall.SIGINT, draining}, {group, syscall.SIGHUP, measuring},
	{group, syscall.SIGSTOP, measuring}, {parent, syscall.SIGTERM, measuring}, {parent, syscall.SIGKILL, measuring},
	{embeddedServer, syscall.SIGKILL, starting}, {embeddedServer, syscall.SIGKILL, ramping}, {embeddedServer, syscall.SIGKILL, measuring},
	{embeddedServer, syscall.SIGKILL, draining}, {embeddedServer, syscall.SIGTERM, measuring}, {embeddedServer, syscall.SIGSTOP, measuring},
	{group, syscall.SIGINT, warming}, {embeddedServer, syscall.SIGKILL, warming}, {serversHost, syscall.SIGKILL, measuring}, {examinersHost, syscall.SIGKILL, measuring},
}

func testBlows(t *testing.T) {
	all := cases{}
	for _, victim := range []string{parent, group, embeddedServer, remoteServer, serversHost, remoteHost, botsHost, examinersHost} {
		for _, signal := range allSignals {
			for _, phase := range []string{checking, starting, ramping, warming, measuring, draining} {
				b := blow{victim, signal, phase}
				exists := phase != checking || victim == parent || victim == group || victim == botsHost
				if exists && (*slowFaults || slices.Contains(usualBlows, b)) {
					all[fmt.Sprintf("%s to the %s in the %s", unix.SignalName(signal), victim, phase)] = b.test
				}
			}
		}
	}
	all.run(t)
}

func (b blow) onHost() bool { return strings.HasSuffix(b.victim, "host") }

// outcome is the exit code, -1 for a death, and words of the report's reason.
func (b blow) outcome() (code int, reason string) {
	stopped := b.signal == syscall.SIGSTOP
	switch {
	case b.victim == group && stopped, (b.victim == parent || b.victim == group) && b.signal == syscall.SIGKILL:
		return -1, ""
	case b.victim == parent && stopped, b.victim == examinersHost && stopped && b.phase != measuring:
		return 130, "stopped" // nothing misses it, so Ctrl-C follows
	case b.victim == parent || b.victim == group:
		return 128 + int(b.signal), "stopped"
	case b.onHost() && stopped:
		return 3, "did not answer"
	case b.onHost():
		return 3, "the world's process exited (signal: " + b.signal.String()
	case b.phase == starting && b.victim == remoteServer:
		return 5, "cannot connect"
	case b.phase == starting && stopped:
		return 5, "was not ready in 2m"
	case b.phase == starting:
		return 5, "ended before it was ready"
	case stopped:
		return 5, "it said nothing for 3.5s"
	}
	return 5, "the server was lost"
}

func (b blow) test(t *testing.T) {
	needSignal(t, b.signal)
	out := folderWithEarlierReport(t)
	p, serving := b.reach(t, out)
	server := func() int {
		if serving != p {
			return serving.self()
		}
		return p.server()
	}
	victim := map[string]func() int{
		parent: p.self, group: p.group, embeddedServer: server, remoteServer: server,
		serversHost: func() int { return p.host(server(), 0) }, remoteHost: func() int { return serving.host(server(), 0) },
		botsHost: func() int { return p.host(p.self(), 0) }, examinersHost: func() int { return p.host(p.self(), 1) },
	}[b.victim]()
	code, reason := b.outcome()
	codes := []int{code}
	if b.phase == draining {
		// The drain waits for the server's last figures, so a stopped server draws it out, until it is given up for lost.
		p.stopInWindow(server())
		p.says("done ")
		codes, reason = append(codes, 5, 4), ""
	} else if code == 130 && b.victim == examinersHost && b.phase == starting {
		codes, reason = append(codes, 3), "" // it may have been stopped before its greeting
	} else if b.victim == remoteHost && b.phase == starting {
		codes, reason = append(codes, 5), "" // its server may end before it is reached
	}

	_ = syscall.Kill(victim, b.signal) // in the drain it may have gone already
	switch {
	case b.signal != syscall.SIGSTOP:
	case code == -1:
		_ = syscall.Kill(p.self(), syscall.SIGKILL)
	case code == 130:
		_, _ = syscall.Kill(p.self(), syscall.SIGINT), syscall.Kill(p.self(), syscall.SIGCONT)
	case code == 5:
		codes = append(codes, 4)
	}
	switch code = p.exits(codes...); {
	case code == -1:
		if contents(t, out)["report.json"] != earlierReport {
			t.Error("the earlier report was not spared")
		}
		return
	case code == 4 && b.phase != draining:
		reason = "this process stood still" // the machine was that busy
	}

	rep := p.reports(reason)
	// Until a silence has lasted long enough to end it, a run that was starting goes on.
	if measured := rep.Progress.MeasuredS > 0; measured != (b.phase == measuring || b.phase == draining) && b.phase != starting {
		t.Errorf("it kept %v measured seconds", rep.Progress.MeasuredS)
	}
	if cost := rep.Cost; cost != nil && (cost.BotsCPUS != nil && (*cost.BotsCPUS < 0 || b.victim == botsHost && b.phase == measuring) || cost.ServerCPUS != nil && *cost.ServerCPUS < 0) {
		t.Errorf("a process that ended left a false cost:\n%s", p.read("stdout"))
	}
	if kept := expectWhole(t, out); kept != string(rep.Verdict) {
		t.Errorf("the verdict %s was printed, and %s saved", rep.Verdict, kept)
	}
}

// reach starts a run and waits for the blow's phase. serving is the run itself, unless its server is remote.
func (b blow) reach(t *testing.T, out string) (p, serving *process) {
	scenario := "runner"
	if b.onHost() || *slowFaults {
		testenv.Need(t, "node")
		scenario = nodeScenario
	}
	args := slices.Concat([]string{"faulty", scenario, "--out", out}, endless)
	if b.victim == examinersHost && b.signal == syscall.SIGSTOP {
		args = append(args, "--set=prediction.timestep=30ms") // mispredictions give it work
	}
	if b.victim == remoteServer || b.victim == remoteHost {
		var flags []string
		serving, flags = startServing(t, scenario)
		args = append(args, flags...)
	}
	switch {
	case b.phase == checking:
		p = start(t, args, "WORLD_IS_SLOW=3").says("checking")
	case b.phase == starting && b.victim == remoteServer:
		serving.signal(serving.self(), syscall.SIGSTOP)
		p = start(t, args)
	case b.phase == starting && b.victim == remoteHost:
		p = start(t, args)
	case b.phase == starting && b.onHost():
		p = start(t, args)
		p.server()
		p.host(p.self(), 0)
	case b.phase == starting:
		p = start(t, args, "SERVER_IS_STUCK=1").says("the server is stuck")
	case b.phase == ramping:
		p = start(t, append(args, "--set=ramp=1h")).says("bots 1/2")
	case b.phase == warming:
		p = start(t, append(args, "--set=warmup=1h")).says("warming-up")
	case b.phase == measuring:
		p = start(t, args).says("measuring")
	case b.phase == draining:
		p = startBrief(t, append(args, "--duration=2s")).says("measuring")
	}
	if serving == nil {
		serving = p
	}
	return p, serving
}

func needSignal(t *testing.T, s syscall.Signal) {
	if s == syscall.SIGHUP && signal.Ignored(s) {
		t.Skip("SIGHUP is ignored here, as under nohup")
	}
}

const earlierReport = "an earlier report"

func folderWithEarlierReport(t *testing.T) string {
	out := t.TempDir()
	if err := os.WriteFile(filepath.Join(out, "report.json"), []byte(earlierReport), 0o666); err != nil {
		t.Fatal(err)
	}
	return out
}

// expectWhole returns the verdict of a kept run, beside which no draft may be left.
func expectWhole(t *testing.T, out string) (verdict string) {
	t.Helper()
	rep, err := rundir.Open(out)
	if drafts, _ := filepath.Glob(filepath.Join(out, ".*")); err != nil || drafts != nil {
		t.Fatal(err, drafts)
	}
	return string(rep.Verdict)
}

func testBlowsWhileSaving(t *testing.T) {
	all := cases{}
	for _, signal := range allSignals[:4] {
		all[unix.SignalName(signal)] = func(t *testing.T) {
			if needSignal(t, signal); signal != syscall.SIGKILL {
				needSoak(t)
			}
			out := folderWithEarlierReport(t)
			args := runnerWith("--virtual", "--duration=1s", "--out", out)
			p := start(t, args)
			for drafts := []string(nil); drafts == nil && !p.hasExited(); time.Sleep(time.Millisecond) {
				drafts, _ = filepath.Glob(filepath.Join(out, ".report.html.*"))
			}
			_ = syscall.Kill(p.self(), signal) // it may have been quicker
			code, _ := blow{parent, signal, ""}.outcome()
			if p.exits(code, 0) == -1 && contents(t, out)["report.json"] == earlierReport {
				start(t, args).exits(0) // which clears the drafts away
			}
			if verdict := expectWhole(t, out); verdict != "pass" {
				t.Error(verdict)
			}
		}
	}
	all.run(t)
}

// testBlowsToCommands signals each of the other long commands, and its world's host.
func testBlowsToCommands(t *testing.T) {
	testenv.Need(t, "node")
	slow := func(t *testing.T, pause string, args ...string) *process {
		return start(t, append([]string{"faulty"}, args...), "WORLD_IS_SLOW="+pause).says("a slow world is stepping")
	}
	all := cases{}
	for name, command := range map[string]struct {
		reach func(*testing.T) *process
		// interrupted is what it says when it is.
		interrupted string
	}{
		"check": {func(t *testing.T) *process { return slow(t, "3", "check", nodeScenario) }, "the check did not finish"},
		"capacity": {func(t *testing.T) *process {
			return start(t, slices.Concat([]string{"faulty", "capacity", nodeScenario, "--max=2"}, endless)).says("measuring")
		}, "stopped after"},
		"sweep": {func(t *testing.T) *process {
			return slow(t, "1", slices.Concat([]string{"sweep", nodeScenario, "--vary=seed=1,2"}, endless)...)
		}, `"verdict": "interrupted"`},
		"serve": {func(t *testing.T) *process { p, _ := startServing(t, nodeScenario); return p }, "interrupted"},
		"replay": {func(t *testing.T) *process {
			out := t.TempDir()
			start(t, slices.Concat([]string{"faulty", nodeScenario}, endless, []string{"--virtual", "--duration=10s", "--out", out})).exits(0)
			return slow(t, "500", "replay", out)
		}, "interrupted"},
	} {
		for _, victim := range []string{parent, botsHost} {
			for _, signal := range allSignals {
				// An idle server asks nothing of its host, so it cannot miss one that is stopped.
				harmless := signal == syscall.SIGSTOP && (victim == parent || name == "serve")
				if usual := name == "serve" && victim == botsHost && signal == syscall.SIGKILL; harmless || !usual && !*slowFaults {
					continue
				}
				all[fmt.Sprintf("%s to the %s of %s", unix.SignalName(signal), victim, name)] = func(t *testing.T) {
					needSignal(t, signal)
					p := command.reach(t)
					code, words := blow{victim, signal, ""}.outcome()
					pid := p.self()
					if victim == botsHost {
						pid = p.host(pid, 0)
					} else if code > 0 {
						words = command.interrupted
					}
					if name == "sweep" && victim == botsHost {
						// The other run goes on, until it is stopped too.
						p.signal(pid, signal)
						p.says("run 2 of 2")
						pid, signal, code = p.self(), syscall.SIGINT, 130
					}
					p.signal(pid, signal)
					if p.exits(code); !strings.Contains(p.read("stdout")+p.read("stderr"), words) {
						t.Errorf("it did not say %q:\n%s%.2000s", words, p.read("stderr"), p.read("stdout"))
					}
				}
			}
		}
	}
	all.run(t)
}
