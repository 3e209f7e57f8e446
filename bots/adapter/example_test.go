package adapter_test

import (
	"context"
	"encoding/json"
	"net"

	"simulate.example/simulate/bots/adapter"
	"simulate.example/simulate/cmd/simulate/cli"
)

// lines speaks to a server whose messages happen to be the adapter's own types, as JSON over TCP.
type lines struct {
	net.Conn
	incoming *json.Decoder
}

func (l lines) Send(inputs adapter.Inputs) (int, error) {
	text, err := json.Marshal(inputs)
	if err != nil {
		return 0, err
	}
	return l.Write(append(text, '\n'))
}

func (l lines) Receive() (snapshot adapter.Snapshot, err error) {
	err = l.incoming.Decode(&snapshot)
	return snapshot, err
}

// This program is run with --adapter lines --server HOST:PORT.
func Example() {
	cli.RegisterAdapter("lines", func(ctx context.Context, join adapter.Join) (adapter.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", join.Server)
		if err != nil {
			return nil, err
		}
		return lines{conn, json.NewDecoder(conn)}, nil
	})
	cli.Main()
}
