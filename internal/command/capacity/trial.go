package capacity

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// These are the limits that are not the server's own.
const (
	generator = "generator"
	machine   = "machine"
)

// trial is one run of a search.
type trial struct {
	*report.Report
	// limit is why it did not hold: a figure's path, the generator or the machine.
	limit report.Text
}

func (t *trial) held() bool { return t.Verdict == report.Pass }

// fatal reports whether the trial's trouble is not a matter of load.
func (t *trial) fatal() bool { return !t.held() && t.limit == "" }

// try gives a trial that the machine spoiled one more chance.
func (s *Search) try(ctx context.Context, bots int) (*trial, error) {
	t, err := s.tryOnce(ctx, bots)
	if err != nil || t.limit != machine {
		return t, err
	}
	return s.tryOnce(ctx, bots)
}

func (s *Search) tryOnce(ctx context.Context, bots int) (*trial, error) {
	rep, err := s.playTrial(ctx, bots)
	if err != nil {
		return nil, err
	}
	t := &trial{rep, limitOf(rep)}
	if t.limit != generator {
		if excusePreemption(rep) {
			t.limit = machine
		} else {
			t.limit = limitOf(rep)
		}
	}
	figure := func(path string) *float64 {
		if value, measured := rep.Figure(path); measured {
			return &value
		}
		return nil
	}
	summary := report.Trial{
		Bots: bots, Verdict: rep.Verdict, LimitedBy: t.limit,
		WorkP50Ms: figure("tick.work_ms.p50"), WorkP99Ms: figure("tick.work_ms.p99"), LateP99Ms: figure("tick.late_ms.p99"),
		SnapshotAgeP99Ms: figure("network.snapshot_age_ms.p99"), BotLagP99Ms: figure("validity.bot_lag_ms.p99"),
		OverrunRate: figure("tick.overrun_rate"), MispredictionRate: figure("mispredictions.rate"),
	}
	s.mutex.Lock()
	s.trials = append(s.trials, summary)
	s.mutex.Unlock()
	if s.options.Done != nil {
		s.options.Done(summary)
	}
	return t, nil
}

// play runs the scenario with so many bots, the search's limits, and none of its own events.
func (s *Search) play(ctx context.Context, bots int, options run.Options, adjust func(*scenarios.Scenario)) (*report.Report, error) {
	g, err := s.game.WithBots(bots)
	if err != nil {
		return nil, err
	}
	if len(g.Scenario.Events) > 0 {
		g.Notes = append(g.Notes, "The scenario's events were left out, because capacity is measured under a steady load.")
	}
	g.Scenario.Events, g.Scenario.Thresholds = nil, limits(s.game)
	adjust(g.Scenario)
	session := run.New(g, options)
	s.mutex.Lock()
	s.session = session
	s.mutex.Unlock()
	rep, err := session.Run(ctx)
	if err == nil {
		s.options.Run.Checked = rep.Check
		dropTickLimitsIfUnprobed(s.game, rep)
		limitDelayIfClockless(s.game, rep)
	}
	return rep, err
}

// dropTickLimitsIfUnprobed judges a trial again if its server told of no ticks. Whether a server that the trial starts has a probe is known only afterwards.
func dropTickLimitsIfUnprobed(g *game.Game, rep *report.Report) {
	if !slices.Contains(rep.ServerLacks, string(target.Ticks)) {
		return
	}
	rep.Thresholds = slices.DeleteFunc(rep.Thresholds, func(t report.Threshold) bool {
		return strings.HasPrefix(t.Text, "tick.") && !slices.Contains(g.Scenario.Thresholds, t.Text)
	})
	if rep.Verdict == report.Fail || rep.Verdict == report.Inconclusive {
		verdict.Judge(rep, verdict.Outcome{})
	}
}

// ageSlack is how much older than the slowest link accounts for a snapshot may be at p99.
const ageSlack = 100 * time.Millisecond

func ageLimit(g *game.Game) string {
	var slowest time.Duration
	for _, cohort := range g.Cohorts {
		slowest = max(slowest, cohort.Network.RTT+cohort.Network.Jitter)
	}
	return fmt.Sprintf("network.snapshot_age_ms.p99 < %dms", (slowest + ageSlack).Milliseconds())
}

// limitDelayIfClockless judges a trial again if its server gave no times, so that no snapshot has an age.
// The limit is then on the median delay from input to effect, since a link's retransmissions make up its tail.
func limitDelayIfClockless(g *game.Game, rep *report.Report) {
	at := slices.IndexFunc(rep.Thresholds, func(t report.Threshold) bool { return t.Text == ageLimit(g) })
	if at < 0 || rep.Network == nil || rep.Network.SnapshotAgeMs.Count > 0 || rep.Verdict != report.Fail && rep.Verdict != report.Inconclusive {
		return
	}
	var slowest time.Duration
	for _, cohort := range g.Cohorts {
		waits := cohort.Prediction.SendEvery + g.Scenario.Server.SnapshotEvery
		if !g.Scenario.Server.Acknowledges() {
			waits += cohort.Prediction.InputMargin + 1
		}
		slowest = max(slowest, cohort.Network.RTT+cohort.Network.Jitter+g.Timestep.Due(int64(waits)))
	}
	rep.Thresholds[at].Text = fmt.Sprintf("network.inputs.delay_ms.p50 < %dms", (slowest + ageSlack).Milliseconds())
	verdict.Judge(rep, verdict.Outcome{})
}

// limits is the scenario's thresholds, and one for each sign of overload that it sets none on.
func limits(g *game.Game) []string {
	thresholds := slices.Clone(g.Scenario.Thresholds)
	for _, limit := range [][2]string{
		{"tick.overrun", "tick.overrun_rate < 1%"},
		{"tick.late_ms", fmt.Sprintf("tick.late_ms.p99 < %.1fms", float64(g.Timestep)*1000)},
		{"network.snapshot_age_ms", ageLimit(g)},
	} {
		if !slices.ContainsFunc(g.Scenario.Thresholds, func(text string) bool {
			own, err := report.ParseThreshold(text)
			return err == nil && strings.HasPrefix(own.Path, limit[0])
		}) {
			thresholds = append(thresholds, limit[1])
		}
	}
	return thresholds
}

// limitOf names what a trial gave way to, or is empty if that was not load.
func limitOf(rep *report.Report) report.Text {
	if rep.Verdict != report.Fail && rep.Verdict != report.Inconclusive {
		return ""
	}
	// A tick whose own CPU time is over its period is too slow, whatever else the machine was doing.
	cpu, _ := rep.Figure("tick.cpu_ms.p50")
	tooSlow := cpu > rep.World.PeriodMs
	if !tooSlow && (rep.Validity.Starved || outOfCores(rep)) {
		return generator
	}
	if rep.FellBehind() {
		return "pace.behind"
	}
	var failed []string
	for _, t := range rep.Thresholds {
		if t.Outcome == report.Failed {
			failed = append(failed, t.Path)
		}
	}
	// An overloaded server fails other thresholds in its wake, so its own come first.
	for _, prefix := range []string{"tick.overrun", "tick.", ""} {
		if i := slices.IndexFunc(failed, func(path string) bool { return strings.HasPrefix(path, prefix) }); i >= 0 {
			return report.Text(failed[i])
		}
		if prefix == "tick." && rep.Tick != nil && rep.Tick.Spiral {
			return "tick.spiral"
		}
	}
	if rep.Verdict == report.Inconclusive && !rep.Validity.OK {
		return generator
	}
	return ""
}

// saturated is the share of its cores past which a process queues for them.
const saturated = 0.9

// outOfCores reports whether the bots used all the CPU that an embedded server leaves them.
func outOfCores(rep *report.Report) bool {
	bots, measured := rep.Figure("cost.bots_cpu_s")
	if !measured || rep.Machine == nil {
		return false
	}
	cores := float64(rep.Machine.Cores)
	if server, _ := rep.Figure("cost.server_cpu_s"); rep.Machine.Server == "" {
		cores -= max(1, server/rep.Progress.MeasuredS)
	}
	return bots/rep.Progress.MeasuredS > saturated*cores
}

func (t *trial) perPlayer() *report.PlayerCost {
	bots := float64(t.Bots.Requested)
	share := func(path string, among float64) *float64 {
		if value, measured := t.Figure(path); measured {
			return new(value / among)
		}
		return nil
	}
	cost := &report.PlayerCost{
		Cores: share("cost.server_cpu_s", bots*t.Progress.MeasuredS), RSSMB: share("cost.server_rss_mb", bots),
		BytesDownPerSecond: share("network.bytes_down_per_bot_second", 1),
	}
	if t.Tick == nil {
		return cost
	}
	// A probe's stages need not cover its tick, so their sum is not the work.
	name, _ := costliest(t.Tick.Stages)
	if stage := t.Tick.Stages[name]; stage.MeanMs != nil && stage.Share != nil {
		cost.TickMs = new(*stage.MeanMs / *stage.Share / bots)
	}
	return cost
}

// busiestStage names the stage that took the most of the tick, or the system that took most of that.
func (t *trial) busiestStage() report.Text {
	if t.Tick == nil {
		return ""
	}
	stage, stageMs := costliest(t.Tick.Stages)
	if system, systemMs := costliest(t.Tick.Systems); t.Tick.Systems[system].In == stage && systemMs > stageMs/2 {
		return report.Text(system)
	}
	return report.Text(stage)
}

func costliest(stages map[string]report.Stage) (name string, totalMs float64) {
	for _, candidate := range slices.Sorted(maps.Keys(stages)) {
		if total := stages[candidate].TotalMs; total != nil && *total > totalMs {
			name, totalMs = candidate, *total
		}
	}
	return name, totalMs
}

// tryStall stalls the server once at a load, and times its return to punctual ticks.
func (s *Search) tryStall(ctx context.Context, bots int) (*report.Report, *report.Recovery, error) {
	var recovery *report.Recovery
	var ended time.Duration
	options := s.options.Run
	options.EachTick = func(tick *measure.Tick) {
		switch {
		case slices.ContainsFunc(tick.Stages, func(c measure.Cost) bool { return c.Name == "stall" }):
			recovery, ended = &report.Recovery{StallMs: s.options.Stall.Seconds() * 1000}, tick.Start+tick.Work
		case recovery == nil || recovery.Recovered:
		default:
			recovery.PassesMax = max(recovery.PassesMax, tick.Passes)
			if tick.Passes <= 1 && tick.Late < s.game.Timestep.Period() {
				recovery.Recovered, recovery.RecoveryMs = true, new((tick.Start-ended).Seconds()*1000)
			}
		}
	}
	rep, err := s.play(ctx, bots, options, func(scenario *scenarios.Scenario) {
		scenario.Events, scenario.Duration = []scenarios.Event{{Stall: s.options.Stall}}, s.options.Stall+recoveryWindow
	})
	return rep, recovery, err
}

// recoveryWindow is how long after a stall a server has to be punctual again.
const recoveryWindow = 5 * time.Second
