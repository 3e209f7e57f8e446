package run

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

	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/quicnet"
	"simulate.example/simulate/internal/tune"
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

// readiness is the child's one line of standard output. Its keys are unlike those of a game's own logs.
type readiness struct {
	Address     string        `json:"simulate.address"`
	Fingerprint string        `json:"simulate.fingerprint"`
	Fault       *engine.Fault `json:"simulate.fault"`
	Error       string        `json:"simulate.error"`
}

// child is the embedded server: this program again, so that the bots' collector cannot show up as overruns.
type child struct {
	target  Target
	process *exec.Cmd
	stdin   io.WriteCloser
	exited  chan struct{}
}

func startChild(ctx context.Context, scenario *scenarios.Scenario, log io.Writer, patience time.Duration) (*child, error) {
	c, stdout, err := spawn(log)
	if err != nil {
		return nil, &unreachableError{fmt.Errorf("the embedded server could not be started: %w", err)}
	}
	defer stdout.Close() //nolint:errcheck // it was only read
	token := rand.Text()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(ctx, c.kill)()
	var ready readiness
	if err = json.NewEncoder(c.stdin).Encode(orders{scenario, token}); err == nil {
		err = readReadiness(stdout, &ready)
	}
	switch {
	case err == nil && ready.Address != "":
		c.target = Target{Address: ready.Address, Trust: quicnet.Trust{Fingerprint: ready.Fingerprint}, Token: token}
		return c, nil
	case ready.Fault != nil:
		err = ready.Fault
	case ready.Error != "":
		err = &unreachableError{errors.New("the embedded server could not start: " + ready.Error)}
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = &unreachableError{fmt.Errorf("the embedded server was not ready in %v", patience)}
	default:
		<-c.exited
		err = &unreachableError{fmt.Errorf("the embedded server ended before it was ready (%v)", c.process.ProcessState)}
	}
	c.stop()
	return nil, err
}

// readReadiness skips whatever a game's package prints as it is initialised.
func readReadiness(stdout io.Reader, ready *readiness) error {
	for lines := bufio.NewReader(stdout); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil || json.Unmarshal(line, ready) == nil && *ready != (readiness{}) {
			return err
		}
	}
}

func spawn(log io.Writer) (c *child, stdout *os.File, err error) {
	program, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	c = &child{process: exec.Command(program, ChildCommand), exited: make(chan struct{})}
	if c.stdin, err = c.process.StdinPipe(); err != nil {
		return nil, nil, err
	}
	stdout, childsEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer childsEnd.Close() //nolint:errcheck // the child has its own copy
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
		return nil, nil, errors.Join(err, stdout.Close())
	}
	return c, stdout, nil
}

// during calls play with a context that ends if the child does, and then stops the child.
func (c *child) during(ctx context.Context, play func(context.Context) error) error {
	defer c.stop()
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		<-c.exited
		cancel(&unreachableError{fmt.Errorf("the server was lost: its process ended (%v)", c.process.ProcessState)})
	}()
	err := play(ctx)
	if _, lost := errors.AsType[*unreachableError](err); lost || errors.Is(err, context.Canceled) {
		if err = cmp.Or(context.Cause(ctx), err); lost {
			c.kill() // it would not hear us
		}
	}
	return err
}

func (c *child) stop() {
	_ = c.stdin.Close() // it may have gone already
	select {
	case <-c.exited:
	case <-time.After(2 * time.Second):
		c.kill()
	}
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
