//go:build unix

// Datagrams moves a game's traffic with no game, between itself and a child
// process, and prints what that cost as one line of JSON. Over bare quic-go it
// is the benchmark's floor. Over quicnet it shows our transport's share.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"runtime/pprof"
	"time"

	"simulate.example/simulate/internal/sys/tune"
)

const (
	tickPeriod    = time.Second / 60
	snapshotEvery = 2
	// phaseSlots is how many groups the bots send in, spread over a tick, as in a run.
	phaseSlots = 4
	warmup     = time.Second
)

var (
	via       = flag.String("via", "quic-go", "the transport: quic-go or quicnet")
	bots      = flag.Int("bots", 200, "connections")
	duration  = flag.Duration("duration", 5*time.Second, "how long to measure")
	upBytes   = flag.Int("up", 40, "bytes in an input, sent every tick")
	downBytes = flag.Int("down", 900, "bytes in a snapshot, sent every second tick")
	rtt       = flag.Duration("rtt", 0, "added round trip, with an eighth of it as jitter (quicnet only)")
	profile   = flag.String("profile", "", "write CPU profiles to this prefix, plus bots.pprof and server.pprof")
	serving   = flag.Bool("serve", false, "be the server's process")
)

// transport is a way to move datagrams.
type transport interface {
	// listen serves on loopback. A dialer needs what it returns.
	listen(ctx context.Context, accepted chan<- peer) (contact, error)
	dial(ctx context.Context, server contact, bot int) (peer, error)
}

// contact is where a server is, and what proves that it is the one.
type contact struct{ Address, Pin string }

// peer is one end of a connection.
type peer interface {
	send(payload []byte)
	// received counts the datagrams that came since the last call.
	received() int
	// packetsSent counts all of QUIC's packets so far.
	packetsSent() int
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "datagrams:", err)
		os.Exit(1)
	}
}

func run() error {
	transports := map[string]transport{"quic-go": &bare{}, "quicnet": &ours{}}
	t, ok := transports[*via]
	if !ok {
		return fmt.Errorf("-via %q: use quic-go or quicnet", *via)
	}
	// The floor gets the same runtime settings as a run, so they earn us nothing.
	tune.Heap()
	defer pprof.StopCPUProfile()
	if *serving {
		return serve(t)
	}
	result, err := drive(t)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}
