// Package quic carries datagrams and streams over QUIC, between bots and a
// server. It is the only package that imports quic-go, and it knows nothing of
// what the bytes mean.
package quic

import (
	"os"
	"time"

	"github.com/quic-go/quic-go"
)

// Protocol is the TLS application protocol (ALPN) that both ends require.
const Protocol = "simulate"

// MaxPayload is the longest datagram, in bytes. It fits QUIC's smallest packet.
const MaxPayload = 1150

const (
	packetSize       = 1200
	handshakeTimeout = 10 * time.Second
	// idleTimeout outlasts a blackout of 20 s, after which QUIC's backed-off
	// probes can take as long again to find the path.
	idleTimeout = 60 * time.Second
	keepAlive   = 10 * time.Second
	// maxStreams is how many streams a peer may have open at once.
	maxStreams = 4
	// The windows bound what a peer can make us buffer. Clients say little, and
	// servers send reports.
	serverWindow = 64 << 10
	clientWindow = 1 << 20
)

func newConfig(window uint64) *quic.Config {
	return &quic.Config{
		EnableDatagrams:                true,
		InitialPacketSize:              packetSize,
		DisablePathMTUDiscovery:        true,
		HandshakeIdleTimeout:           handshakeTimeout,
		MaxIdleTimeout:                 idleTimeout,
		KeepAlivePeriod:                keepAlive,
		MaxIncomingStreams:             maxStreams,
		MaxIncomingUniStreams:          1, // the carrier
		InitialStreamReceiveWindow:     window,
		MaxStreamReceiveWindow:         window,
		InitialConnectionReceiveWindow: 2 * window,
		MaxConnectionReceiveWindow:     2 * window,
		Tracer:                         traceFromContext,
	}
}

// silenceBufferWarning stops quic-go from logging about a small UDP buffer.
// Dialer.ReceiveBuffer gives the size for a report to show instead.
func silenceBufferWarning() {
	_ = os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true")
}
