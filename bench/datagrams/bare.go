//go:build unix

package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
)

// bare uses quic-go as its documentation suggests: a shared Transport on a
// plain UDP socket, which gets batched reads and large buffers, and a goroutine
// reading each connection. It sends straight from the loop, which a real
// server could not risk, and it impairs nothing.
type bare struct {
	dialing *quic.Transport
}

var bareConfig = &quic.Config{EnableDatagrams: true, DisablePathMTUDiscovery: true}

func (*bare) listen(ctx context.Context, accepted chan<- peer) (contact, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return contact{}, err
	}
	template := &x509.Certificate{DNSNames: []string{"floor"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return contact{}, err
	}
	identity := []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}
	listener, err := quic.ListenAddr("127.0.0.1:0", &tls.Config{Certificates: identity, NextProtos: []string{"floor"}}, bareConfig)
	if err != nil {
		return contact{}, err
	}
	go func() {
		for {
			connection, err := listener.Accept(ctx)
			if err != nil {
				return
			}
			accepted <- newBarePeer(connection)
		}
	}()
	return contact{listener.Addr().String(), hex.EncodeToString(der)}, nil
}

func (b *bare) dial(ctx context.Context, server contact, _ int) (peer, error) {
	if b.dialing == nil {
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		b.dialing = &quic.Transport{Conn: socket}
	}
	address, addressErr := net.ResolveUDPAddr("udp", server.Address)
	der, hexErr := hex.DecodeString(server.Pin)
	certificate, err := x509.ParseCertificate(der)
	if err := errors.Join(addressErr, hexErr, err); err != nil {
		return nil, err
	}
	trust := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "floor", NextProtos: []string{"floor"}}
	trust.RootCAs.AddCert(certificate)
	connection, err := b.dialing.Dial(ctx, address, trust, bareConfig)
	if err != nil {
		return nil, err
	}
	return newBarePeer(connection), nil
}

type barePeer struct {
	connection *quic.Conn
	count      atomic.Int64
}

func newBarePeer(connection *quic.Conn) *barePeer {
	p := &barePeer{connection: connection}
	go func() {
		for {
			if _, err := connection.ReceiveDatagram(context.Background()); err != nil {
				return
			}
			p.count.Add(1)
		}
	}()
	return p
}

// send leaves a failure to show in the other side's rate.
func (p *barePeer) send(payload []byte) { _ = p.connection.SendDatagram(payload) }

func (p *barePeer) received() int { return int(p.count.Swap(0)) }

func (p *barePeer) packetsSent() int { return int(p.connection.ConnectionStats().PacketsSent) }
