package cli

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"simulate.example/simulate/report"
)

// endless is a small live run that measures at once, and until it is stopped.
var endless = []string{"--bots=2", "--set=ramp=0s", "--set=warmup=0s", "--duration=100h", "--json"}

func runnerWith(flags ...string) []string {
	return slices.Concat([]string{"faulty", "runner"}, endless, flags)
}

// cases are run many at once, which t.Parallel would not allow: they mostly wait.
type cases map[string]func(*testing.T)

func (c cases) run(t *testing.T) {
	var running sync.WaitGroup
	places := make(chan struct{}, 20)
	if *slowFaults {
		places = make(chan struct{}, 6)
	}
	for name, test := range c {
		places <- struct{}{}
		running.Go(func() { t.Run(name, test); <-places })
	}
	running.Wait()
}

// process is a command in a session of its own, so that the kernel wakes none of its orphans.
type process struct {
	t       *testing.T
	command *exec.Cmd
	// mark is in the environment of the process and all that it starts.
	mark string
	// dir has its standard output and error, as files so that nothing need read them.
	dir    string
	exited chan struct{}
	// endedEarly fails the test, unless the run is one that ends by itself.
	endedEarly func(format string, args ...any)
}

func start(t *testing.T, args []string, environment ...string) *process {
	t.Helper()
	p := &process{t: t, command: exec.Command(args[0], args[1:]...), mark: "MARK=" + rand.Text(), dir: t.TempDir(), exited: make(chan struct{})}
	p.endedEarly = t.Fatalf
	p.command.Env = slices.Concat(os.Environ(), environment, []string{p.mark, "GORACE=atexit_sleep_ms=0"})
	p.command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p.command.Stdout, p.command.Stderr = p.create("stdout"), p.create("stderr")
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = p.command.Wait(); close(p.exited) }()
	t.Cleanup(func() {
		for _, pid := range p.family("") {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	return p
}

// startServing starts simulate serve, and returns the flags that reach it.
func startServing(t *testing.T, scenario string, environment ...string) (p *process, flags []string) {
	t.Helper()
	p = start(t, []string{"faulty", "serve", scenario}, environment...)
	var ready struct{ Address, Fingerprint string }
	p.await("the ready line", func() bool { return json.Unmarshal([]byte(p.read("stdout")), &ready) == nil })
	return p, []string{"--server", ready.Address, "--fingerprint", ready.Fingerprint}
}

func (p *process) create(name string) *os.File {
	file, err := os.Create(filepath.Join(p.dir, name))
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = file.Close() })
	return file
}

func (p *process) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(p.dir, name))
	return string(text)
}

// await has a patience that only a failing test uses up.
func (p *process) await(what string, holds func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("waited in vain for %s\n%s%s", what, p.read("stderr"), p.read("stdout"))
		}
	}
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// says waits for some text on standard error.
func (p *process) says(text string) *process {
	p.t.Helper()
	p.await(text, func() bool { return p.hasExited() || strings.Contains(p.read("stderr"), text) })
	if said := p.read("stderr"); !strings.Contains(said, text) {
		p.endedEarly("it ended without saying %q:\n%s%s", text, said, p.read("stdout"))
	}
	return p
}

// family returns, oldest first, the process and its descendants that have some text in their command line.
func (p *process) family(text string) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if session, _ := unix.Getsid(pid); session != p.self() {
			continue
		}
		environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		line, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline")
		if bytes.Contains(environment, []byte(p.mark)) && bytes.Contains(line, []byte(text)) {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids
}

func (p *process) self() int   { return p.command.Process.Pid }
func (p *process) group() int  { return -p.self() }
func (p *process) server() int { return p.child(p.self(), "embedded-server", 0) }

func (p *process) host(of, index int) int { return p.child(of, "node\x00-e", index) }

// child waits for one of the children of a process that have some text in their command line.
func (p *process) child(of int, text string, index int) int {
	p.t.Helper()
	var pids []int
	p.await("a child with "+text, func() bool {
		pids = slices.DeleteFunc(p.family(text), func(pid int) bool {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			return !bytes.Contains(status, fmt.Appendf(nil, "PPid:\t%d\n", of))
		})
		return index < len(pids) || p.hasExited()
	})
	if index >= len(pids) {
		p.endedEarly("it ended with %d children that have %q:\n%s", len(pids), text, p.read("stderr"))
	}
	return pids[index]
}

func (p *process) signal(pid int, signal syscall.Signal) {
	p.t.Helper()
	if err := syscall.Kill(pid, signal); err != nil {
		p.t.Fatal(err)
	}
}

// startBrief starts a run that ends by itself, as it may before a test on a busy machine has had its turn.
func startBrief(t *testing.T, args []string) *process {
	p := start(t, args)
	p.endedEarly = t.Skipf
	return p
}

// stopInWindow stops a process while the run measures, unless the machine was too busy for that.
func (p *process) stopInWindow(pid int) {
	p.t.Helper()
	if syscall.Kill(pid, syscall.SIGSTOP) != nil || p.read("stdout") != "" || strings.Contains(p.read("stderr"), "done ") {
		p.t.Skip("the run ended before it could be stopped")
	}
}

// exits waits for one of some exit codes, -1 being a signal's, and for the whole family to be gone.
func (p *process) exits(codes ...int) int {
	p.t.Helper()
	p.await("its exit", p.hasExited)
	if code := p.command.ProcessState.ExitCode(); !slices.Contains(codes, code) {
		p.t.Fatalf("exit code %d, want %v\n%s%.2000s", code, codes, p.read("stderr"), p.read("stdout"))
	}
	p.await("its processes to end", func() bool { return len(p.family("")) == 0 })
	return p.command.ProcessState.ExitCode()
}

// reports returns the report, which must be all of standard output and give a reason.
func (p *process) reports(reason string) *report.Report {
	p.t.Helper()
	var rep report.Report
	if err := json.Unmarshal([]byte(p.read("stdout")), &rep); err != nil {
		p.t.Fatalf("%v in: %.500s", err, p.read("stdout"))
	}
	if !strings.Contains(strings.Join(rep.Reasons, "\n"), reason) {
		p.t.Errorf("no reason has %q: %q", reason, rep.Reasons)
	}
	return &rep
}
