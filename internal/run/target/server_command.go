package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	sockets "github.com/shirou/gopsutil/v4/net"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/sys/subprocess"
	"simulate.example/simulate/scenarios"
)

const (
	// listenPatience is how long a team's server may take to build and load.
	listenPatience = time.Minute
	knockEvery     = 50 * time.Millisecond
	// A connection breaks a moment before its server's exit is known.
	exitLag = 500 * time.Millisecond
)

// serverCommand is the process of a team's own server, started from the scenario.
type serverCommand struct {
	*subprocess.Service
	// name is the command as messages show it.
	name string
	url  *url.URL
}

// startServerCommand gives the server its port as PORT, with any further variables. Follow it with during.
func startServerCommand(scenario *scenarios.Scenario, environment []string) (*serverCommand, error) {
	words, where := scenario.ServerCommand, scenario.Where("server.command")
	s := &serverCommand{name: "`" + figure.Clip(strings.Join(words, " "), 60) + "`"}
	var err error
	if s.url, err = url.Parse(scenario.ServerURL); err != nil {
		return nil, err
	}
	if s.url.Port() == "" {
		return nil, fmt.Errorf("%s: server.url needs the port that the server listens on, or 0 for a free one", scenario.Where("server.url"))
	} else if s.url.Port() == "0" {
		if err := s.takeFreePort(); err != nil {
			return nil, err
		}
	} else if s.listening() {
		return nil, Unreachable(fmt.Errorf("something already listens at %s, so %s was not started; stop it, or play against it with --server", s.url.Host, s.name))
	}
	program := words[0]
	if strings.ContainsAny(program, `/\`) {
		program = scenario.Path(program)
	}
	command := exec.Command(program, words[1:]...)
	command.Dir, command.Env = scenario.Dir, slices.Concat(os.Environ(), []string{"PORT=" + s.url.Port()}, environment)
	if s.Service, err = subprocess.StartService(command); err != nil {
		if strings.Contains(words[0], " ") {
			err = fmt.Errorf("%w; write each word as an item, such as [node, server.js]", err)
		}
		return nil, Unreachable(fmt.Errorf("%s: the server could not be started: %w", where, err))
	}
	return s, nil
}

func (s *serverCommand) overUDP() bool { return strings.HasPrefix(s.url.Scheme, "udp") }

func (s *serverCommand) takeFreePort() error {
	var address net.Addr
	if s.overUDP() {
		socket, err := net.ListenPacket("udp", s.url.Host)
		if err != nil {
			return err
		}
		defer socket.Close() //nolint:errcheck // never used
		address = socket.LocalAddr()
	} else {
		socket, err := net.Listen("tcp", s.url.Host)
		if err != nil {
			return err
		}
		defer socket.Close() //nolint:errcheck // never used
		address = socket.Addr()
	}
	_, port, err := net.SplitHostPort(address.String())
	s.url.Host = net.JoinHostPort(s.url.Hostname(), port)
	return err
}

func (s *serverCommand) listening() bool {
	// A datagram that is not of its protocol could crash a server, so ask the system.
	if s.overUDP() {
		open, _ := sockets.ConnectionsWithoutUids("udp") // a system that will not say has none
		return slices.ContainsFunc(open, func(c sockets.ConnectionStat) bool { return strconv.Itoa(int(c.Laddr.Port)) == s.url.Port() })
	}
	return listensAt(s.url.Host)
}

func listensAt(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	if err == nil {
		_ = conn.Close() // nothing was sent
	}
	return err == nil
}

func (s *serverCommand) awaitListening(ctx context.Context, patience time.Duration) error {
	for deadline := time.After(patience); !s.listening(); {
		select {
		case <-time.After(knockEvery):
		case <-deadline:
			return Unreachable(fmt.Errorf("the server never started: nothing listened at %s in the %v that %s ran", s.url.Host, patience, s.name))
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// during waits until the server listens, calls play with a context that ends if the server does, and stops the server.
func (s *serverCommand) during(ctx context.Context, patience time.Duration, play func(context.Context) error) error {
	alive, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-s.Exited():
			cancel()
		case <-alive.Done():
		}
	}()
	fate := "never started"
	err := s.awaitListening(alive, patience)
	if err == nil {
		fate, err = "was lost", play(alive)
	}
	if err != nil {
		select {
		case <-alive.Done():
		case <-time.After(exitLag):
		}
	}
	died := alive.Err() != nil && ctx.Err() == nil
	state, lastWords := s.Stop()
	if died && err != nil {
		err = Unreachable(fmt.Errorf("the server %s: %s ended (%v)", fate, s.name, state))
	}
	if _, lost := errors.AsType[*UnreachableError](err); lost {
		return Unreachable(fmt.Errorf("%w%s", err, quoteOutput(lastWords)))
	}
	return err
}

// quoteOutput gives each line that a server printed a line of its own.
func quoteOutput(lastWords string) string {
	var quoted strings.Builder
	for line := range strings.SplitSeq(lastWords, "\n") {
		if strings.TrimSpace(line) != "" {
			quoted.WriteString("\nserver: " + line)
		}
	}
	return cmp.Or(quoted.String(), "\nthe server printed nothing")
}
