package collect

import (
	"errors"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

func starve(_ time.Duration, turn *measure.Turn, _ *measure.Snapshot) { turn.Lag = period + ms }

func TestVerdictPrecedence(t *testing.T) {
	const failing, unmeasured = "thresholds=[bots.joined > 9, tick.overruns == 0]", "thresholds=[tick.overruns == 0]"
	fault, lost := &fault.Fault{Kind: fault.Crash, Message: "boom"}, errors.New("the server was lost")
	expectVerdict(t, live(t, failing).play(starve).ended(verdict.Outcome{Interrupted: true, Fault: fault, Unreachable: lost}), report.Interrupted, "stopped after 2")
	expectVerdict(t, live(t, failing).play(starve).ended(verdict.Outcome{Interrupted: false, Fault: fault, Unreachable: lost}), report.WorldFault, "crash: boom")
	expectVerdict(t, live(t, failing).play(starve).ended(verdict.Outcome{Interrupted: false, Fault: nil, Unreachable: lost}), report.Unreachable, "was lost")
	expectVerdict(t, live(t, failing).play(starve).result(), report.Inconclusive, "the generator was starved")
	expectVerdict(t, live(t, failing).result(), report.Fail, "bots.joined > 9 failed: it was 4")
	expectVerdict(t, live(t, unmeasured).play(nil).result(), report.Inconclusive, "not measured")
	expectVerdict(t, live(t, unmeasured).play(nil).serve(idle(1)...).result(), report.Pass, "")
}

func TestStarvation(t *testing.T) {
	onTheLimit := func(_ time.Duration, turn *measure.Turn, _ *measure.Snapshot) { turn.Lag = period }
	expectVerdict(t, live(t).play(onTheLimit).result(), report.Pass, "")
	expectVerdict(t, virtual(t).play(starve).result(), report.Pass, "")

	// One late turn in 400 is under 1%, but the nine turns that it made the bot miss count too.
	f := live(t).play(nil)
	f.AddBots(0, &measure.Batch{Turns: []measure.Turn{{Lag: 10 * period, Missed: 9}}})
	f.mispredict(0, measure.Misprediction{Own: true})
	rep := f.result()
	expectVerdict(t, rep, report.Inconclusive, "the generator was starved")
	expect(t, rep, figures{"validity.bot_lag_ms.count": 410, "validity.bot_lag_ms.p99": 120})
	expectText(t, rep, "not ranked", "Next: simulate toy.yaml --virtual")
}

func TestBotsThatComeAndGo(t *testing.T) {
	f := live(t).play(nil)
	f.Requested(1)
	f.Joined(4)
	f.Left(4)
	f.Dropped(4, "closed")
	expectVerdict(t, f.result(), report.Pass, "")

	f.Dropped(0, "timed out")
	f.Dropped(0, "timed out")
	f.Requested(1)
	f.JoinFailed(5, "timed out")
	rep := f.result()
	expectVerdict(t, rep, report.Inconclusive, "only 5 of 6 bots joined: timed out\n1 of 5 bots dropped")
	expect(t, rep, figures{"bots.requested": 6, "bots.joined": 5, "bots.finished": 4, "bots.failed": 1, "bots.left": 1})

	none := fixture{New(newGame(t), Options{Bots: 1}), t}
	none.JoinFailed(0, "wrong token")
	expectVerdict(t, none.result(), report.Unreachable, "wrong token")
}

func TestNothingJudgedIsNeverAPass(t *testing.T) {
	unjudged := func(until time.Duration) *report.Report {
		return live(t).play(func(at time.Duration, _ *measure.Turn, snapshot *measure.Snapshot) { snapshot.Judged = at >= until }).result()
	}
	expectVerdict(t, unjudged(10*period), report.Pass, "")
	expectVerdict(t, unjudged(11*period), report.Inconclusive, "judged only 89%")
	expectVerdict(t, live(t).result(), report.Inconclusive, "no snapshot arrived")
	unsynced := func(_ time.Duration, _ *measure.Turn, snapshot *measure.Snapshot) { *snapshot = measure.Snapshot{} }
	expectVerdict(t, live(t).play(unsynced).result(), report.Inconclusive, "no bot began to predict")
	bodiless := func(_ time.Duration, _ *measure.Turn, snapshot *measure.Snapshot) { snapshot.Own = 0 }
	expectVerdict(t, live(t).play(bodiless).result(), report.Inconclusive, "no body was judged")

	traces := &report.Report{Mode: report.Traced, Mispredictions: &report.Mispredictions{}}
	verdict.Judge(traces, verdict.Outcome{})
	expectVerdict(t, traces, report.Inconclusive, "no body was judged")
}

func TestACohortThatHeardNothingIsNotValid(t *testing.T) {
	f := virtual(t, "cohorts=[{name: cut, count: 1, network: {loss: 100%}}]")
	for bot := range 4 {
		batch := measure.Batch{Turns: []measure.Turn{{Bot: bot}}}
		if f.game.Cohorts[f.game.CohortOf(bot)].Name != "cut" {
			batch.Snapshots = []measure.Snapshot{{Bot: bot, Judgeable: true, Judged: true, Own: 1}}
		}
		f.AddBots(0, &batch)
	}
	expectVerdict(t, f.result(), report.Inconclusive, `no snapshot reached cohort "cut"`)
}

func TestSilenceAndStaleness(t *testing.T) {
	const far = "cohorts=[{name: far, count: 1}]"
	for name, c := range map[string]struct {
		setting           string
		silence, age      time.Duration
		disturbed         time.Duration
		cohort            string
		silent, staleBots float64
	}{
		"a short gap":                    {setting: far, silence: 900 * ms},
		"a long gap":                     {setting: far, silence: 1200 * ms, silent: 4},
		"a stall":                        {setting: far, silence: 2500 * ms, disturbed: 2 * time.Second},
		"one cohort's blackout":          {setting: far, silence: 2500 * ms, disturbed: 2 * time.Second, cohort: "far", silent: 3},
		"a blackout far too short":       {setting: far, silence: 2500 * ms, disturbed: 100 * ms, silent: 4},
		"bursts of loss":                 {setting: "network={loss: 10%, burst: 20}", silence: 2500 * ms},
		"a little loss":                  {setting: "network={loss: 1%}", silence: 2500 * ms, silent: 4},
		"always 0.9 s old":               {setting: far, age: 900 * ms, staleBots: 4},
		"always 0.9 s old, on a far one": {setting: "network={rtt: 1700ms}", age: 900 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			f := live(t, c.setting, "duration=3s")
			f.Disturb(0, c.disturbed, c.cohort)
			rep := f.play(func(at time.Duration, turn *measure.Turn, snapshot *measure.Snapshot) {
				if snapshot.Age = c.age; at <= c.silence {
					turn.Silence = at
				}
			}).result()
			expect(t, rep, figures{"validity.silent_bots": c.silent, "validity.stale_bots": c.staleBots})
			if (rep.Verdict == report.Pass) != (c.silent+c.staleBots == 0) {
				t.Errorf("verdict %s", rep.Verdict)
			}
		})
	}
}

func TestFindings(t *testing.T) {
	checked := func(rep *report.Report, findings ...report.Finding) *report.Report {
		rep.Check = &report.Check{Findings: findings}
		verdict.Judge(rep, verdict.Outcome{})
		return rep
	}
	warning, allowed := report.Finding{Kind: "hidden-state"}, report.Finding{Kind: "hidden-state", Allowed: true}
	expectVerdict(t, checked(Describe(newGame(t))), report.Pass, "")
	expectVerdict(t, checked(&report.Report{}, allowed), report.Pass, "")
	expectVerdict(t, checked(&report.Report{}, warning), report.WorldFault, "hidden-state")
	expectVerdict(t, checked(live(t).play(nil).result(), warning), report.Pass, "")
	expectVerdict(t, checked(New(newGame(t), Options{Bots: 4}).Report(0), report.Finding{Kind: "random", Stops: true}), report.WorldFault, "random")
}

func TestAFaultInMidRunGetsTheFixThatACheckWouldGive(t *testing.T) {
	rep := &report.Report{Mode: report.Virtual}
	verdict.Judge(rep, verdict.Outcome{Fault: &fault.Fault{Kind: fault.NonFinite, Step: 901, Message: "x became NaN"}})
	if finding := rep.Check.Findings[0]; !strings.Contains(finding.Fix, "Guard divisions") || *finding.Step != 901 || !finding.Stops {
		t.Errorf("%+v", finding)
	}
}
