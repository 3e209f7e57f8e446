package collect

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

const (
	worstBots = 20
	botGroups = 256
)

// bot is what one bot measured in a span.
type bot struct {
	number, cohort int
	groups         []*group

	own         score
	maxDistance float64
	worstStep   int64
	inputsDue   int64
	lateInputs  int64
	rttSum      time.Duration
	timed       int64

	position world.Vec3
	placedAt time.Duration
	placed   bool

	firstTurn, lastTurn time.Duration
	// heard is when a snapshot last came. answered is when the bot sent the newest
	// input that one has echoed, and confirmed the same for one that it could judge.
	heard, answered, confirmed time.Duration
	// parts is how many datagrams its newest snapshot took, if it could take several.
	parts int
	// lost is known once the bot has gone, or the run has ended.
	lost finalLosses

	patience      patience
	staleSince    time.Duration
	silent, stale bool
}

func (r *Recorder) worstBots(c *census) []report.Bot {
	worst := make([]report.Bot, len(c.worst))
	for i, b := range c.worst {
		w := &worst[i]
		w.Bot, w.Count, w.MaxDistance = b.number, b.own.count, b.maxDistance
		w.Cohort, w.Judged, w.Rate = r.game.Cohorts[b.cohort].Name, b.own.judged, verdict.Ratio(b.own.count, b.own.judged)
		w.WorstStep, w.RTTMs, w.Causes = b.worstStep, verdict.Ratio(millis(b.rttSum), b.timed), b.own.occurred()
		if late := b.lateInputs + b.lost.lateInputs; b.inputsDue > 0 || late > 0 {
			w.LateInputs = new(late)
		}
	}
	return worst
}

// keepWorst ranks bots by their count of mispredictions, then by their largest.
func keepWorst(bots []report.Bot) []report.Bot {
	slices.SortFunc(bots, func(a, b report.Bot) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(b.MaxDistance, a.MaxDistance), cmp.Compare(a.Bot, b.Bot))
	})
	return append([]report.Bot{}, bots[:min(len(bots), worstBots)]...)
}

// grouping sums mispredictions by bot number, in bounded room.
type grouping map[int]report.BotGroup

func (g grouping) add(bot int, judged, count int64) {
	if judged > 0 {
		n := bot % botGroups
		g[n] = report.BotGroup{Group: n, Judged: g[n].Judged + judged, Count: g[n].Count + count}
	}
}

func (g grouping) sorted() []report.BotGroup {
	return slices.SortedFunc(maps.Values(g), func(a, b report.BotGroup) int { return cmp.Compare(a.Group, b.Group) })
}
