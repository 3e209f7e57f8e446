package report

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseThreshold(t *testing.T) {
	for text, want := range map[string]Threshold{
		"mispredictions.distance.p99 < 0.25":      {Path: "mispredictions.distance.p99", Op: "<", Limit: 0.25},
		"tick.overrun_rate<=0.07%":                {Path: "tick.overrun_rate", Op: "<=", Limit: 0.0007},
		" Tick.Work_ms.P99 < 5MS ":                {Path: "tick.work_ms.p99", Op: "<", Limit: 5},
		"tick.late_ms.max < 500 us":               {Path: "tick.late_ms.max", Op: "<", Limit: 0.5},
		"network.rtt_ms.p50 > 0.1s":               {Path: "network.rtt_ms.p50", Op: ">", Limit: 100},
		"cost.server_cpu_s < 1500ms":              {Path: "cost.server_cpu_s", Op: "<", Limit: 1.5},
		"cost.server_rss_mb < 2GB":                {Path: "cost.server_rss_mb", Op: "<", Limit: 2000},
		"network.loss >= 1e-3":                    {Path: "network.loss", Op: ">=", Limit: 0.001},
		"tick.spiral == false":                    {Path: "tick.spiral", Op: "==", Limit: 0},
		"tick.passes.2 != 0":                      {Path: "tick.passes.2", Op: "!=", Limit: 0},
		"mispredictions.causes.late-input == 0":   {Path: "mispredictions.causes.late-input", Op: "=="},
		"queries.sites.Room.ts:9.truncated == 0":  {Path: "queries.sites.Room.ts:9.truncated", Op: "=="},
		"counters.pile.rebuilds > -1":             {Path: "counters.pile.rebuilds", Op: ">", Limit: -1},
		"cohorts.far away.network.loss < 1%":      {Path: "cohorts.far away.network.loss", Op: "<", Limit: 0.01},
		"cohorts.causes.network.late_inputs == 0": {Path: "cohorts.causes.network.late_inputs", Op: "=="},
	} {
		want.Text = strings.TrimSpace(text)
		if got, err := ParseThreshold(text); err != nil || got != want {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestBadThresholds(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "write a path",
		"tick.overruns = 0":               "write a path",
		"1 < tick.overruns < 2":           "write a path",
		"tick.overun_rate < 1%":           `did you mean "tick.overrun_rate"?`,
		"tick.work.p99 < 5ms":             `did you mean "tick.work_ms"?`,
		"mispredictions.distance.p95 < 1": `did you mean "mispredictions.distance.p90"?`,
		"mispredictions.causes.late < 1":  "did you mean",
		"mispredictions.distance < 1":     "count, p50, p90, p99, max",
		"mispredictions.causes < 1":       "needs a name",
		"tick.passes.many < 1":            "tick.passes.2",
		"tick.count.max < 1":              "has no parts",
		"timeline.first.bots < 1":         "an index from 0",
		"verdict == 0":                    "not a number",
		"started.year > 0":                "not a number",
		"tick.overruns < 1%":              `not measured in "%"`,
		"tick.overrun_rate < 5ms":         "or use %",
		"tick.overruns < NaN":             "not a number",
		"tick.overruns < 0,5":             "not a number",
		"tick.overruns < true":            "not a number",
		"tick.overruns < 1e999":           "too large",
		strings.Repeat("a.", 300) + "< 1": "at most 512 bytes",
	} {
		if _, err := ParseThreshold(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestEvaluate(t *testing.T) {
	with := func(c Corrections) *Report {
		m := &Mispredictions{Corrections: c}
		return &Report{Mispredictions: m, Cohorts: map[string]*Cohort{"far": {Mispredictions: m}}}
	}
	clean, blind := with(Corrections{Judged: 100, Causes: map[string]int64{}}), with(Corrections{Causes: map[string]int64{}})
	sampled := with(Corrections{Judged: 100, Count: 15, Causes: map[string]int64{"timestep": 5, "unexamined": 10}})
	virtual := &Report{Mode: Virtual, Tick: &Tick{Count: 1}, Queries: &Queries{}}
	for _, c := range []struct {
		in   *Report
		text string
		want Outcome
	}{
		{clean, "mispredictions.distance.p99 < 0.25", Held},
		{clean, "cohorts.far.mispredictions.jump.max == 0", Held},
		{clean, "mispredictions.distance.p99 > 0.25", Undecided},
		{clean, "mispredictions.others.distance.p99 < 0.25", Undecided},
		{clean, "mispredictions.causes.timestep == 0", Held},
		{clean, "mispredictions.fields.typo == 0", Undecided},
		{clean, "cohorts.typo.mispredictions.count == 0", Undecided},
		{clean, "queries.truncated == 0", Undecided},
		{blind, "mispredictions.distance.p99 < 0.25", Undecided},
		{blind, "mispredictions.count == 0", Undecided},
		{blind, "mispredictions.causes.timestep == 0", Undecided},
		{blind, "mispredictions.judged > 0", Failed},
		{sampled, "mispredictions.causes.timestep == 0", Failed},
		{sampled, "mispredictions.causes.timestep >= 5", Held},
		{sampled, "mispredictions.causes.timestep <= 15", Held},
		{sampled, "mispredictions.causes.timestep < 15", Undecided},
		{sampled, "mispredictions.causes.timestep > 7", Undecided},
		{sampled, "mispredictions.causes.timestep != 9", Undecided},
		{sampled, "cohorts.far.mispredictions.causes.precision == 0", Undecided},
		{sampled, "mispredictions.causes.unexamined == 0", Failed},
		{virtual, "tick.work_ms.p99 < 5ms", Skipped},
		{virtual, "tick.systems.ai.max_ms < 5ms", Skipped},
		{virtual, "cost.server_rss_mb < 100", Skipped},
		{virtual, "queries.sites.cost.truncated == 0", Undecided},
		{virtual, "tick.passes_max < 1", Held},
	} {
		threshold, err := ParseThreshold(c.text)
		if got := c.in.Evaluate(threshold); err != nil || got.Outcome != c.want {
			t.Errorf("%s: got %s (%s), %v; want %s", c.text, got.Outcome, got.Reason, err, c.want)
		}
	}
}

func TestACauseThatIsPartOfMixedOnesIsNotRuledOut(t *testing.T) {
	rep := &Report{Mispredictions: &Mispredictions{Corrections: Corrections{
		Judged: 9, Count: 3, Causes: map[string]int64{"mixed": 3, "server-only": 0, "timestep": 0}, Mixed: map[string]int64{"server-only": 3},
	}}}
	for text, want := range map[string]Outcome{"server-only == 0": Undecided, "server-only <= 3": Held, "timestep == 0": Held, "mixed == 0": Failed} {
		threshold, err := ParseThreshold("mispredictions.causes." + text)
		if got := rep.Evaluate(threshold); err != nil || got.Outcome != want {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestAShareWithoutItsPercentSignIsDoubted(t *testing.T) {
	rep := &Report{Bots: Bots{Joined: 1}, Mispredictions: &Mispredictions{Corrections: Corrections{Judged: 2, Rate: new(0.5)}, Bias: Bias{Ratio: new(1.0)}}}
	if _, err := ParseThreshold("mispredictions.rate <= 5"); !strings.Contains(fmt.Sprint(err), "could never fail: its limit is 500%") {
		t.Errorf("got %v", err)
	}
	for text, want := range map[string]bool{
		"mispredictions.rate < 1": true, "mispredictions.rate < 100%": false, "mispredictions.rate < 5%": false, "mispredictions.rate >= 1": false,
		"mispredictions.bias.ratio < 5": false, "counters.fire_rate < 50": false, "mispredictions.fields.turn_rate < 50": false,
	} {
		threshold, err := ParseThreshold(text)
		rep.Thresholds = []Threshold{rep.Evaluate(threshold)}
		if got := rendered(t, rep.WriteText); err != nil || strings.Contains(got, "did you mean 1%?") != want {
			t.Errorf("%s: %v\n%s", text, err, got)
		}
	}
}

func TestAValueIsNotRoundedOntoItsLimit(t *testing.T) {
	for value, want := range map[float64]string{1.50312: "1.503 ms", 1.5: "1.5 ms", 1.4999999: "1.4999999 ms", 12.345: "12.3 ms"} {
		if got := (Threshold{Path: "tick.work_ms.max", Limit: 1.5, Value: &value}).ValueText(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzParseThreshold(f *testing.F) {
	for _, seed := range []string{"tick.overrun_rate < 0.1%", "cohorts.a.b.network.rtt_ms.p99 >= 1e2ms", "timeline.0.mispredictions.causes.mixed == 0"} {
		f.Add(seed)
	}
	rep := sample(f, samplePath)
	f.Fuzz(func(t *testing.T, text string) {
		threshold, err := ParseThreshold(text)
		if err != nil {
			return
		}
		if again, err := ParseThreshold(threshold.Path + threshold.Op + "0"); err == nil && again.Path != threshold.Path {
			t.Errorf("%q reads as %q, which reads as %q", text, threshold.Path, again.Path)
		}
		rep.Evaluate(threshold).ValueText()
		new(Report).Evaluate(threshold)
	})
}
