package analyze

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"simulate.example/simulate/report"
)

type causes = map[string]int64

// noPosition is the largest distance of a trace that has none to measure.
const noPosition = -1

func expect(t *testing.T, rep *report.Report, want causes, largest float64) {
	t.Helper()
	m := rep.Mispredictions
	got := maps.Clone(m.Causes)
	maps.DeleteFunc(got, func(_ string, n int64) bool { return n == 0 })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("causes of %d mispredictions (-want +got):\n%s", m.Count, diff)
	}
	distance := float64(noPosition)
	if m.Distance.Max != nil {
		distance = *m.Distance.Max
	}
	if m.Count > 0 && math.Abs(distance-largest) > 1e-6 {
		t.Errorf("largest distance = %v, want %v", distance, largest)
	}
	if rep.Verdict != report.Pass {
		t.Errorf("verdict = %s %q", rep.Verdict, rep.Reasons)
	}
}

func TestACorrectingClient(t *testing.T) {
	zigzag := func(step int) float64 { return float64(step/40%2*2 - 1) }
	for name, c := range map[string]struct {
		toy
		want    causes
		largest float64
	}{
		"no fault":                  {toy{steer: zigzag}, causes{}, 0},
		"one shove":                 {toy{shoves: map[int]float64{100: 1}}, causes{"unknown": 1}, 1},
		"one shove, sparse server":  {toy{shoves: map[int]float64{101: 1}, every: 2}, causes{"unknown": 1}, 1},
		"a shove of one step":       {toy{shoves: map[int]float64{100: 0.1}}, causes{"unknown": 1}, 0.1},
		"two shoves apart":          {toy{shoves: map[int]float64{100: 1, 200: -2}}, causes{"unknown": 2}, 2},
		"two shoves in flight":      {toy{shoves: map[int]float64{100: 1, 104: 0.5}}, causes{"unknown": 2}, 1},
		"a late reversal":           {toy{steer: reversal(100), applied: reversal(101)}, causes{"late-input": 1}, 0.2},
		"a reversal 3 steps late":   {toy{steer: reversal(100), applied: reversal(103)}, causes{"late-input": 1}, 0.2},
		"late, with no inputs":      {toy{steer: reversal(100), applied: reversal(101), noInputs: true}, causes{"unknown": 1}, 0.2},
		"late and shoved at once":   {toy{steer: reversal(100), applied: reversal(101), shoves: map[int]float64{100: 1}}, causes{"unknown": 1}, 1.2},
		"late, then shoved":         {toy{steer: reversal(100), applied: reversal(101), shoves: map[int]float64{130: 1}}, causes{"late-input": 1, "unknown": 1}, 1},
		"the server overrode input": {toy{applied: func(step int) float64 { return 1 - float64(step/299)/2 }}, causes{"unknown": 1}, 0.05},
		"a wrong speed":             {toy{clientSpeed: 1.03}, causes{"unknown": 1}, 0.012},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := c.traces()
			rep := analyze(t, client, server)
			expect(t, rep, c.want, c.largest)
			if want := int64(toySteps / max(c.every, 1)); rep.Mispredictions.Judged != want {
				t.Errorf("judged %d, want %d", rep.Mispredictions.Judged, want)
			}
		})
	}
}

func TestAClientThatIsNeverCorrectedPassesNoLimitOnItsErrors(t *testing.T) {
	side := func(steps int, key string, drift float64) string {
		return lines(steps, func(step int) string { return fmt.Sprintf(`%q: %v, "fuel": 1`, key, drift*float64(max(step-10, 0))) })
	}
	const limits = "thresholds=[mispredictions.rate < 2%, mispredictions.distance.max < 0.25]"
	if rep := analyze(t, side(100, "x", 0), side(100, "x", 0), limits); rep.Verdict != report.Pass || *rep.Trace != (report.Trace{Exact: true}) {
		t.Errorf("no error: %s %+v", rep.Verdict, rep.Trace)
	}
	if rep := analyze(t, side(100, "x", 0.125), side(100, "x", 0), limits); rep.Verdict != report.Pass {
		t.Errorf("a correction may be on its way: %s %q", rep.Verdict, rep.Reasons)
	}
	rep := analyze(t, side(191, "x", 0.125), side(191, "x", 0), limits)
	if want := (report.Trace{WrongLines: 181, WidestGap: 22.625, LongestWrongS: 3}); rep.Verdict != report.Inconclusive || *rep.Trace != want {
		t.Errorf("never corrected: %s %+v", rep.Verdict, rep.Trace)
	}
	if rep := analyze(t, side(100, "px", 1), side(100, "x", 0), limits); rep.Verdict != report.Inconclusive || !strings.Contains(rep.Reasons[0], "only one side wrote x") {
		t.Errorf("no position: %s %q", rep.Verdict, rep.Reasons)
	}
}

func TestAnErrorThatGrowsIsOneMisprediction(t *testing.T) {
	for _, withVelocity := range []bool{true, false} {
		side := func(speed float64) string {
			return lines(100, func(step int) string {
				x := fmt.Sprintf(`"x": %v`, speed*float64(max(step-50, 0))/60)
				if withVelocity {
					x += fmt.Sprintf(`, "vx": %v`, speed*float64(min(step/50, 1)))
				}
				return x
			})
		}
		largest := map[bool]float64{true: 0, false: 0.1}[withVelocity]
		expect(t, analyze(t, side(0), side(6)), causes{"unknown": 1}, largest)
	}
}

func TestAWrongStateFieldDoesNotHideAShove(t *testing.T) {
	server := lines(100, func(step int) string { return fmt.Sprintf(`"x": %d, "fuel": 2`, step/60) })
	expect(t, analyze(t, still(100, `"x": 0, "fuel": 1`), server), causes{"unknown": 2}, 1)
}

func TestALateInputThatBuildsUpSlowly(t *testing.T) {
	thrust := func(from int) string {
		return lines(60, func(step int) string {
			burning := float64(max(step-from, 0))
			return fmt.Sprintf(`"x": %v, "input": {"thrust": %v}`, 0.0015*burning*burning, min(burning, 1))
		})
	}
	expect(t, analyze(t, thrust(20), thrust(21)), causes{"late-input": 1}, 0.0105)
}

func TestAHarmlessLateInputIsNotBlamedForALaterWrite(t *testing.T) {
	side := func(pressed, fuel int) string {
		return lines(60, func(step int) string {
			return fmt.Sprintf(`"x": 0, "fuel": %d, "input": {"wave": %t}`, fuel*(step/25), step >= pressed)
		})
	}
	expect(t, analyze(t, side(20, 0), side(21, 5)), causes{"unknown": 1}, 0)
}

func TestTickOffset(t *testing.T) {
	// Still, out, still, back, and still again.
	path := func(shift int, speed float64) string {
		return lines(200, func(step int) string {
			step += shift
			return fmt.Sprintf(`"x": %v`, speed*float64(min(max(step-20, 0), 40)-min(max(step-100, 0), 40)))
		})
	}
	expect(t, analyze(t, path(0, 0.1), path(1, 0.1)), causes{"tick-offset": 2}, 0.1)
	expect(t, analyze(t, path(0, 0.1), path(-1, 0.1)), causes{"tick-offset": 2}, 0.1)
	if rep := analyze(t, path(0, 0.1), path(2, 0.1)); rep.Mispredictions.Causes["tick-offset"] != 0 {
		t.Error("a shift of two steps was taken for one")
	}
	straight := func(start float64) string {
		return lines(100, func(step int) string { return fmt.Sprintf(`"x": %v`, start+0.1*float64(step)) })
	}
	expect(t, analyze(t, straight(0), straight(0.1)), causes{"unknown": 1}, 0.1)
}

func TestSingleLines(t *testing.T) {
	for name, c := range map[string]struct {
		client, server, set string
		want                causes
		largest             float64
	}{
		"3-4-5":                {`"x": 3, "y": 4, "z": 1`, `"x": 0, "y": 0, "z": 1`, "", causes{"unknown": 1}, 5},
		"within epsilon":       {`"x": 0.009`, `"x": 0`, "", causes{}, 0},
		"a wider epsilon":      {`"x": 0.4`, `"x": 0`, "prediction.epsilon=0.5", causes{}, 0},
		"state must be exact":  {`"x": 0, "fuel": 1.001`, `"x": 0, "fuel": 1`, "", causes{"unknown": 1}, 0},
		"state with a limit":   {`"fuel": 3`, `"fuel": 1`, "prediction.epsilon.fuel=2", causes{}, 0},
		"a flag":               {`"parked": true`, `"parked": 1`, "", causes{}, 0},
		"velocity by timestep": {`"vx": 0.5`, `"vx": 0`, "", causes{}, 0},
		"a slower tick":        {`"vx": 0.5`, `"vx": 0`, "server.tick_rate=30", causes{"unknown": 1}, noPosition},
		"q and -q":             {`"qy": 0.6, "qw": 0.8`, `"qy": -0.6, "qw": -0.8`, "", causes{}, 0},
		"an angle's sign":      {`"qy": 0.6`, `"qy": -0.6`, "", causes{"unknown": 1}, noPosition},
		"a one-sided field":    {`"x": 1, "y": 5`, `"x": 1, "z": 5`, "", causes{}, 0},
		"f32 far away":         {`"x": 100000.003`, `"x": 100000`, "prediction.epsilon=0.001", causes{"precision": 1}, 0.003},
		"the same gap nearby":  {`"x": 1.003`, `"x": 1`, "prediction.epsilon=0.001", causes{"unknown": 1}, 0.003},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, analyze(t, still(1, c.client), still(1, c.server), strings.Fields(c.set)...), c.want, c.largest)
		})
	}
}

func TestBiasShowsUnderEpsilon(t *testing.T) {
	moving := func(speed float64) string {
		return lines(100, func(step int) string { return fmt.Sprintf(`"x": %v`, speed*float64(step)) })
	}
	m := analyze(t, moving(0.102), moving(0.1), "prediction.epsilon=1").Mispredictions
	if m.Count != 0 || math.Abs(*m.Bias.Ratio-1.02) > 1e-4 {
		t.Errorf("%d mispredictions and a ratio of %v, want 0 and 1.02", m.Count, *m.Bias.Ratio)
	}
}

func TestWhatTracesCannotShowIsNull(t *testing.T) {
	client, server := toy{shoves: map[int]float64{100: 1}}.traces()
	rep := analyze(t, client, server)
	if rep.Tick != nil || rep.Queries != nil || rep.Network != nil || rep.Cost != nil || rep.Mispredictions.Jump != (report.Spread{}) {
		t.Errorf("an unseen figure is reported: %+v", rep)
	}
	if len(rep.Timeline) != 5 || rep.Timeline[1].Mispredictions.Count != 1 || rep.Timeline[1].Network != nil {
		t.Errorf("timeline = %+v", rep.Timeline)
	}
	for threshold, want := range map[string]report.Verdict{
		"mispredictions.count == 1":               report.Pass,
		"mispredictions.distance.max < 0.5":       report.Fail,
		"mispredictions.causes.unknown == 0":      report.Fail,
		"mispredictions.causes.hidden-state == 0": report.Inconclusive,
		"mispredictions.jump.p99 < 1":             report.Inconclusive,
		"tick.overruns == 0":                      report.Inconclusive,
	} {
		if got := analyze(t, client, server, "thresholds=["+threshold+"]").Verdict; got != want {
			t.Errorf("%s: %s, want %s", threshold, got, want)
		}
	}
}

func TestNeverAPassWithoutJudging(t *testing.T) {
	full := still(500, `"x": 0`)
	for name, server := range map[string]string{
		"empty":           "\n\n",
		"other bodies":    strings.ReplaceAll(full, `"a"`, `"b"`),
		"other steps":     strings.ReplaceAll(full, `"step": `, `"step": 9000`),
		"no shared field": still(500, `"y": 0`),
		"cut short":       still(100, `"x": 0`),
	} {
		if rep := analyze(t, full, server); rep.Verdict != report.Inconclusive || len(rep.Reasons) != 1 {
			t.Errorf("%s: %s %q", name, rep.Verdict, rep.Reasons)
		}
	}
	short := still(20, `"x": 0`)
	if rep := analyze(t, short+strings.ReplaceAll(short, `"a"`, `"b"`), short); rep.Verdict != report.Inconclusive || rep.Validity.Judgeable != 40 {
		t.Errorf("a short-lived body that the server never names: %s, %+v", rep.Verdict, rep.Validity)
	}
	if rep := analyze(t, "", full); rep.Verdict != report.Inconclusive {
		t.Errorf("an empty client's trace: %s", rep.Verdict)
	}
	if rep := analyze(t, full, still(490, `"x": 0`)); rep.Verdict != report.Pass {
		t.Errorf("a client that ran ahead: %s %q", rep.Verdict, rep.Reasons)
	}
}

func TestAnInterruptedAnalysisStillReports(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	file := func() File { return File{"a", strings.NewReader(still(5, `"x": 0`))} }
	if rep, err := Analyze(ctx, file(), file(), Options{}); err != nil || rep.Verdict != report.Interrupted {
		t.Fatal(rep, err)
	}
}

func FuzzAnalyze(f *testing.F) {
	f.Add(still(3, `"x": 1, "fuel": true, "input": {"a": [1]}`), still(3, `"X": -1e100, "qw": 1, "fuel": 2`))
	f.Add("\ufeff{\"step\":-5,\"body\":7,\"vx\":1}\r\n\r\n", `{"step":-5,"body":"7","vx":9}`)
	f.Add("Title\rseq;Body;x;input.a;corrected\r1;a;1,5;\"2\";\r2;a;1.234,5;1;\r1;a;2;1;TRUE", "ack,body,x\n1,a,2\n1,a,3\n2,a,4e0")
	f.Add(still(3, `"x": 1`)+still(3, `"x": 2`), still(3, `"x": 2`))
	f.Fuzz(func(t *testing.T, client, server string) {
		rep, err := try(t, client, server, Options{})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "client.jsonl:") && !strings.HasPrefix(err.Error(), "server.jsonl:") {
				t.Fatalf("the error names no line: %v", err)
			}
			return
		}
		if _, err := json.Marshal(rep); err != nil {
			t.Fatal(err)
		}
		m := rep.Mispredictions
		if m == nil {
			if rep.Verdict == report.Pass {
				t.Fatal("a pass with nothing judged")
			}
			return
		}
		var sum int64
		for _, count := range m.Causes {
			sum += count
		}
		if sum != m.Count || m.Count > m.Judged || m.Causes["unexamined"] != 0 {
			t.Fatalf("%d of %d mispredicted, with causes %v", m.Count, m.Judged, m.Causes)
		}
		// A mark or a repeated ack is a correction even so.
		if same, err := try(t, server, server, Options{}); err == nil && same.Trace != nil && same.Trace.WrongLines != 0 {
			t.Fatalf("a trace differs from itself: %v", err)
		}
	})
}
