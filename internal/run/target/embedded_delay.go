package target

import (
	"fmt"
	"slices"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/net/netem"
	"simulate.example/simulate/report"
)

// ownDelay returns what sets our own waiting apart in a report. With the server on this machine,
// whatever a round trip has beyond its link's is time spent in queues, which bots that are on schedule do not rule out.
func ownDelay(g *game.Game) func(*report.Report) {
	links := make([]time.Duration, len(g.Cohorts))
	for i, c := range g.Cohorts {
		links[i] = netem.MedianRoundTrip(c.Network, g.Timestep.Due(int64(max(1, c.Prediction.SendEvery))), g.Timestep.Due(int64(max(1, g.Scenario.Server.SnapshotEvery))))
	}
	return func(rep *report.Report) {
		var longest *float64
		var note string
		for i, cohort := range g.Cohorts {
			measured := rep.Cohorts[cohort.Name]
			if measured == nil || measured.Network == nil || measured.Network.RTTMs.P50 == nil {
				continue
			}
			rtt, link := *measured.Network.RTTMs.P50, links[i].Seconds()*1000
			own := max(0, rtt-link)
			if measured.Network.OwnDelayMs = &own; longest == nil || own > *longest {
				longest = &own
				note = fmt.Sprintf("The median round trip of cohort %q was %s on a link of %s, because packets waited on this machine. "+
					"Mispredictions are those of the longer trip; use fewer bots, or --virtual.", cohort.Name, figure.Millis(rtt), figure.Millis(link))
			}
		}
		if longest == nil || rep.Network == nil {
			return
		}
		if rep.Network.OwnDelayMs = longest; *longest > rep.World.PeriodMs {
			rep.Notes = append(slices.Clip(rep.Notes), note)
		}
	}
}
