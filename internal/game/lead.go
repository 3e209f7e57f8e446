package game

import (
	"errors"
	"time"

	"simulate.example/simulate/internal/base/figure"
)

// A round trip with its jitter is at most so long, and so many steps. Past that the
// rings of both ends, which hold 256 inputs, forget a packet before its answer comes.
const (
	longestRoundTrip  = 2 * time.Second
	mostStepsInFlight = 240
)

// snapshotsInFlight is how many of a client's snapshots our server remembers.
const snapshotsInFlight = 64

// MaxLead is the most steps that a cohort's bots predict past their latest snapshot, before they
// wait. It is 2 s, or a second more than their link and settings make them lead by.
func (g *Game) MaxLead(c *Cohort) int64 {
	waits := c.Prediction.InputMargin + c.Prediction.SendEvery + g.Scenario.Server.SnapshotEvery
	usual := c.Network.RTT + c.Network.Jitter + g.Timestep.Due(int64(waits))
	if rate := c.Prediction.FrameRate; rate > 0 {
		usual += time.Duration(float64(time.Second) / rate)
	}
	return g.Timestep.Elapsed(max(2*time.Second, usual+time.Second))
}

// CheckLinks refuses a link that is too long to play over, since the run would blame the game for it.
func (g *Game) CheckLinks() error {
	var mistakes []error
	for _, c := range g.Cohorts {
		key, trip := linkKey(&c), c.Network.RTT+c.Network.Jitter
		if trip > longestRoundTrip {
			mistakes = append(mistakes, g.mistake(key, "%s: the round trip and its jitter come to %v, and the limit is %v; lower them", key, trip, longestRoundTrip))
		} else if steps := g.Timestep.Elapsed(trip); steps > mostStepsInFlight {
			mistakes = append(mistakes, g.mistake(key, "%s: the round trip and its jitter come to %s steps, and the limit is %d, or %v at this tick rate; lower them, or server.tick_rate",
				key, figure.Count(steps), mostStepsInFlight, g.Timestep.Due(mostStepsInFlight).Round(time.Millisecond)))
		}
	}
	return errors.Join(mistakes...)
}

func linkKey(c *Cohort) string {
	if c.Name == "default" {
		return "network.rtt"
	}
	return "cohorts." + c.Name + ".network.rtt"
}

// noteLongLinks tells of a link on which our own server hears of a snapshot too late to build on it.
func (g *Game) noteLongLinks() {
	for _, c := range g.Cohorts {
		every := max(1, g.Scenario.Server.SnapshotEvery)
		if g.Scenario.Adapter.String() == "" && g.Timestep.Elapsed(c.Network.RTT) >= int64(snapshotsInFlight*every) {
			g.note("Over %d snapshots are on their way to each bot of cohort %q, so each is sent whole and its bytes read high. Raise server.snapshot_every to avoid that.", snapshotsInFlight, c.Name)
		}
	}
}
