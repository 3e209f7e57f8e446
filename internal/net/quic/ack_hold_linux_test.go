package quic

import (
	"testing"
	"time"
)

// patientEnds would hold an ACK for ever, so whatever ends a hold is not its time limit.
func patientEnds(t *testing.T) (e ends, client, server *Conn) {
	e = newEnds(t)
	e.listener.holds.patience.Store(int64(time.Hour))
	client, server = e.connect(t, nil)
	return e, client, server
}

func TestAHeldAcknowledgementKeepsNothingElseWaiting(t *testing.T) {
	e, client, server := patientEnds(t)
	for inputs := range 3 * maxUnacknowledged {
		for range inputs {
			client.Send([]byte("input"))
			receive(t, server, 1)
		}
		for range inputs {
			client.Send([]byte("burst"))
		}
		receive(t, server, inputs)
		server.Send([]byte("snapshot"))
		receive(t, client, 1)
	}
	for range ackEvery {
		client.Send([]byte("input"))
		receive(t, server, 1)
	}
	server.Close("")
	eventually(t, "its IDs to be forgotten", func() bool {
		e.listener.holds.mutex.Lock()
		defer e.listener.holds.mutex.Unlock()
		return len(e.listener.holds.byID) == 0
	})
}

func TestAServersAcknowledgementsRideWithItsDatagrams(t *testing.T) {
	_, client, server := patientEnds(t)
	const snapshots = 100
	before := server.PacketsSent()
	for range snapshots {
		for range ackEvery {
			client.Send([]byte("input"))
			receive(t, server, 1)
		}
		server.Send([]byte("snapshot"))
		receive(t, client, 1)
	}
	// Without the hold there are two packets for each. A busy machine adds probes and timed ACKs.
	if sent := server.PacketsSent() - before; sent < snapshots || sent > snapshots*7/4 {
		t.Errorf("%d snapshots took %d packets", snapshots, sent)
	}
}
