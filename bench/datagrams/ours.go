//go:build unix

package main

import (
	"context"
	"time"

	"simulate.example/simulate/internal/net/netem"
	"simulate.example/simulate/internal/net/quic"
	"simulate.example/simulate/scenarios"
)

// ours uses quicnet as a run does.
type ours struct {
	dialer *quic.Dialer
}

func (*ours) listen(ctx context.Context, accepted chan<- peer) (contact, error) {
	identity, err := quic.NewIdentity()
	if err != nil {
		return contact{}, err
	}
	listener, err := quic.Listen("127.0.0.1:0", identity)
	if err != nil {
		return contact{}, err
	}
	go func() {
		for {
			connection, err := listener.Accept(ctx)
			if err != nil {
				return
			}
			accepted <- ourPeer{connection}
		}
	}()
	return contact{listener.Addr().String(), identity.Fingerprint()}, nil
}

func (o *ours) dial(ctx context.Context, server contact, bot int) (_ peer, err error) {
	if o.dialer == nil {
		if o.dialer, err = quic.NewDialer(server.Address, quic.Trust{Fingerprint: server.Pin}); err != nil {
			return nil, err
		}
	}
	network := scenarios.Network{RTT: *rtt, Jitter: *rtt / 8}
	impairment := quic.NewImpairment(netem.New(network, 1, bot, netem.Up), netem.New(network, 1, bot, netem.Down))
	connection, err := o.dialer.Dial(ctx, impairment)
	return ourPeer{connection}, err
}

type ourPeer struct{ *quic.Conn }

func (p ourPeer) send(payload []byte) { p.Send(payload) }

func (p ourPeer) received() (count int) {
	p.Drain(func([]byte, time.Time) { count++ })
	return count
}

func (p ourPeer) packetsSent() int { return p.PacketsSent() }
