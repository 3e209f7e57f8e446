package target

import (
	"io"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/runner"
)

// mute is a server that sends nothing. Each message to it waits to be taken from sent.
type mute struct {
	sent   chan any
	closed <-chan struct{}
}

func (m mute) pass(message any) error {
	select {
	case m.sent <- message:
		return nil
	case <-m.closed:
		return io.EOF
	}
}

func (m mute) Send(inputs adapter.Inputs) (int, error) { return 0, m.pass(inputs) }
func (m mute) Receive() (adapter.Snapshot, error)      { <-m.closed; return adapter.Snapshot{}, io.EOF }
func (m mute) Close() error                            { return nil }

type eventful struct{ mute }

func (e eventful) SendEvent(event world.Event) error { return e.pass(event) }

// gushing sends snapshots as fast as they are taken.
type gushing struct {
	mute
	latest adapter.Snapshot
}

func (g *gushing) Receive() (adapter.Snapshot, error) {
	g.latest.Step++
	g.latest.Due++
	return g.latest, nil
}

func newMute(t *testing.T) mute { return mute{make(chan any), t.Context().Done()} }

func connect(t *testing.T, server adapter.Conn, overrides ...string) *adapterConn {
	scenario, err := scenarios.Load("runner", append([]string{"network=none"}, overrides...)...)
	if err != nil {
		t.Fatal(err)
	}
	g, err := game.Resolve(scenario, game.FromGo(new(runner.World()), nil))
	if err != nil {
		t.Fatal(err)
	}
	return startAdapterConn(t.Context(), &Run{Game: g, Epoch: time.Now()}, 0, server, &traffic{})
}

func ping(sequence int64) adapter.Inputs { return adapter.Inputs{Sequence: sequence} }

func TestAnEventKeepsItsPlaceAmongTheInputs(t *testing.T) {
	server := eventful{newMute(t)}
	conn := connect(t, server)
	conn.send(ping(1))
	_ = conn.Post(world.Event{Name: "fire"})
	conn.send(ping(2))
	first, event, second := (<-server.sent).(adapter.Inputs), (<-server.sent).(world.Event), (<-server.sent).(adapter.Inputs)
	if first.Sequence != 1 || event.Name != "fire" || second.Sequence != 2 || conn.Err() != nil {
		t.Error(first, event, second, conn.Err())
	}
}

func TestAConnectionThatCannotGoOnSaysWhy(t *testing.T) {
	deaf, unread := connect(t, newMute(t)), connect(t, newMute(t))
	_ = deaf.Post(world.Event{Name: "fire"})
	for range maxQueued + 2 {
		unread.send(ping(1))
	}
	for want, conn := range map[string]*adapterConn{
		"no SendEvent method": deaf, "faster than the server read": unread, "faster than the bot read": connect(t, &gushing{mute: newMute(t)}),
	} {
		if err := conn.wait(); !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
