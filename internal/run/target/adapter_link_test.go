package target

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/bots/adapter"
)

type overDatagrams struct{ mute }

func (overDatagrams) Datagram() bool { return true }

// sendOver sends a message every 10 ms, with a blackout from the 100th to the 109th. It returns
// the numbers of those that arrive, in order, and how long each took.
func sendOver(t *testing.T, network string, datagrams bool) (arrived []int64, took map[int64]time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		server := mute{make(chan any), t.Context().Done()}
		var adapted adapter.Conn = server
		if datagrams {
			adapted = overDatagrams{server}
		}
		conn, start := connect(t, adapted, "network="+network), time.Now()
		go func() {
			for i := range int64(1000) {
				if i == 100 {
					conn.Blackout(100 * time.Millisecond)
				}
				conn.send(ping(i))
				time.Sleep(10 * time.Millisecond)
			}
		}()
		took = map[int64]time.Duration{}
		for {
			select {
			case message := <-server.sent:
				i := message.(adapter.Inputs).Sequence
				arrived, took[i] = append(arrived, i), time.Since(start)-time.Duration(i)*10*time.Millisecond
			case <-time.After(time.Minute):
				return
			}
		}
	})
	return arrived, took
}

func TestAReliableAdapterGetsEveryMessageInOrder(t *testing.T) {
	for _, network := range []string{"none", "lan", "broadband", "wifi", "mobile", "{rtt: 50ms, loss: 10%, reorder: 10%}"} {
		if arrived, took := sendOver(t, network, false); len(arrived) != 1000 || !slices.IsSorted(arrived) || took[100] < 100*time.Millisecond {
			t.Errorf("%s: %d arrived, and the first in the blackout took %v", network, len(arrived), took[100])
		}
	}
	_, took := sendOver(t, "{rtt: 40ms}", false)
	for i, want := range map[int64]time.Duration{99: 20, 100: 120, 109: 80, 110: 70, 115: 20} {
		if took[i] != want*time.Millisecond {
			t.Errorf("message %d took %v, want %d ms", i, took[i], want)
		}
	}
}

func TestADatagramAdapterLosesAndReordersMessages(t *testing.T) {
	if arrived, took := sendOver(t, "{rtt: 40ms}", true); len(arrived) != 990 || arrived[100] != 110 || took[110] != 20*time.Millisecond {
		t.Errorf("%d arrived, and the first after the blackout was %d", len(arrived), arrived[100])
	}
	if arrived, _ := sendOver(t, "{loss: 20%, reorder: 10%}", true); len(arrived) < 750 || len(arrived) > 835 || slices.IsSorted(arrived) {
		t.Errorf("%d arrived, in order: %v", len(arrived), slices.IsSorted(arrived))
	}
}

func TestASnapshotTellsOfRowsThatLeftInThoseItOvertook(t *testing.T) {
	conn, now := connect(t, newMute(t)), time.Now()
	for i, after := range []time.Duration{1, 9, 8, 2} {
		conn.await(arrival{at: now.Add(after), snapshot: &bots.Snapshot{Gone: []uint32{uint32(i)}}, bytes: 10})
	}
	if last := conn.incoming[len(conn.incoming)-1]; len(conn.incoming) != 2 || !slices.Equal(last.snapshot.Gone, []uint32{1, 2, 3}) || last.bytes != 30 {
		t.Errorf("%d wait, and the last tells of %v", len(conn.incoming), last.snapshot.Gone)
	}
}
