package capacity

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// search runs its trials in virtual time, where a stated cost is the whole tick.
func search(ctx context.Context, t *testing.T, options Options, overrides ...string) *report.Report {
	t.Helper()
	rep, err := prepared(ctx, t, options, overrides...).Run(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

func prepared(ctx context.Context, t *testing.T, options Options, overrides ...string) *Search {
	t.Helper()
	scenario, err := scenarios.Parse("s.yaml", []byte("world: runner\nramp: 0s\nwarmup: 300ms\nduration: 1s\nserver: {visible_bodies: 1}\n"), overrides...)
	if err != nil {
		t.Fatal(err)
	}
	g, err := load.Game(ctx, scenario, nil)
	if err != nil {
		t.Fatal(err)
	}
	options.Run = run.Options{Virtual: true, Checked: &report.Check{}}
	s, err := New(g, options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAKnownBodyCostGivesTheArithmetic(t *testing.T) {
	rep := search(t.Context(), t, Options{Min: 1, Max: 1000, Stall: 100 * time.Millisecond}, "server.body_cost=400us")
	c := rep.Capacity
	if rep.Verdict != report.Pass || c.Bots != 41 || *c.FailsAt != 42 || c.LimitedBy != "tick.overrun_rate" || c.Stage != "step" || c.AtLeast {
		t.Fatalf("%s: %+v", rep.Verdict, c)
	}
	if math.Abs(*c.PerPlayer.TickMs-0.4) > 1e-6 || c.PerPlayer.Cores != nil || c.PerPlayer.BytesDownPerSecond == nil {
		t.Errorf("%+v", c.PerPlayer)
	}
	// With 1.6% of each tick to spare, 100 ms takes over five seconds to win back.
	if c.Stall.Recovered || c.Stall.RecoveryMs != nil || c.Stall.PassesMax < 6 {
		t.Errorf("%+v", c.Stall)
	}
}

func TestRoomsAndTheTopOfTheRange(t *testing.T) {
	c := search(t.Context(), t, Options{Min: 1, Max: 1000}, "server.room_size=4", "server.pass_cost=3ms").Capacity
	if c.Bots != 20 || *c.Rooms != 5 || *c.FailsAt != 24 {
		t.Errorf("%+v", c)
	}
	c = search(t.Context(), t, Options{Min: 1, Max: 10, Stall: 100 * time.Millisecond}).Capacity
	if c.Bots != 10 || c.LimitedBy != "max" || !c.AtLeast || c.FailsAt != nil || !c.Stall.Recovered || *c.Stall.RecoveryMs > 17 {
		t.Errorf("%+v %+v", c, c.Stall)
	}
}

func TestTheScenariosOwnThresholdsCount(t *testing.T) {
	c := search(t.Context(), t, Options{Min: 1, Max: 100}, "server.body_cost=1ms", "thresholds=[tick.work_ms.max < 5.5ms]").Capacity
	if c.Bots != 5 || c.LimitedBy != "tick.work_ms.max" {
		t.Errorf("%+v", c)
	}
	if rep := search(t.Context(), t, Options{Min: 20, Max: 100}, "server.body_cost=1ms"); rep.Verdict != report.Fail || rep.Capacity.Held() != "fewer than 20" || !strings.Contains(rep.Reasons[0], "20 bots") {
		t.Errorf("%s %v", rep.Verdict, rep.Reasons)
	}
}

func TestAnInterruptedSearchKeepsItsFloor(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	rep := search(ctx, t, Options{Min: 1, Max: 1000, Done: func(trial report.Trial) {
		if trial.Verdict == report.Fail {
			interrupt()
		}
	}}, "server.body_cost=400us")
	if c := rep.Capacity; rep.Verdict != report.Interrupted || c.Bots != firstTrial || !c.AtLeast || c.FailsAt != nil || c.LimitedBy != "" {
		t.Errorf("%s %+v", rep.Verdict, c)
	}
}

func TestAPlayersCostIsOfTheWholeTick(t *testing.T) {
	aQuarter := report.Stage{TotalMs: new(120.0), MeanMs: new(2.0), Share: new(0.25)}
	probed := trial{Report: &report.Report{Bots: report.Bots{Requested: 4}, Tick: &report.Tick{Stages: map[string]report.Stage{"physics": aQuarter}}}}
	if got := *probed.perPlayer().TickMs; got != 2 {
		t.Errorf("8 ms among 4 players is %v ms each", got)
	}
}

func TestTheGeneratorsLimitIsNeverTheServers(t *testing.T) {
	overloaded := func(change func(*report.Report)) *report.Report {
		rep := &report.Report{
			Verdict: report.Fail, World: report.World{PeriodMs: 16.7}, Progress: report.Progress{MeasuredS: 10}, Machine: &report.Machine{Cores: 2},
			Thresholds: []report.Threshold{{Path: "mispredictions.rate", Outcome: report.Failed}, {Path: "tick.late_ms.p99", Outcome: report.Failed}},
			Cost:       &report.Cost{BotsCPUS: new(5.0), ServerCPUS: new(9.0)}, Tick: &report.Tick{Count: 1, CPUMs: &report.Spread{Count: 1, P50: new(9.0)}},
		}
		change(rep)
		return rep
	}
	starve := func(r *report.Report) { r.Verdict, r.Validity.Starved = report.Inconclusive, true }
	for _, c := range []struct {
		want   report.Text
		change func(*report.Report)
	}{
		{"tick.late_ms.p99", func(*report.Report) {}},
		{generator, starve},
		{generator, func(r *report.Report) { r.Cost.BotsCPUS = new(9.5) }},
		{"tick.late_ms.p99", func(r *report.Report) { r.Cost.BotsCPUS, r.Machine.Server = new(9.5), "elsewhere" }},
		{"tick.late_ms.p99", func(r *report.Report) { starve(r); r.Tick.CPUMs.P50 = new(20.0) }},
		{"", func(r *report.Report) { r.Verdict = report.WorldFault }},
	} {
		if got := limitOf(overloaded(c.change)); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestPreemptionIsTheMachinesDoing(t *testing.T) {
	for name, c := range map[string]struct {
		// The first spoiled trials have 16 overruns in 60 ticks, of which preempted are known pre-emptions.
		spoiled, preempted int64
		verdict            report.Verdict
		held               string
		limit              report.Text
	}{
		"twice":           {2, 16, report.Pass, "at least 8", "max"},
		"always":          {99, 16, report.Inconclusive, "not found", machine},
		"its own as well": {99, 15, report.Fail, "fewer than 8", "tick.overrun_rate"},
	} {
		s := prepared(t.Context(), t, Options{Min: 8, Max: 8}, "server.body_cost=1us")
		play := s.playTrial
		s.playTrial = func(ctx context.Context, bots int) (*report.Report, error) {
			rep, err := play(ctx, bots)
			if c.spoiled--; err == nil && c.spoiled >= 0 {
				rep.Tick.Overruns, rep.Tick.OverrunRate = new(int64(16)), new(16.0/60)
				rep.Tick.LateMs.P99, rep.Tick.LateMs.Max = new(20.0), new(20.0)
				rep.Tick.Preempted = &report.Pauses{Ticks: 16, Overruns: c.preempted, MaxMs: 36}
				verdict.Judge(rep, verdict.Outcome{})
			}
			return rep, err
		}
		rep, err := s.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if found := rep.Capacity; rep.Verdict != c.verdict || found.Held() != c.held || found.LimitedBy != c.limit {
			t.Errorf("%s: %s %q %+v", name, rep.Verdict, rep.Reasons, found)
		}
	}
}

func TestOneStrayTrialDoesNotMoveTheBracket(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		truth, stray, b := 1+random.IntN(3000), random.IntN(14), newBracket(1, 5000, firstTrial)
		for trial, count := 0, b.next(); count != 0; trial, count = trial+1, b.next() {
			if b.record(count, count <= truth != (trial == stray)); trial > 40 {
				t.Fatal("the search does not end")
			}
		}
		if low, high := b.ends(); low > truth || high <= truth || float64(high-low) > max(1, precision*float64(low)) {
			t.Fatalf("%d lies outside %d to %d", truth, low, high)
		}
	}
}

// The probe of a server that a trial starts is found only once the trial is under way, so every trial begins with the limits on ticks.
func TestLimitsOnTicksAreDroppedOnlyWhereThereWasNoProbe(t *testing.T) {
	s := prepared(t.Context(), t, Options{Min: 1, Max: 1}, "thresholds=[tick.passes_max < 9]")
	for _, lacks := range [][]string{{"ticks", "truth"}, {"truth"}} {
		rep, err := s.playTrial(t.Context(), 1)
		if err != nil {
			t.Fatal(err)
		}
		rep.ServerLacks = lacks
		dropTickLimitsIfUnprobed(s.game, rep)
		if want := map[string]int{"ticks": 2, "truth": 4}[lacks[0]]; len(rep.Thresholds) != want || rep.Thresholds[0].Path != "tick.passes_max" {
			t.Errorf("lacking %v: %+v", lacks, rep.Thresholds)
		}
	}
}
