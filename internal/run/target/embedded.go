package target

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/sys/tune"
	"simulate.example/simulate/scenarios"
)

// ChildCommand is the argument that makes this program call [ServeChild].
const ChildCommand = "embedded-server"

// startPatience is how long the child may take to load its world, which has shorter limits of its own.
const startPatience = 2 * time.Minute

// orders go to the child on its standard input, whose end tells it to stop. So it dies with its parent.
type orders struct {
	Scenario *scenarios.Scenario
	Token    string
}

// readiness is a line of the child's standard output: one when it is ready or cannot be, and
// another if its world fails later. Its keys are unlike those of a game's own logs.
type readiness struct {
	Address     string       `json:"simulate.address"`
	Fingerprint string       `json:"simulate.fingerprint"`
	Fault       *fault.Fault `json:"simulate.fault"`
	Error       string       `json:"simulate.error"`
}

// Embedded is our server in a child process: this program again, so that the bots' collector cannot show up as overruns.
type Embedded struct {
	// Log receives what the server prints.
	Log io.Writer
}

// Meet changes nothing, since the server is given the run's own scenario.
func (Embedded) Meet(_ context.Context, g *game.Game, _ Load) (*game.Game, error) { return g, nil }

// Lacks only a machine of its own.
func (Embedded) Lacks(capability Capability) string {
	if capability == OwnCores {
		return "the server shares this machine"
	}
	return ""
}

// Connect starts a fresh server, and stops it afterwards.
func (e Embedded) Connect(ctx context.Context, run *Run, play func(context.Context, *Server) error) error {
	c, err := startChild(ctx, run.Game.Scenario, e.Log, startPatience)
	if err != nil {
		return err
	}
	defer shareCores(tune.Bots, run.Game.Scenario)()
	run.Recorder.Amend(ownDelay(run.Game))
	if runtime.GOOS == "windows" {
		run.Recorder.Note("The clock of Windows moves half a millisecond or more at a time, so shorter times can read 0. Measure tick cost on Linux.")
	}
	return c.during(ctx, func(ctx context.Context) error { return connectToOurs(ctx, run, c.remote, play) })
}

// child is the process of an embedded server.
type child struct {
	remote  Remote
	process *exec.Cmd
	stdin   io.WriteCloser
	stdout  *os.File
	lines   *bufio.Reader
	exited  chan struct{}
}

func startChild(ctx context.Context, scenario *scenarios.Scenario, log io.Writer, patience time.Duration) (*child, error) {
	c, err := spawn(log)
	if err != nil {
		return nil, Unreachable(fmt.Errorf("the embedded server could not be started: %w", err))
	}
	token := rand.Text()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(ctx, c.kill)()
	var ready readiness
	if err = json.NewEncoder(c.stdin).Encode(orders{scenario, token}); err == nil {
		ready = c.readReadiness()
	}
	switch {
	case ready.Address != "":
		c.remote = Remote{Address: ready.Address, Trust: quic.Trust{Fingerprint: ready.Fingerprint}, Token: token}
		return c, nil
	case ready.Fault != nil:
		err = ready.Fault
	case ready.Error != "":
		err = Unreachable(errors.New("the embedded server could not start: " + ready.Error))
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = Unreachable(fmt.Errorf("the embedded server was not ready in %v", patience))
	default:
		<-c.exited
		err = Unreachable(fmt.Errorf("the embedded server ended before it was ready (%v)", c.process.ProcessState))
	}
	c.stop()
	return nil, err
}

// readReadiness skips whatever a game's package prints as it is initialised. It is empty if the child ended.
func (c *child) readReadiness() (ready readiness) {
	for {
		line, err := c.lines.ReadBytes('\n')
		if err != nil || json.Unmarshal(line, &ready) == nil && ready != (readiness{}) {
			return ready
		}
	}
}

func spawn(log io.Writer) (c *child, err error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c = &child{process: exec.Command(program, ChildCommand), exited: make(chan struct{})}
	if c.stdin, err = c.process.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, childsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childsEnd.Close() //nolint:errcheck // the child has its own copy
	c.stdout, c.lines = stdout, bufio.NewReader(stdout)
	c.process.Stdout, c.process.Stderr, c.process.WaitDelay = childsEnd, log, time.Second
	c.process.SysProcAttr = dieWithThread()
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(c.exited)
		started <- c.process.Start()
		_ = c.process.Wait() // ProcessState tells how it ended
	}()
	if err := <-started; err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	return c, nil
}

// during calls play with a context that ends if the child does, and then stops the child.
func (c *child) during(ctx context.Context, play func(context.Context) error) error {
	defer c.stop()
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		if last := c.readReadiness(); last.Fault != nil {
			cancel(last.Fault)
		}
		<-c.exited
		cancel(Unreachable(fmt.Errorf("the server was lost: its process ended (%v)", c.process.ProcessState)))
	}()
	err := play(ctx)
	if errors.Is(err, context.Canceled) {
		return cmp.Or(context.Cause(ctx), err)
	}
	if _, lost := errors.AsType[*UnreachableError](err); !lost {
		return err
	}
	// How it ended says more than the connection did.
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(500 * time.Millisecond):
		c.kill() // it would not hear us
		return err
	}
}

func (c *child) stop() {
	_ = c.stdin.Close() // it may have gone already
	select {
	case <-c.exited:
	case <-time.After(2 * time.Second):
		c.kill()
	}
	_ = c.stdout.Close() // it was only read
}

func (c *child) kill() {
	_ = c.process.Process.Kill() // it may have gone already
	<-c.exited
}

// crowd is the bots from which the generator needs much of a core.
const crowd = 100

// shareCores gives each side of a two-core machine its own core when packets are
// the load. When the tick or a world's own process is, each needs the other core's spare time.
func shareCores(side tune.Side, scenario *scenarios.Scenario) (restore func()) {
	if scenario.Bots < crowd || scenario.World.Name == "" || scenario.Server.PassCost > 0 || scenario.Server.BodyCost > 0 {
		return func() {}
	}
	return tune.ShareCores(side)
}
