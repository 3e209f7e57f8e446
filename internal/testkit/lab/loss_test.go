//go:build lab

package lab

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// host makes a network namespace, and returns the words that run a command in it.
func host(t *testing.T, name string) []string {
	must(t, "", "ip", "netns", "add", name)
	return []string{"ip", "netns", "exec", name}
}

func TestLossMadeByTheNetworkIsReported(t *testing.T) {
	const up, down = 0.03, 0.08
	// The namespaces go with the lab's own /run.
	server, bots := host(t, "server"), host(t, "bots")
	must(t, "", "ip", "link", "add", "wire", "netns", "server", "type", "veth", "peer", "wire", "netns", "bots")
	for _, side := range []struct {
		in      []string
		address string
		loss    float64
	}{{server, "192.0.2.1/24", up}, {bots, "192.0.2.2/24", down}} {
		// A run of packets that was sent as one must be cut up before the wire, or one drop would lose it all.
		must(t, fmt.Sprintf("address add %s dev wire\nlink set wire gso_max_segs 1 up\n", side.address), append(side.in, "ip", "-batch", "-")...)
		must(t, fmt.Sprintf(`table inet lossy {
			chain arriving {
				type filter hook prerouting priority 0
				meta l4proto udp numgen random mod 1000 < %.0f drop
			}
		}`, side.loss*1000), append(side.in, "nft", "--file", "-")...)
	}
	target := serve(t, append(server, "simulate", "serve", "runner", "--listen", "192.0.2.1:0")...)
	command := strings.Fields("simulate runner --json --bots 30 --duration 40s --set network=null --set cohorts=null --set thresholds=null")
	rep := start(t, append(append(bots, command...), target...)...).report(t)
	if rep.Network == nil {
		t.Fatal("the network was not measured")
	}
	totals := rep.Network.Totals
	for _, way := range []struct {
		name string
		got  *float64
		want float64
		sent int64
	}{
		{"up", rep.Network.LossUp, up, totals.UpSent},
		{"down", rep.Network.LossDown, down, totals.DownSent},
		{"both ways", rep.Network.Loss, (up*float64(totals.UpSent) + down*float64(totals.DownSent)) / float64(totals.UpSent+totals.DownSent), totals.UpSent + totals.DownSent},
	} {
		if deviation := math.Sqrt(way.want * (1 - way.want) / float64(way.sent)); !(5*deviation < 0.01) {
			t.Fatalf("%s: %d packets are too few to tell loss to a point", way.name, way.sent)
		}
		t.Logf("%s: %.2f%% of %d packets lost, and the rule drops %.2f%%", way.name, *way.got*100, way.sent, way.want*100)
		if math.Abs(*way.got-way.want) > 0.01 {
			t.Errorf("%s: the loss is off by more than a point", way.name)
		}
	}
}
