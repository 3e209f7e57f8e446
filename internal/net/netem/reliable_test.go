package netem

import (
	"math"
	"testing"
	"time"

	"simulate.example/simulate/scenarios"
)

func TestAReliablePathHoldsALostMessageAndThoseBehindIt(t *testing.T) {
	const milli = time.Millisecond
	path := NewReliable(scenarios.Network{RTT: 100 * milli}, 1, 0, Up)
	path.Blackout(10*milli, 11*milli)
	path.Blackout(1000*milli, 1500*milli)
	path.Blackout(1400*milli, 2000*milli)
	for _, c := range [][2]time.Duration{{0, 50}, {10, 180}, {20, 180}, {140, 190}, {1000, 2050}, {1950, 2120}, {2000, 2120}, {2100, 2150}} {
		if arrives, delivered := path.Send(c[0] * milli); !delivered || arrives != c[1]*milli {
			t.Errorf("sent at %d ms: arrives at %v, want %d ms", c[0], arrives, c[1])
		}
	}
}

func TestAReliablePathResendsAtTheRateOfLoss(t *testing.T) {
	const messages, rtt = 50_000, 100 * time.Millisecond
	for _, loss := range []float64{0, 0.1} {
		path := NewReliable(scenarios.Network{RTT: rtt, Loss: loss, Burst: 3}, 1, 0, Down)
		var once, twice float64
		for i := range time.Duration(messages) {
			arrives, _ := path.Send(i * time.Hour / 10)
			if held := arrives - i*time.Hour/10 - rtt/2; held > rtt+noticeAfter {
				twice++
			} else if held > 0 {
				once++
			}
		}
		if math.Abs((once+twice)/messages-loss) > loss/10 || math.Abs(twice/messages-loss*loss) > loss*loss/5 {
			t.Errorf("at a loss of %v, %v were resent once and %v more often", loss, once, twice)
		}
	}
}
