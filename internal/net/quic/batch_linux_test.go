package quic

import (
	"bytes"
	"net"
	"slices"
	"testing"
	"time"
)

func TestBatchesKeepEachPacketWholeAndInOrder(t *testing.T) {
	var sockets [3]*net.UDPConn
	for i := range sockets {
		sockets[i] = must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
		t.Cleanup(func() { _ = sockets[i].Close() })
		_ = sockets[i].SetReadDeadline(time.Now().Add(30 * time.Second))
	}
	sender := newSender(sockets[2])
	receivers := []*receiver{newReceiver(sockets[0]), newReceiver(sockets[1])}

	type shape struct{ size, to int }
	shapes := []shape{{40, 0}, {40, 0}, {30, 0}, {30, 0}, {50, 0}, {50, 1}, {50, 0}}
	shapes = append(shapes, slices.Repeat([]shape{{packetSize, 1}}, 70)...)
	var packets []*packet
	for i, s := range shapes {
		p := newPacket(bytes.Repeat([]byte{byte(i)}, s.size))
		p.to = sockets[s.to].LocalAddr().(*net.UDPAddr)
		packets = append(packets, p)
	}
	if err := sender.send(packets); err != nil {
		t.Fatal(err)
	}
	for i, s := range shapes {
		if got := must(receivers[s.to].next()); !bytes.Equal(got, packets[i].data) {
			t.Fatalf("packet %d, of %d bytes, came as %v", i, s.size, got)
		}
	}
}

func TestRunsAreJoinedOnLoopbackOnly(t *testing.T) {
	packets := []*packet{newPacket(make([]byte, 40)), newPacket(make([]byte, 40)), newPacket(make([]byte, 39)), newPacket(make([]byte, 39))}
	for ip, want := range map[string]int{"127.0.0.1": 3, "::1": 3, "192.0.2.1": 1} {
		s := sender{peer: &net.UDPAddr{IP: net.ParseIP(ip)}, canJoin: true}
		if got := s.runLength(packets); got != want {
			t.Errorf("to %s: a run of %d", ip, got)
		}
	}
}

func TestTheKernelTellsHowLongAPacketWaited(t *testing.T) {
	udp := must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	t.Cleanup(func() { _ = udp.Close() })
	receiver := newReceiver(udp)
	stampArrivals(udp)
	// The kernel starts stamping a moment after it is first asked.
	eventually(t, "a stamp", func() bool {
		sent := time.Now()
		must(udp.WriteTo([]byte{1}, udp.LocalAddr()))
		time.Sleep(5 * ms)
		must(receiver.next())
		now := time.Now()
		return receiver.waited(now) >= 5*ms && receiver.waited(now) <= now.Sub(sent)
	})
}
