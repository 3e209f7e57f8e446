package collect

import (
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/report"
)

// Describe returns a report that names a game and its settings, and has measured nothing.
func Describe(g *game.Game) *report.Report { return describe(g, g.Settings()) }

func describe(g *game.Game, settings map[string]string) *report.Report {
	return &report.Report{
		Format: report.Format, Verdict: report.Running, Scenario: g.Scenario.File, Overrides: g.Scenario.Overrides(), Settings: settings,
		Notes: append([]string{}, g.Notes...), Progress: report.Progress{Phase: report.Done},
		World: report.World{
			Name: report.Text(g.Name), Runtime: report.Text(g.Runtime), Build: report.Text(g.Build),
			Predicted: g.Predicts, PeriodMs: float64(g.Timestep) * 1000,
		},
		Machine: machine(),
	}
}

func machine() *report.Machine {
	processor, memory := usage.Hardware()
	m := &report.Machine{CPU: report.Text(processor), Cores: runtime.NumCPU(), OS: runtime.GOOS, Arch: runtime.GOARCH, Go: runtime.Version()}
	if memory > 0 {
		m.MemoryMB = new(int(memory / 1e6))
	}
	if build, ok := buildInfo(); ok {
		m.Version = report.Text(build.Main.Version)
	}
	return m
}

var buildInfo = sync.OnceValues(debug.ReadBuildInfo)

// Report returns the figures so far, with live thresholds and validity. From the
// time given to End it is the result, ready for [verdict.Judge]. The caller owns it, but
// must not write through its Settings or its spreads' pointers.
func (r *Recorder) Report(now time.Duration) *report.Report {
	rep := describe(r.game, r.settings)
	rep.Mode = report.Live
	if r.options.Workers > 0 {
		rep.Machine.Workers = new(r.options.Workers)
	}
	if r.options.Virtual {
		rep.Mode = report.Virtual
	}
	if r.options.Shards > 1 {
		rep.Shard = &report.Shard{Index: r.options.Shard, Count: r.options.Shards}
	}
	for _, text := range r.game.Scenario.Thresholds {
		rep.Thresholds = append(rep.Thresholds, report.Threshold{Text: text})
	}
	r.write(rep, now)
	verdict.Assess(rep)
	r.amend(rep)
	return rep
}

func (r *Recorder) write(rep *report.Report, now time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	phase := r.phase(now)
	now = min(now, r.end)
	measured := max(now-r.begin, 0)
	rep.Progress = report.Progress{Phase: phase, ElapsedS: now.Seconds(), MeasuredS: measured.Seconds(), DurationS: r.game.Scenario.Duration.Seconds()}
	rep.Bots = r.roster.figures()
	rep.Curves, rep.Histograms = map[string][]report.CurvePoint{}, map[string]report.Histogram{}

	s, length := r.window, measured
	if verdict.WarmingUp(rep) {
		s, length = r.warmup, now
	}
	final := phase == report.Done
	out := sheet{report: rep, detail: detail{curve: true, samples: final}}
	r.writeServer(out.under("tick"), &s.server)
	if length <= 0 {
		return
	}
	bots := r.censusOf(s, final)
	r.writeBots(out, s, bots)
	r.writePace(rep, s)
	rep.Map = s.chart.mapWith(bots.places, final)
	for i, point := range rep.Map.Corrections {
		rep.Map.Corrections[i].Name = r.game.Cohorts[r.game.CohortOf(point.Bot)].Name
	}
	if !r.options.Virtual {
		rep.Cost = costOf(r.botsCost, r.serverCost)
	}
	// Only a shard needs the samples behind its cohorts and its timeline.
	out = out.keeping(detail{samples: final && rep.Shard != nil})
	r.writeCohorts(out.under("cohorts"), s)
	r.writeTimeline(out.under("timeline"), &s.timeline, length)
	r.writeFinalLosses(rep, bots.lost)
	if final {
		r.writeRecovery(&rep.Validity, s)
		if hanging := r.health.hanging; hanging != "" {
			rep.Validity.Doubts = append(rep.Validity.Doubts, "room code hung in the run's last tick, and was not seen to recover: "+hanging)
		}
		rep.Validity.HoldsBots = r.botsHeld(rep)
	}
}

func (r *Recorder) phase(now time.Duration) report.Phase {
	switch {
	case now >= r.end:
		return report.Done
	case now >= r.begin:
		return report.Measuring
	case r.roster.Joined+r.roster.Failed < r.roster.Requested:
		return report.Joining
	default:
		return report.WarmingUp
	}
}

func (r *Recorder) writeBots(out sheet, s *span, bots *census) {
	rep := out.report
	rep.Network = s.all.networkFigures(out.under("network"))
	if r.game.Predicts && slices.ContainsFunc(r.game.Cohorts, func(c game.Cohort) bool { return c.Predict }) {
		rep.Mispredictions = s.all.mispredictions(out.under("mispredictions"), r.game.Layout)
	}
	rep.WorstBots = r.worstBots(bots)

	validity := &rep.Validity
	validity.Judgeable, validity.Judged = s.judgeable, s.judged
	validity.SendQueues = r.sendQueues(s)
	if !r.options.Virtual {
		validity.BotLagMs = new(out.spread("validity.bot_lag_ms", &s.lag))
	}
	validity.SilentBots, validity.StaleBots, rep.BotGroups = bots.silent, bots.stale, bots.groups.sorted()
}

func (r *Recorder) writeCohorts(out sheet, s *span) {
	out.report.Cohorts = map[string]*report.Cohort{}
	for i, cohort := range r.game.Cohorts {
		g, out := &s.all, out.under(cohort.Name)
		if s.cohorts != nil {
			g = &s.cohorts[i]
		}
		figures := &report.Cohort{Bots: r.roster.byCohort[i], Predicts: r.predicts(i), Network: g.networkFigures(out.under("network"))}
		if figures.Predicts {
			figures.Mispredictions = g.mispredictions(out.under("mispredictions"), r.game.Layout)
		}
		out.report.Cohorts[cohort.Name] = figures
	}
}

func costOf(bots, server *usage.Usage) *report.Cost {
	if bots == nil && server == nil {
		return nil
	}
	var cost report.Cost
	cost.BotsCPUS, cost.BotsRSSMB = used(bots)
	cost.ServerCPUS, cost.ServerRSSMB = used(server)
	return &cost
}

// used is null where the system did not tell: no process runs in no memory.
func used(spent *usage.Usage) (cpuS, rssMB *float64) {
	if spent == nil || *spent == (usage.Usage{}) {
		return nil, nil
	}
	if spent.RSS > 0 {
		rssMB = new(float64(spent.RSS) / 1e6)
	}
	return new(spent.CPU.Seconds()), rssMB
}
