package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"simulate.example/simulate/bots/adapter"
)

// The server's messages. Times are milliseconds on its clock.
type (
	greeting struct {
		You      string
		Timestep float64
	}
	sticks struct {
		Seq    int64        `json:"seq"`
		Frame  int64        `json:"frame"`
		Sticks [][2]float64 `json:"sticks"`
	}
	state struct {
		Frame, Seq, Wanted, Missed int64
		DueAt, SentAt, SeqAt       float64
		Walkers                    map[string]map[string]float64
	}
)

type conn struct {
	socket *websocket.Conn
	id     string
}

func dial(ctx context.Context, join adapter.Join) (adapter.Conn, error) {
	socket, _, err := websocket.Dial(ctx, join.Server, nil)
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(4 << 20)
	var hello greeting
	if err = wsjson.Read(ctx, socket, &hello); err == nil && hello.Timestep != join.Timestep {
		err = fmt.Errorf("the server's timestep is %v s and the bots' %v s", hello.Timestep, join.Timestep)
	}
	if err != nil {
		return nil, errors.Join(err, socket.CloseNow())
	}
	return &conn{socket, hello.You}, nil
}

func (c *conn) Send(inputs adapter.Inputs) (int, error) {
	message := sticks{Seq: inputs.Sequence, Frame: inputs.First, Sticks: [][2]float64{}}
	for _, intents := range inputs.Steps {
		message.Sticks = append(message.Sticks, [2]float64{intents.Get("east"), intents.Get("north")})
	}
	text, err := json.Marshal(message)
	if err != nil {
		return 0, err
	}
	return len(text), c.socket.Write(context.Background(), websocket.MessageText, text)
}

func (c *conn) Receive() (adapter.Snapshot, error) {
	var s state
	_, text, err := c.socket.Read(context.Background())
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	snapshot := adapter.Snapshot{
		Step: s.Frame, Echo: s.Seq, EchoArrived: millis(s.SeqAt), Due: millis(s.DueAt), Sent: millis(s.SentAt),
		InputsDue: s.Wanted, InputsLate: s.Missed, Bytes: len(text),
	}
	for id, values := range s.Walkers {
		snapshot.Rows = append(snapshot.Rows, adapter.Row{Collection: "walkers", ID: id, Own: id == c.id, Values: values})
	}
	return snapshot, err
}

func (c *conn) Close() error { return c.socket.CloseNow() }

func millis(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }
