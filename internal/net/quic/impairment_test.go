package quic

import (
	"math"
	"testing"
	"time"

	"simulate.example/simulate/internal/net/netem"
	"simulate.example/simulate/scenarios"
)

const ms = time.Millisecond

var unimpaired scenarios.Network

func impair(n scenarios.Network) *Impairment {
	return NewImpairment(netem.New(n, 1, 0, netem.Up), netem.New(n, 1, 0, netem.Down))
}

func TestRoundingKeepsTheMeanDelayAndTheOrder(t *testing.T) {
	for _, c := range []struct {
		network scenarios.Network
		gap     time.Duration
		mean    time.Duration
	}{
		{unimpaired, 137 * time.Microsecond, 0},
		{scenarios.Network{RTT: 80 * ms, Jitter: 10 * ms}, time.Second / 60, 40 * ms},
		{scenarios.Network{RTT: 2 * ms}, 137 * time.Microsecond, ms},
	} {
		impairment := impair(c.network)
		var total, last time.Duration
		for i := range time.Duration(20000) {
			released, _ := impairment.pass(netem.Down, i*c.gap)
			if released < last {
				t.Fatalf("%+v: packet %d overtook", c.network, i)
			}
			last = released
			total += released - i*c.gap
		}
		if mean := total / 20000; (mean - c.mean).Abs() > c.mean/500 {
			t.Errorf("%+v: the mean delay is %v", c.network, mean)
		}
	}
}

func TestEachConnectionOfASocketHasItsOwnLink(t *testing.T) {
	e := newEnds(t)
	dark := impair(unimpaired)
	darkClient, darkServer := e.connect(t, dark)
	slowClient, slowServer := e.connect(t, impair(scenarios.Network{RTT: 100 * ms}))
	if darkClient.route.socket != slowClient.route.socket {
		t.Fatal("the connections do not share a socket")
	}
	dark.Blackout(time.Hour)
	sent := time.Now()
	for _, c := range []*Conn{darkClient, darkServer, slowClient, slowServer} {
		c.Send([]byte("hello"))
	}
	for _, c := range []*Conn{slowClient, slowServer} {
		if took := receive(t, c, 1)[0].arrived.Sub(sent); took < 50*ms-grain/2 {
			t.Errorf("crossed in %v", took)
		}
	}
	if darkClient.inbox.length()+darkServer.inbox.length() > 0 {
		t.Error("a datagram crossed a blackout")
	}
}

func TestLossIsBelowQUICAndDatagramsAreNotResent(t *testing.T) {
	const sent = 1000
	client, server := newEnds(t).connect(t, impair(scenarios.Network{Loss: 0.1}))
	for _, way := range [][2]*Conn{{client, server}, {server, client}} {
		got := 0
		for range sent {
			way[0].Send(make([]byte, 8))
			for way[0].outbox.isBusy() {
				time.Sleep(10 * time.Microsecond)
			}
			way[1].Drain(func([]byte, time.Time) { got++ })
		}
		// A stream's bytes come after the datagrams, and are resent until they do.
		must(must(way[0].OpenStream(t.Context())).Write([]byte{0}))
		must(way[1].AcceptStream(t.Context()))
		way[1].Drain(func([]byte, time.Time) { got++ })
		if loss := 1 - float64(got+way[1].Overflowed())/sent; math.Abs(loss-0.1) > 0.045 {
			t.Errorf("lost %.3f", loss)
		}
	}
}

func (out *outbox) isBusy() bool {
	out.mutex.Lock()
	defer out.mutex.Unlock()
	return out.busy
}

func TestSendOutlastsABlackoutWithoutBlocking(t *testing.T) {
	impairment := impair(unimpaired)
	client, server := newEnds(t).connect(t, impairment)
	impairment.Blackout(300 * ms)
	const sent = 5000
	for range sent {
		server.Send(make([]byte, 1100))
	}
	if server.Superseded() < sent/2 {
		t.Errorf("only %d were superseded", server.Superseded())
	}
	eventually(t, "the link to recover", func() (recovered bool) {
		server.Send([]byte("fresh"))
		client.Drain(func(payload []byte, _ time.Time) { recovered = recovered || string(payload) == "fresh" })
		return recovered
	})
}

func TestOnlyStaleDatagramsGiveWay(t *testing.T) {
	out := outbox{busy: true}
	for i := range maxWaiting + 2 {
		out.send([]byte{byte(i)})
		out.waiting[len(out.waiting)-1].since = time.Now().Add(time.Hour)
	}
	if len(out.waiting) != maxWaiting || out.waiting[0].payload[0] != 2 {
		t.Errorf("a burst left %v", out.waiting)
	}
	for i := range out.waiting {
		out.waiting[i].since = time.Now().Add(-time.Second / 30)
	}
	if out.send([]byte{99}); len(out.waiting) != maxWaiting {
		t.Errorf("small datagrams gave way: %v", out.waiting)
	}
	if out.send(make([]byte, MaxPayload)); len(out.waiting) > 2 || int(out.superseded.Load())+len(out.waiting) != maxWaiting+4 {
		t.Errorf("a snapshot later, %v wait and %d were superseded", out.waiting, out.superseded.Load())
	}
}

// QUIC changes its connection IDs after the handshake, and every 10,000 packets or so.
func TestRoutesFollowNewConnectionIDs(t *testing.T) {
	client, server := newEnds(t).connect(t, impair(unimpaired))
	far := must(server.OpenStream(t.Context()))
	go func() { _, _ = far.Write(make([]byte, 20<<20)) }()
	near := must(client.AcceptStream(t.Context()))
	_ = near.SetDeadline(time.Now().Add(time.Minute))
	for left, buffer := 20<<20, make([]byte, 1<<16); left > 0; {
		left -= must(near.Read(buffer))
	}
	client.Close("")
	s := client.route.socket
	eventually(t, "the route's release", func() bool {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		return len(s.routes) == 0 && s.users.Load() == 0
	})
}

func TestAFullSocketIsJoinedByAnother(t *testing.T) {
	e := newEnds(t)
	first, _ := e.connect(t, nil)
	first.route.socket.capacity = 1
	second, server := e.connect(t, nil)
	if first.route.socket == second.route.socket {
		t.Error("a full socket took another connection")
	}
	server.Send([]byte("hello"))
	receive(t, second, 1)
}

func TestWaitingBehindOtherBotsCountsTowardTheDelay(t *testing.T) {
	const now = time.Second
	for _, c := range []struct{ given, want time.Duration }{
		{0, now + 40*ms},
		{now - 3*ms, now + 37*ms},
		{now - 200*ms, now + 40*ms}, // QUIC held it back
	} {
		r := &route{impairment: impair(scenarios.Network{RTT: 80 * ms})}
		r.given.Store(int64(c.given))
		if released, _ := r.pass(netem.Up, now, r.waitedToLeave(now)); released != c.want {
			t.Errorf("given at %v: released at %v, want %v", c.given, released, c.want)
		}
		if released, _ := r.pass(netem.Down, now, time.Minute); released != now+40*ms-maxCredit {
			t.Errorf("after a long wait: released at %v", released)
		}
	}
}
