package target

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/internal/server/listener"
	"simulate.example/simulate/internal/sys/tune"
	"simulate.example/simulate/scenarios"
)

// ServeChild is the embedded server's side. It serves on loopback until stdin ends.
func ServeChild(stdin io.Reader, stdout io.Writer, load func(context.Context, *scenarios.Scenario) (*game.Game, error)) error {
	var given orders
	if err := json.NewDecoder(stdin).Decode(&given); err != nil || given.Scenario == nil {
		return fmt.Errorf("%s is started by a run, not by hand", ChildCommand)
	}
	tune.Heap()
	stopProfile, err := tune.Profile("server")
	if err != nil {
		return err
	}
	defer stopProfile()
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
		ready.Fault, _ = errors.AsType[*fault.Fault](err)
		ready.Error = err.Error()
	}
	if err := ready.write(stdout); err != nil || server == nil {
		return err
	}
	err = server.Serve(ctx)
	if fault, faulty := errors.AsType[*fault.Fault](err); faulty {
		return readiness{Fault: fault}.write(stdout)
	}
	return err
}

func listenForParent(ctx context.Context, given *orders, ready *readiness, load func(context.Context, *scenarios.Scenario) (*game.Game, error)) (*listener.Server, error) {
	g, err := load(ctx, given.Scenario)
	if err != nil {
		return nil, err
	}
	identity, err := quic.NewIdentity()
	if err != nil {
		return nil, err
	}
	options := listener.Options{Address: "127.0.0.1:0", Identity: identity, Token: given.Token, AllowStalls: true, OneThread: runtime.GOMAXPROCS(0) == 1}
	server, err := listener.Listen(g, options)
	if err != nil {
		return nil, err
	}
	ready.Address, ready.Fingerprint = server.Addr().String(), identity.Fingerprint()
	return server, nil
}

func (r readiness) write(stdout io.Writer) error {
	fmt.Fprintln(stdout) // a game's package may have left a line unfinished
	return json.NewEncoder(stdout).Encode(r)
}
