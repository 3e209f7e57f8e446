//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sync/errgroup"

	"simulate.example/simulate/internal/sys/alarm"
	"simulate.example/simulate/internal/sys/tune"
)

type result struct {
	Bots   usage `json:"bots"`
	Server usage `json:"server"`
}

// drive starts the server's process, connects the bots and sends their inputs.
func drive(t transport) (r result, err error) {
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	child := exec.Command(self, append(os.Args[1:], "-serve")...)
	child.Stderr = os.Stderr
	lifeline, inErr := child.StdinPipe()
	output, outErr := child.StdoutPipe()
	if err := errors.Join(inErr, outErr, child.Start()); err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, lifeline.Close(), child.Wait()) }()

	defer tune.ShareCores(tune.Bots)()
	lines := json.NewDecoder(output)
	var server contact
	if err := lines.Decode(&server); err != nil {
		return r, err
	}
	peers, err := connect(t, server)
	if err != nil {
		return r, err
	}
	input := make([]byte, *upBytes)
	r.Bots, err = loop(context.Background(), "bots", peers, tickPeriod/phaseSlots, func(slot int) (received int) {
		for bot := slot % phaseSlots; bot < len(peers); bot += phaseSlots {
			received += peers[bot].received()
			peers[bot].send(input)
		}
		return received
	})
	return r, errors.Join(err, lines.Decode(&r.Server))
}

// connect dials the first bot alone, which sets the transport up.
func connect(t transport, server contact) (peers []peer, err error) {
	peers = make([]peer, *bots)
	if peers[0], err = t.dial(context.Background(), server, 0); err != nil {
		return nil, err
	}
	var handshakes errgroup.Group
	handshakes.SetLimit(16)
	for bot := 1; bot < len(peers); bot++ {
		handshakes.Go(func() (err error) {
			peers[bot], err = t.dial(context.Background(), server, bot)
			return err
		})
	}
	return peers, handshakes.Wait()
}

// serve waits for every bot, and then ticks. It ends when its input closes.
func serve(t transport) error {
	defer tune.ShareCores(tune.Server)()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	accepted := make(chan peer, *bots)
	here, err := t.listen(ctx, accepted)
	if err != nil {
		return err
	}
	lines := json.NewEncoder(os.Stdout)
	if err := lines.Encode(here); err != nil {
		return err
	}
	peers := make([]peer, *bots)
	for i := range peers {
		select {
		case peers[i] = <-accepted:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	snapshot := make([]byte, *downBytes)
	used, err := loop(ctx, "server", peers, tickPeriod, func(tick int) (received int) {
		for _, p := range peers {
			received += p.received()
		}
		if tick%snapshotEvery == 0 {
			for _, p := range peers {
				p.send(snapshot)
			}
		}
		return received
	})
	if err != nil {
		return err
	}
	err = lines.Encode(used)
	<-ctx.Done()
	return err
}

// loop calls turn once a period: through the warm-up, the measured window, and
// a little longer so that the other side's window ends under load.
func loop(ctx context.Context, side string, peers []peer, period time.Duration, turn func(n int) (received int)) (usage, error) {
	wake := alarm.New()
	defer wake.Close()
	epoch, n := time.Now(), 0
	until := func(end time.Duration, m *meter) error {
		for ; time.Duration(n)*period < end; n++ {
			deadline := epoch.Add(time.Duration(n) * period)
			if err := wake.Wait(ctx, deadline); err != nil {
				return err
			}
			m.late = append(m.late, time.Since(deadline))
			m.received += turn(n)
		}
		return nil
	}
	if err := errors.Join(until(warmup, &meter{}), startProfile(side)); err != nil {
		return usage{}, err
	}
	m := startMeter(peers)
	err := until(warmup+*duration, m)
	used := m.stop()
	return used, errors.Join(err, until(warmup+*duration+warmup/5, &meter{}))
}
