package target

import (
	"fmt"
	"slices"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/report"
)

// noteOwnDelay tells of a round trip that is over a tick longer than its link can make it. With the
// server on this machine the rest is time spent in queues, which bots that are on schedule do not rule out.
func noteOwnDelay(g *game.Game, rep *report.Report) {
	for _, cohort := range g.Cohorts {
		measured := rep.Cohorts[cohort.Name]
		if measured == nil || measured.Network == nil || measured.Network.RTTMs.P50 == nil {
			continue
		}
		rtt, link := *measured.Network.RTTMs.P50, cohort.Network.RTT.Seconds()*1000
		if rtt > link+cohort.Network.Jitter.Seconds()*1000+rep.World.PeriodMs {
			rep.Notes = append(slices.Clip(rep.Notes), fmt.Sprintf("The median round trip of cohort %q was %s on a link of %s, because packets waited on this machine. "+
				"Mispredictions are those of the longer trip; use fewer bots, or --virtual.", cohort.Name, figure.Millis(rtt), figure.Millis(link)))
			return
		}
	}
}
