package collect

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

func TestBotsThatLeaveAreCountedButNotKept(t *testing.T) {
	const bots = 2 * mapPoints
	play := func(leaving bool) (rep *report.Report, kept int) {
		f := virtual(t)
		for bot := range bots {
			f.Joined(bot)
			f.AddBots(0, &measure.Batch{
				Turns:     []measure.Turn{{Bot: bot, Placed: true}},
				Snapshots: []measure.Snapshot{{Bot: bot, Judgeable: true, Judged: true, Own: 9}},
			})
			for range bot % 7 {
				f.mispredict(0, measure.Misprediction{Bot: bot, Own: true, Distance: float64(bot % 11)})
			}
			if leaving {
				f.Left(bot)
			}
			if bot%7 > 0 {
				f.AddDiagnosis(measure.Diagnosis{Bot: bot, Own: true, Cause: cause.LateInput})
			}
		}
		return f.result(), len(f.window.bots) + len(f.window.departed.worst)
	}
	stayed, _ := play(false)
	left, kept := play(true)
	if kept != worstBots || left.WorstBots[0].Count != 6 || left.WorstBots[0].MaxDistance != 10 || left.WorstBots[0].Causes["late-input"] != 1 {
		t.Errorf("%d bots are kept, and the worst is %+v", kept, left.WorstBots[0])
	}
	left.Bots.Left = 0
	if diff := cmp.Diff(stayed, left); diff != "" {
		t.Error(diff)
	}
}
