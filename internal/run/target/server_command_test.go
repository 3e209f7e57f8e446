package target

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/scenarios"
)

const (
	listensOnTCP = `require('net').createServer(() => {}).listen(process.env.PORT, '127.0.0.1')`
	listensOnUDP = `require('dgram').createSocket('udp4').bind(process.env.PORT, '127.0.0.1')`
)

func serveScript(t *testing.T, url, script string, patience time.Duration, play func(context.Context, *serverCommand) error) error {
	s, err := startServerCommand(&scenarios.Scenario{Dir: t.TempDir(), ServerURL: url, ServerCommand: []string{testenv.Need(t, "node"), "-e", script}}, nil)
	if err != nil {
		return err
	}
	return s.during(t.Context(), patience, func(ctx context.Context) error { return play(ctx, s) })
}

func TestAServerListensForTheLengthOfARun(t *testing.T) {
	for url, script := range map[string]string{"ws://127.0.0.1:0/play": listensOnTCP, "udp://127.0.0.1:0": listensOnUDP} {
		var started *serverCommand
		err := serveScript(t, url, "setTimeout(() => "+script+", 200)", time.Minute, func(_ context.Context, s *serverCommand) error {
			if started = s; !s.listening() || s.url.Port() == "0" {
				t.Errorf("play began before the server listened at %s", s.url)
			}
			return nil
		})
		if err != nil || started.listening() {
			t.Errorf("%s: %v, or the server was left running", url, err)
		}
	}
}

func TestAServerThatFailsIsUnreachableWithItsLastOutput(t *testing.T) {
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer busy.Close() //nolint:errcheck // never used
	const free = "ws://127.0.0.1:0"
	for _, c := range []struct {
		url, script string
		patience    time.Duration
		want        []string
	}{
		{free, "throw new Error('no ' + 'map')", time.Minute, []string{"the server never started", "exit status 1", "\nserver: Error: no map\n"}},
		{free, "", time.Minute, []string{"the server never started", "exit status 0", "printed nothing"}},
		{free, "setInterval(() => {}, 1000)", 100 * time.Millisecond, []string{"nothing listened at 127.0.0.1:"}},
		{free, listensOnTCP + ".on('connection', (c) => c.on('data', () => { console.log('out of', 'ammo'); process.exit(3) }))", time.Minute,
			[]string{"the server was lost", "exit status 3", "\nserver: out of ammo"}},
		{"ws://" + busy.Addr().String(), listensOnTCP, time.Minute, []string{"something already listens", "--server"}},
	} {
		err := serveScript(t, c.url, c.script, c.patience, func(ctx context.Context, s *serverCommand) error {
			conn, err := net.Dial("tcp", s.url.Host)
			if err != nil {
				return err
			}
			_, err = conn.Write([]byte("fire"))
			<-ctx.Done()
			return errors.Join(err, conn.Close(), ctx.Err())
		})
		_, lost := errors.AsType[*UnreachableError](err)
		for _, want := range c.want {
			if !lost || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: want %q, got %v", c.script, want, err)
			}
		}
	}
}
