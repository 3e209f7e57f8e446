package run

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/quicnet"
	"simulate.example/simulate/internal/serve"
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

// readiness is the child's one line of standard output.
type readiness struct {
	Address, Fingerprint string
	Fault                *engine.Fault
	Error                string
}

// child is the embedded server: this program again, so that the bots' collector cannot show up as overruns.
type child struct {
	target  Target
	process *exec.Cmd
	stdin   io.WriteCloser
	exited  chan struct{}
}

func startChild(ctx context.Context, scenario *scenarios.Scenario, log io.Writer) (*child, error) {
	c, stdout, err := spawn(log)
	if err != nil {
		return nil, &unreachableError{fmt.Errorf("the embedded server could not be started: %w", err)}
	}
	defer stdout.Close() //nolint:errcheck // it was only read
	token := rand.Text()
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	defer context.AfterFunc(ctx, c.stop)()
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
		err = &unreachableError{fmt.Errorf("the embedded server was not ready in %v", startPatience)}
	default:
		<-c.exited
		err = &unreachableError{fmt.Errorf("the embedded server ended before it was ready (%v)", c.process.ProcessState)}
	}
	c.stop()
	return nil, err
}

// readReadiness skips whatever a game's package prints as it is initialised.
func readReadiness(stdout io.Reader, ready *readiness) error {
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if json.Unmarshal(lines.Bytes(), ready) == nil && *ready != (readiness{}) {
			return nil
		}
	}
	return io.ErrUnexpectedEOF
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
	if err := c.process.Start(); err != nil {
		return nil, nil, errors.Join(err, stdout.Close())
	}
	go func() {
		defer close(c.exited)
		_ = c.process.Wait() // ProcessState tells how it ended
	}()
	return c, stdout, nil
}

// watch fails if the child ends before ctx does.
func (c *child) watch(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-c.exited:
		return &unreachableError{fmt.Errorf("the server was lost: its process ended (%v)", c.process.ProcessState)}
	}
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

// ServeChild is the embedded server's side. It serves on loopback until stdin ends.
func ServeChild(stdin io.Reader, stdout io.Writer, load func(context.Context, *scenarios.Scenario) (*game.Game, error)) error {
	var given orders
	if err := json.NewDecoder(stdin).Decode(&given); err != nil || given.Scenario == nil {
		return fmt.Errorf("%s is started by a run, not by hand", ChildCommand)
	}
	tune.Heap()
	defer shareCores(tune.Server, given.Scenario)()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, stdin) // however it ends, the parent is done with us
		cancel()
	}()
	var ready readiness
	server, err := listenForParent(ctx, &given, &ready, load)
	if err != nil {
		ready.Fault, _ = errors.AsType[*engine.Fault](err)
		ready.Error = err.Error()
	}
	if err := json.NewEncoder(stdout).Encode(ready); err != nil || server == nil {
		return err
	}
	err = server.Serve(ctx)
	if _, told := errors.AsType[*engine.Fault](err); told {
		<-ctx.Done()
		return nil
	}
	return err
}

func listenForParent(ctx context.Context, given *orders, ready *readiness, load func(context.Context, *scenarios.Scenario) (*game.Game, error)) (*serve.Server, error) {
	g, err := load(ctx, given.Scenario)
	if err != nil {
		return nil, err
	}
	identity, err := quicnet.NewIdentity()
	if err != nil {
		return nil, err
	}
	server, err := serve.Listen(g, serve.Options{Address: "127.0.0.1:0", Identity: identity, Token: given.Token, AllowStalls: true})
	if err != nil {
		return nil, err
	}
	ready.Address, ready.Fingerprint = server.Addr().String(), identity.Fingerprint()
	return server, nil
}
