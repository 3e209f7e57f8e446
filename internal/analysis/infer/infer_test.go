package infer_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/analysis/infer"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/testkit/queued"
)

// warmup is the steps that a run plays before it measures.
const warmup = 60

// play returns what is inferred from the mispredictions of one player.
func play(t *testing.T, m queued.Match) []infer.Finding { return sample(t, m, math.MaxInt) }

// sample is play for at most so many of them, evenly spread.
func sample(t *testing.T, m queued.Match, most int) (findings []infer.Finding) {
	t.Helper()
	g, host := m.Start(t)
	var cases []*evidence.Case
	m.Predict(t, g, host, func(c *evidence.Case) { cases = append(cases, c) })
	for i, c := range cases {
		if c.Step <= warmup && m.Steer == nil || i%(len(cases)/most+1) > 0 {
			continue
		}
		finding, err := infer.Examine(g, host, c)
		if err != nil {
			t.Fatal(err)
		}
		findings = append(findings, finding)
	}
	return findings
}

func tally(findings []infer.Finding) map[cause.Kind]int {
	counts := map[cause.Kind]int{}
	for _, f := range findings {
		counts[f.Cause]++
	}
	return counts
}

// TestPlantedFaults plants each fault in the servers of 24 generated games.
func TestPlantedFaults(t *testing.T) {
	for _, planted := range []struct {
		name  string
		fault queued.Fault
		want  cause.Kind
	}{
		{"a shove", queued.Fault{Shove: 1.5}, cause.ServerSide},
		{"a small shove", queued.Fault{Shove: 0.031}, cause.ServerSide},
		{"a dropped input", queued.Fault{Drop: 0.02}, cause.DroppedInput},
		{"a doubled input", queued.Fault{Double: 0.02}, cause.RepeatedInput},
		{"a step with no input", queued.Fault{Wait: 0.02}, cause.RepeatedInput},
		{"a 16 ms step", queued.Fault{Timestep: 0.016}, cause.Timestep},
		{"an ack one behind", queued.Fault{AckBehind: true}, cause.TickOffset},
		{"rounded snapshots", queued.Fault{RoundSent: true}, cause.Precision},
		{"rounded state", queued.Fault{RoundState: true}, cause.Precision},
		{"a shove in rounded snapshots", queued.Fault{Shove: 1.5, RoundSent: true}, cause.ServerSide},
		{"a dropped input in rounded snapshots", queued.Fault{Drop: 0.02, RoundSent: true}, cause.DroppedInput},
	} {
		t.Run(planted.name, func(t *testing.T) {
			var findings []infer.Finding
			for seed := range uint64(24) {
				m := queued.Generate(seed)
				// Rounded snapshots alone stay within the default epsilon.
				if m.Fault = planted.fault; m.Fault == (queued.Fault{RoundSent: true}) {
					m.Epsilon = 0.004
				}
				findings = append(findings, sample(t, m, 40)...)
			}
			// What rounded snapshots cause by themselves is not the planted fault's.
			if planted.fault.RoundSent && planted.want != cause.Precision {
				findings = slices.DeleteFunc(findings, func(f infer.Finding) bool { return f.Cause == cause.Precision })
			}
			counts, all := tally(findings), len(findings)
			right, open := counts[planted.want], counts[cause.Unknown]+counts[cause.Unexamined]
			t.Logf("%d mispredictions: %d right, %d wrong, %d open", all, right, all-right-open, open)
			if all < 50 || right*100 < all*95 || (all-right-open)*100 >= all {
				t.Errorf("%v\n%+v", counts, infer.Culprits(findings, queued.Timestep))
			}
		})
	}
}

func TestAHealthyServerGivesNothing(t *testing.T) {
	for seed := range uint64(24) {
		if findings := play(t, queued.Generate(seed)); len(findings) > 0 {
			t.Errorf("seed %d: %+v", seed, findings[0])
		}
	}
}

func TestMessages(t *testing.T) {
	for _, c := range []struct {
		fault queued.Fault
		want  string
	}{
		{queued.Fault{Shove: 1.5}, "server-side x: x moved 1.5 more than the shared step gives, about every 2 s"},
		{queued.Fault{Kick: -3}, "server-side vx: vx changed 3 less than the shared step gives, about every 2 s"},
		{queued.Fault{Wind: 0.02}, "server-side x: x moved 0.06 more than the shared step gives"},
		{queued.Fault{Timestep: 0.016}, "timestep : the server moves as if it stepped by 16 ms, not 16.7 ms"},
		{queued.Fault{Timestep: 1.0 / 30}, "timestep : the server moves as if it stepped by 33.3 ms, not 16.7 ms"},
		{queued.Fault{AckBehind: true}, "tick-offset : the server has applied one input more than its snapshot says"},
		{queued.Fault{Drop: 0.02}, "dropped-input : the server counted an input as applied, and took no step for it"},
	} {
		m := queued.Match{Seed: 1, Steps: 1200, Speed: 5.3, Grip: 6, Every: 3, Lag: 6, Fault: c.fault}
		first := infer.Culprits(play(t, m), queued.Timestep)[0]
		if got := fmt.Sprintf("%s %s: %s", first.Cause, first.Field, first.Message); got != c.want {
			t.Errorf("%+v:\n got %s\nwant %s", c.fault, got, c.want)
		}
	}
}

func TestOtherFaults(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*queued.Match)
		want   cause.Kind
		least  int
	}{
		"a step by the clock":           {func(m *queued.Match) { m.Fault.Jitter = 0.1 }, cause.Timestep, 85},
		"a velocity that is not sent":   {func(m *queued.Match) { m.Unsent, m.Fault.Kick = true, 6 }, cause.HiddenState, 70},
		"a counter that is not sent":    {func(m *queued.Match) { m.Counts, m.Fault.Shove = true, 0.05 }, cause.HiddenState, 80},
		"a fan that moves":              {func(m *queued.Match) { m.Fan = true }, cause.OtherBody, 95},
		"a step that used a late input": {func(m *queued.Match) { m.Numbered, m.Fault.Hold = true, 0.2 }, cause.DroppedInput, 75},
	} {
		m := queued.Match{Seed: 2, Steps: 1800, Speed: 5.3, Grip: 6, Every: 3, Lag: 6}
		c.change(&m)
		findings := play(t, m)
		if counts := tally(findings); len(findings) < 10 || counts[c.want]*100 < len(findings)*c.least {
			t.Errorf("%s: %v\n%+v", name, counts, infer.Culprits(findings, queued.Timestep))
		}
	}
}

// Behind a lost message on a reliable transport, many inputs come late together.
func TestInputsThatWereHeldUpAreNotTheServersOwnRule(t *testing.T) {
	for _, numbered := range []bool{true, false} {
		var findings []infer.Finding
		for seed := range uint64(12) {
			m := queued.Generate(seed)
			m.Numbered, m.Newest, m.Uneven, m.Fault.HeldUp = numbered, !numbered, false, 6+2*int(seed)
			findings = append(findings, sample(t, m, 20)...)
		}
		counts := tally(findings)
		t.Logf("numbered %v: %v", numbered, counts)
		if right := counts[cause.DroppedInput] + counts[cause.Mixed]; len(findings) < 50 || right*10 < len(findings)*8 || counts[cause.ServerSide] > 0 {
			t.Errorf("numbered %v: %+v", numbered, infer.Culprits(findings, queued.Timestep))
		}
	}
}

func TestRoundedSnapshotsAreNotCalledRoundedState(t *testing.T) {
	all, wrong := 0, 0
	for seed := range uint64(8) {
		m := queued.Generate(seed)
		m.Every, m.Uneven, m.Epsilon, m.Fault.RoundSent = 1, false, 0.004, true
		for _, f := range sample(t, m, 40) {
			if all++; strings.Contains(f.Message, "rounds its own") {
				wrong++
			}
		}
	}
	t.Logf("%d of %d", wrong, all)
	if all < 100 || wrong*100 >= all {
		t.Errorf("%d of %d blame the server's own state", wrong, all)
	}
}

// With no inertia, to drop a step to the right is to repeat the next one to the left.
func TestWhenTwoFitNeitherIsNamed(t *testing.T) {
	m := queued.Match{Steps: 60, Speed: 5.3, Every: 2, Lag: 2, Fault: queued.Fault{DropAt: 31}, Steer: func(seq int) [2]float64 {
		return [2]float64{math.Copysign(1, 31.5-float64(seq)), float64(seq / 10 % 3 % 2)}
	}}
	findings := play(t, m)
	if len(findings) != 1 || findings[0].Cause != cause.Unknown || findings[0].Message != "dropped-input and repeated-input fit equally well" {
		t.Errorf("%+v", findings)
	}
}

func TestAStunIsNotCalledDroppedInputs(t *testing.T) {
	m := queued.Match{Steps: 120, Speed: 5.3, Every: 3, Lag: 2, Fault: queued.Fault{StunFrom: 61}, Steer: func(int) [2]float64 { return [2]float64{1, 0} }}
	if findings := play(t, m); len(findings) == 0 || tally(findings)[cause.Unknown] != len(findings) {
		t.Errorf("%+v", findings)
	}
}

func TestAPeriodIsGivenOnlyIfThereIsOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var sampled, scattered []infer.Finding
	for i := range int64(200) {
		f := infer.Finding{Cause: cause.ServerSide, Message: "x moved", Amount: 1, Step: i*120 + random.Int64N(4)}
		if random.IntN(3) == 0 {
			sampled = append(sampled, f)
		}
		f.Step = random.Int64N(100_000)
		scattered = append(scattered, f)
	}
	if got := infer.Culprits(sampled, queued.Timestep)[0].Message; !strings.HasSuffix(got, "about every 2 s") {
		t.Error(got)
	}
	if got := infer.Culprits(scattered, queued.Timestep)[0].Message; strings.Contains(got, "every") {
		t.Error(got)
	}
}

func TestAStringIsOffByNoAmount(t *testing.T) {
	m := queued.Match{Seed: 1, Steps: 600, Speed: 5.3, Grip: 6, Every: 3, Lag: 6, Fault: queued.Fault{Shove: 1.5}}
	g, host := m.Start(t)
	g.Layout.SetLegend(&layout.Legend{Hashed: map[string][]string{g.Layout.Collections[0].Name: {"x"}}})
	var findings []infer.Finding
	m.Predict(t, g, host, func(c *evidence.Case) {
		if finding, err := infer.Examine(g, host, c); err == nil {
			findings = append(findings, finding)
		}
	})
	if got := infer.Culprits(findings, queued.Timestep)[0].Message; !strings.HasPrefix(got, "x took another value than the shared step gives") || strings.Contains(got, "more") {
		t.Error(got)
	}
}

// A snapshot that covers many steps, early in a run, shows too little to prove how the server rounds.
func TestRoundingThatAddsUpIsNotTheServersOwnRule(t *testing.T) {
	var findings []infer.Finding
	for seed := range uint64(40) {
		m := queued.Generate(seed)
		m.Steps, m.Every, m.Fault.RoundState = 120, 4+int(seed%12), true
		m.Steer = func(seq int) [2]float64 { return [2]float64{float64(seq/25%3 - 1), float64(seq/40%3 - 1)} }
		findings = append(findings, play(t, m)...)
	}
	counts := tally(findings)
	t.Log(counts)
	if counts[cause.ServerSide] > 0 || counts[cause.Precision] < 50 {
		t.Errorf("%v\n%+v", counts, infer.Culprits(findings, queued.Timestep))
	}
}
