package cli

import (
	"flag"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"simulate.example/simulate/internal/testkit/ptytest"
)

var slowFaults = flag.Bool("soak", false, "also try the faults that are slow to reach")

func needSoak(t *testing.T) {
	if !*slowFaults {
		t.Skip("run it with make soak")
	}
}

// No case asserts on a time, or on a verdict that a busy machine could change.
func TestFaults(t *testing.T) {
	t.Parallel()
	cases{
		"run": testBlows, "saving": testBlowsWhileSaving, "commands": testBlowsToCommands,
		"again": testCtrlCAgainAndAgain, "suspension": testSuspension,
		"hangs": testHangs, "resources": testResources, "printing": testPrinting,
	}.run(t)
}

// A hung world holds the first Ctrl-C up for a moment, in which the others come.
func testCtrlCAgainAndAgain(t *testing.T) {
	p := startHanging(t, "server")
	p.await("its exit", func() bool { _ = syscall.Kill(p.group(), syscall.SIGINT); return p.hasExited() })
	p.exits(130)
}

func testSuspension(t *testing.T) {
	suspend := func(p *process, length time.Duration) {
		p.stopInWindow(p.self())
		time.Sleep(length)
		p.signal(p.self(), syscall.SIGCONT)
	}
	cases{
		// No bot takes a turn in the window after this, so no lag shows it.
		"parent, past the end": func(t *testing.T) {
			p := startBrief(t, runnerWith("--duration=4s", "--set=thresholds=[tick.count < 0]")).says("measuring")
			suspend(p, 4*time.Second)
			p.exits(4)
			p.reports("this process was suspended")
		},
		"parent, until the server gives up": func(t *testing.T) {
			needSoak(t)
			p := start(t, runnerWith()).says("measuring")
			suspend(p, 40*time.Second)
			p.exits(4)
			p.reports("did not outlast")
		},
	}.run(t)
}

func startHanging(t *testing.T, side string, flags ...string) *process {
	trigger := filepath.Join(t.TempDir(), "hang")
	p := start(t, runnerWith(flags...), "WORLD_HANGS_ON="+side, "WORLD_HANGS_AFTER="+trigger).says("measuring")
	if err := os.WriteFile(trigger, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	return p
}

func testHangs(t *testing.T) {
	all := cases{}
	for _, side := range []string{"server", "client"} {
		for _, mode := range []string{"--virtual=false", "--virtual"} {
			all[side+mode] = func(t *testing.T) {
				p := startHanging(t, side, mode)
				p.exits(3)
				if stack := p.reports("hang: ").Check.Findings[0].Stack; !strings.Contains(stack, "(*faultyWorld).Step") {
					t.Errorf("the stack is:\n%s", stack)
				}
			}
		}
	}
	all.run(t)
}

func underLimit(limit string, args []string) []string {
	return append([]string{"sh", "-c", "ulimit " + limit + ` && exec "$@"`, "sh"}, args...)
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		files[entry.Name()] = string(text)
	}
	return files
}

func testResources(t *testing.T) {
	brief := runnerWith("--virtual", "--duration=1s")
	all := cases{
		"full disk": func(t *testing.T) {
			out := t.TempDir()
			start(t, slices.Concat(brief, []string{"--out", out})).exits(0)
			earlier := contents(t, out)
			// There is room for the text report on standard output, but not for the page.
			p := start(t, underLimit("-f 16", slices.Concat(brief, []string{"--out", out, "--seed=2", "--json=false"})))
			p.says("cannot write to " + out).exits(2)
			if !strings.HasPrefix(p.read("stdout"), "PASS") || !maps.Equal(contents(t, out), earlier) {
				t.Errorf("the result was lost, or the earlier one:\n%s", p.read("stdout"))
			}
		},
		// The work is endless, so this is found before it.
		"unwritable folder": func(t *testing.T) {
			for _, command := range [][]string{{}, {"check"}, {"capacity"}, {"sweep", "--vary=seed=1,2"}} {
				args := slices.Insert(runnerWith("--out=/dev/null/run"), 1, command...)
				start(t, args, "WORLD_IS_SLOW=1").says("cannot write to /dev/null/run").exits(2)
			}
		},
		"full disk in a sweep": func(t *testing.T) {
			args := slices.Insert(slices.Concat(brief, []string{"--out", t.TempDir(), "--json=false"}), 1, "sweep", "--vary=seed=1")
			start(t, underLimit("-f 16", args)).says("cannot write to").exits(2)
		},
		"serve with no output": func(t *testing.T) {
			start(t, []string{"sh", "-c", "exec faulty serve runner >/dev/full"}).says("could not be printed").exits(2)
		},
		"closed output": func(t *testing.T) {
			out := t.TempDir()
			reader, writer, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = writer.Close() }()
			_ = reader.Close()
			var said strings.Builder
			command := exec.Command(brief[0], slices.Concat(brief[1:], []string{"--out", out})...)
			command.Stdout, command.Stderr = writer, &said
			if err := command.Run(); err != nil || !strings.Contains(said.String(), "standard output was closed") || contents(t, out)["report.json"] == "" {
				t.Errorf("%v: %s", err, &said)
			}
		},
		"taken ports": func(t *testing.T) {
			udp, udpErr := net.ListenPacket("udp", "127.0.0.1:0")
			tcp, tcpErr := net.Listen("tcp", "127.0.0.1:0")
			if udpErr != nil || tcpErr != nil {
				t.Fatal(udpErr, tcpErr)
			}
			defer func() { _, _ = udp.Close(), tcp.Close() }()
			start(t, []string{"faulty", "serve", "runner", "--listen", udp.LocalAddr().String()}).says("--listen").says("already in use").exits(2)
			start(t, runnerWith("--prometheus", tcp.Addr().String())).says("--prometheus").says("already in use").exits(2)
		},
	}
	for _, limit := range []int{12, 20, leastFiles - 1} {
		all[fmt.Sprint(limit, " files")] = func(t *testing.T) {
			start(t, underLimit(fmt.Sprint("-n ", limit), runnerWith())).says("ulimit -n").exits(2)
		}
	}
	all["just enough files"] = func(t *testing.T) {
		p := start(t, underLimit(fmt.Sprint("-n ", leastFiles), runnerWith())).says("measuring")
		p.signal(p.self(), syscall.SIGINT)
		p.exits(130)
	}
	all.run(t)
}

func testPrinting(t *testing.T) {
	cases{
		"json": func(t *testing.T) {
			p := start(t, runnerWith(), "WORLD_PRINTS=1").says("measuring").says("chatter from the client")
			p.signal(p.self(), syscall.SIGINT)
			p.exits(130)
			p.reports("stopped")
		},
		"unfinished line before the server is ready": func(t *testing.T) {
			p := start(t, runnerWith(), "SERVER_PRINTS=1").says("measuring")
			p.signal(p.self(), syscall.SIGINT)
			p.exits(130)
		},
		"serve": func(t *testing.T) {
			server, flags := startServing(t, "runner", "WORLD_PRINTS=1")
			ready := func() string { return server.read("stdout") }
			start(t, runnerWith(flags...))
			server.says("chatter from the server").signal(server.self(), syscall.SIGTERM)
			if server.exits(143); strings.Count(ready(), "\n") != 1 {
				t.Errorf("standard output is:\n%s", ready())
			}
		},
		"dashboard": func(t *testing.T) {
			program := exec.Command("faulty", runnerWith("--json=false", "--duration=10m")[1:]...)
			program.Env = []string{"WORLD_PRINTS=1"}
			terminal := ptytest.Start(t, program, 80, 50)
			if terminal.WaitFor("[1 Overview]", "/600 s"); strings.Contains(terminal.Written(), "chatter") {
				t.Error("the world printed on the dashboard")
			}
			terminal.Type("q")
			terminal.Wait()
			if terminal.WaitFor("INTERRUPTED"); !strings.Contains(terminal.Written(), "chatter from the server") {
				t.Error("what the world printed was lost")
			}
		},
	}.run(t)
}
