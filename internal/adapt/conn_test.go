package adapt

import (
	"io"
	"strings"
	"testing"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/link"
	"simulate.example/simulate/internal/wire"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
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

func connect(t *testing.T, server adapter.Conn) *Conn {
	direct := scenarios.Network{}
	return Start(t.Context(), server, crates(t), link.New(direct, 1, 0, link.Up), link.New(direct, 1, 0, link.Down), func() {})
}

func ping(sequence int64) []byte { return (&wire.Input{Sequence: sequence}).Append(nil, nil) }

func TestAnEventKeepsItsPlaceAmongTheInputs(t *testing.T) {
	server := eventful{newMute(t)}
	conn := connect(t, server)
	conn.Send(ping(1))
	conn.Post(world.Event{Name: "fire"})
	conn.Send(ping(2))
	first, event, second := (<-server.sent).(adapter.Inputs), (<-server.sent).(world.Event), (<-server.sent).(adapter.Inputs)
	if first.Sequence != 1 || event.Name != "fire" || second.Sequence != 2 || conn.Err() != nil {
		t.Error(first, event, second, conn.Err())
	}
}

func TestAConnectionThatCannotGoOnSaysWhy(t *testing.T) {
	deaf, unread := connect(t, newMute(t)), connect(t, newMute(t))
	deaf.Post(world.Event{Name: "fire"})
	for range maxQueued + 2 {
		unread.Send(ping(1))
	}
	for want, conn := range map[string]*Conn{
		"no SendEvent method": deaf, "faster than the server read": unread, "faster than the bot read": connect(t, &gushing{mute: newMute(t)}),
	} {
		if err := conn.Wait(); !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
