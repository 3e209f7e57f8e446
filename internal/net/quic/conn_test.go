package quic

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ends is a listener on loopback, and a dialer that trusts it.
type ends struct {
	listener *Listener
	dialer   *Dialer
}

func newEnds(t testing.TB) ends {
	id := must(NewIdentity())
	listener := must(Listen("127.0.0.1:0", id))
	dialer := must(NewDialer(listener.Addr().String(), Trust{Fingerprint: id.Fingerprint()}))
	t.Cleanup(func() { _, _ = dialer.Close(), listener.Close() })
	return ends{listener, dialer}
}

func (e ends) connect(t testing.TB, impairment *Impairment) (client, server *Conn) {
	client = must(e.dialer.Dial(t.Context(), impairment))
	return client, must(e.listener.Accept(t.Context()))
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(30 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

type datagram struct {
	payload []byte
	arrived time.Time
}

func receive(t *testing.T, c *Conn, count int) (got []datagram) {
	t.Helper()
	eventually(t, "datagrams", func() bool {
		c.Drain(func(payload []byte, arrived time.Time) { got = append(got, datagram{payload, arrived}) })
		return len(got) >= count
	})
	return got
}

func (in *inbox) length() int {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	return len(in.arrivals)
}

func TestDatagramsAreCopiedAndCrossBothWays(t *testing.T) {
	client, server := newEnds(t).connect(t, nil)
	for _, way := range [][2]*Conn{{client, server}, {server, client}} {
		for _, size := range []int{0, 40, MaxPayload} {
			payload := bytes.Repeat([]byte{7}, size)
			way[0].Send(payload)
			clear(payload)
			if got := receive(t, way[1], 1); len(got) != 1 || !bytes.Equal(got[0].payload, bytes.Repeat([]byte{7}, size)) {
				t.Errorf("sent %d bytes, got %v", size, got)
			}
		}
	}
	if n := client.Overflowed() + server.Overflowed() + client.Superseded() + server.Superseded(); n != 0 {
		t.Errorf("%d datagrams counted as dropped", n)
	}
}

func TestArrivalIsNotTheTimeOfDraining(t *testing.T) {
	client, server := newEnds(t).connect(t, nil)
	var marks []time.Time
	for i := range 3 {
		marks = append(marks, time.Now())
		client.Send([]byte{byte(i)})
		eventually(t, "a datagram", func() bool { return server.inbox.length() > i })
	}
	marks = append(marks, time.Now())
	time.Sleep(2 * time.Millisecond)
	for i, d := range receive(t, server, 3) {
		if int(d.payload[0]) != i || d.arrived.Before(marks[i]) || d.arrived.After(marks[i+1]) {
			t.Errorf("datagram %d is %v, and should have come between %v and %v", i, d, marks[i], marks[i+1])
		}
	}
}

func TestAFloodIsBoundedAndCounted(t *testing.T) {
	client, server := newEnds(t).connect(t, nil)
	for i := range 300 {
		if err := client.quic.SendDatagram([]byte{byte(i)}); err != nil { // many to a packet
			t.Fatal(err)
		}
	}
	eventually(t, "the flood", func() bool { return server.Overflowed() == 300-128 })
	if got := receive(t, server, 128); len(got) != 128 {
		t.Errorf("kept %d datagrams", len(got))
	}
	client.Send([]byte("after"))
	if got := receive(t, server, 1); string(got[0].payload) != "after" {
		t.Errorf("after the flood came %q", got[0].payload)
	}
}

func TestDrainNeverWaitsForAMissingDatagram(t *testing.T) {
	_, server := newEnds(t).connect(t, nil)
	server.inbox.arrive(1)
	server.Drain(func([]byte, time.Time) { t.Error("got a datagram that nobody sent") })
}

func TestAnOversizedDatagramClosesTheConnection(t *testing.T) {
	client, server := newEnds(t).connect(t, nil)
	server.Send(make([]byte, MaxPayload+1))
	<-client.Done()
	if err := client.Err(); !strings.Contains(err.Error(), "1151 bytes is over the limit") {
		t.Error(err)
	}
}

func TestTheReasonReachesThePeerAsText(t *testing.T) {
	client, server := newEnds(t).connect(t, nil)
	stream := must(client.OpenStream(t.Context()))
	if err := client.Err(); err != nil {
		t.Fatal(err)
	}
	server.Close("wrong\x1b[2J token" + strings.Repeat(".", 5000))
	<-client.Done()
	_, readErr := stream.Read(make([]byte, 1))
	for _, err := range []error{client.Err(), readErr} {
		if closed, ok := errors.AsType[*ClosedError](err); !ok || !closed.ByPeer || !strings.HasPrefix(closed.Reason, "wrong\ufffd[2J token.") {
			t.Errorf("got %.60v", err)
		}
	}
	server.Send([]byte("too late"))
}

func TestClosingAnEndTellsItsPeers(t *testing.T) {
	e := newEnds(t)
	client, _ := e.connect(t, nil)
	if e.dialer.ReceiveBuffer() <= 0 {
		t.Error("no receive buffer")
	}
	if err := e.listener.Close(); err != nil {
		t.Error(err)
	}
	if <-client.Done(); client.Err().Error() != "the server stopped" {
		t.Error(client.Err())
	}
	if _, err := e.listener.Accept(t.Context()); !errors.Is(err, net.ErrClosed) {
		t.Errorf("Accept after Close: %v", err)
	}

	e = newEnds(t)
	impairment := impair(unimpaired)
	_, server := e.connect(t, impairment)
	impairment.Blackout(time.Hour)
	if err := e.dialer.Close(); err != nil {
		t.Error(err)
	}
	if <-server.Done(); server.Err().Error() != "the client left" {
		t.Error(server.Err())
	}
	if _, err := e.dialer.Dial(t.Context(), nil); !errors.Is(err, net.ErrClosed) {
		t.Errorf("Dial after Close: %v", err)
	}
}

func TestStreamsCarryMoreThanTheirWindow(t *testing.T) {
	client, server := newEnds(t).connect(t, nil)
	sent := bytes.Repeat([]byte("0123456789"), serverWindow/2)
	near := must(client.OpenStream(t.Context()))
	go func() {
		must(near.Write(sent))
		_ = near.CloseWrite()
	}()
	far := must(server.AcceptStream(t.Context()))
	must(far.Write(must(io.ReadAll(far))))
	_ = far.Close()
	if !bytes.Equal(must(io.ReadAll(near)), sent) {
		t.Error("the echo differs")
	}
}

func TestAPeerGetsFewStreamsAndLittleBuffer(t *testing.T) {
	client, _ := newEnds(t).connect(t, nil)
	var stream *Stream
	for range maxStreams {
		stream = must(client.OpenStream(t.Context()))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := client.OpenStream(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("one stream too many: %v", err)
	}
	_ = stream.SetWriteDeadline(time.Now().Add(50 * time.Millisecond))
	if n, err := stream.Write(make([]byte, 4*serverWindow)); n > serverWindow || !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("wrote %d bytes that nobody read: %v", n, err)
	}
}

func TestAnAcknowledgementRidesWithTheNextDatagram(t *testing.T) {
	client, server := newEnds(t).connect(t, nil)
	// A slow machine can let the ACK's own timer fire first, so try until it does not.
	eventually(t, "an ACK to share a packet", func() bool {
		time.Sleep(30 * time.Millisecond)
		before := client.quic.ConnectionStats().PacketsSent
		server.Send([]byte("snapshot"))
		receive(t, client, 1)
		client.Send([]byte("input"))
		receive(t, server, 1)
		return !client.outbox.carrier.owed.Load() && client.quic.ConnectionStats().PacketsSent == before+1
	})
}

func TestIPv6(t *testing.T) {
	id := must(NewIdentity())
	listener, err := Listen("[::1]:0", id)
	if err != nil {
		t.Skip("no IPv6 loopback: ", err)
	}
	dialer := must(NewDialer(listener.Addr().String(), Trust{Fingerprint: id.Fingerprint()}))
	t.Cleanup(func() { _, _ = dialer.Close(), listener.Close() })
	client, server := ends{listener, dialer}.connect(t, nil)
	for range 5 {
		client.Send([]byte("up"))
		server.Send([]byte("down"))
	}
	receive(t, client, 5)
	receive(t, server, 5)
}
