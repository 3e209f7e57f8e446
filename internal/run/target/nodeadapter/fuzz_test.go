package nodeadapter

import (
	"bufio"
	"bytes"
	"context"
	"testing"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/scenarios"
)

// FuzzMessages holds that nothing that the process sends makes a run panic.
func FuzzMessages(f *testing.F) {
	scenario, err := scenarios.Parse("s.yaml", []byte("world: toy"))
	if err != nil {
		f.Fatal(err)
	}
	g, err := game.Resolve(scenario, game.Source{Schema: schema})
	if err != nil {
		f.Fatal(err)
	}
	for _, write := range []func(w *frame.Writer){
		func(w *frame.Writer) { w.Begin(kindSnapshot).U32(0).F64(3).U32(40).U32(1).U32(0).Text("a").F64(2) },
		func(w *frame.Writer) { w.Begin(kindSnapshot).U32(0).F64(3).U32(40).U32(9) },
		func(w *frame.Writer) { w.Begin(kindJoined).U32(0).Begin(kindJoined).U32(0) },
		func(w *frame.Writer) { w.Begin(kindReady).U32(0).Begin(kindReady).U32(1) },
		func(w *frame.Writer) {
			w.Begin(kindNote).Text("slow").Begin(kindPong).Begin(kindClosed).U32(0).Text("left")
		},
	} {
		var w frame.Writer
		write(&w)
		messages, err := frame.Receive(bufio.NewReader(bytes.NewReader(w.Finish())), nil)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(messages)
	}
	f.Fuzz(func(t *testing.T, messages []byte) {
		p := &Process{game: g, orders: newOrders(), ready: make(chan struct{})}
		c := &conn{process: p, joined: make(chan struct{}), unread: make(chan *adapter.Snapshot, len(messages))}
		c.ctx, c.end = context.WithCancelCause(t.Context())
		p.conns = map[int]*conn{0: c}
		_ = p.readFrame(frame.NewReader(messages))
	})
}
