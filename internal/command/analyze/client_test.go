package analyze

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/testkit/queued"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

// habit is how a client corrects itself, and what it logs of that.
type habit struct {
	// replays logs each replayed step again, rebases the snapshot's too, and marks the step that was wrong.
	replays, rebases, marks bool
	// always rebases on every snapshot, right or wrong.
	always bool
	// timestep, if set, is the client's own.
	timestep float64
}

// play runs a textbook client against a match's server. It returns both traces, and how often the client was corrected.
func (h habit) play(m queued.Match, body string) (client, server []string, corrected int64) {
	inputs, history := m.Inputs(), make([]queued.State, m.Steps+1)
	write := func(key string, seq int, s queued.State, more string) string {
		if m.Grip > 0 {
			more += fmt.Sprintf(`, "vx": %v, "vz": %v`, s.VX, s.VZ)
		}
		return fmt.Sprintf(`{"%s": %d, "body": %q, "x": %v, "z": %v%s}`+"\n", key, seq, body, s.X, s.Z, more)
	}
	log := func(seq int, more string) {
		client = append(client, write("seq", seq, history[seq], fmt.Sprintf(`, "input": {"right": %v, "down": %v}%s`, inputs[seq][0], inputs[seq][1], more)))
	}
	step := func(seq int) {
		history[seq] = m.Move(history[seq-1], inputs[seq], max(h.timestep, queued.Timestep), 0)
	}
	present := 0
	for _, s := range m.Serve() {
		server = append(server, write("ack", s.Ack, s.State, ""))
		for s.Ack > 0 && present < min(s.Ack+m.Lag, m.Steps) {
			present++
			step(present)
			log(present, "")
		}
		held := history[s.Ack]
		wrong := max(math.Abs(held.X-s.X), math.Abs(held.Z-s.Z)) > 0.01 || m.Grip > 0 && max(math.Abs(held.VX-s.VX), math.Abs(held.VZ-s.VZ)) > 0.6
		// A correction with no step left to replay ends the trace unseen.
		if s.Ack == m.Steps {
			return client, server[:len(server)-1], corrected
		}
		if wrong && s.Ack > 0 {
			if corrected++; h.marks {
				log(s.Ack, `, "corrected": true`)
			}
		}
		if !wrong && !h.always {
			continue
		}
		if history[s.Ack] = s.State; h.rebases && s.Ack > 0 {
			log(s.Ack, "")
		}
		for seq := s.Ack + 1; seq <= present; seq++ {
			if step(seq); h.replays {
				log(seq, "")
			}
		}
	}
	return client, server, corrected
}

func analyzeMatch(t *testing.T, m queued.Match, client, server []string, withWorld bool) *report.Report {
	t.Helper()
	var options Options
	if withWorld {
		options = worldOf(t, m)
	}
	rep, err := try(t, strings.Join(client, ""), strings.Join(server, ""), options)
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

var overlapping = map[string]queued.Fault{
	"none": {}, "drops": {Drop: 0.1}, "doubles": {Double: 0.1}, "a 16 ms step": {Timestep: 0.016}, "an ack behind": {AckBehind: true}, "wind": {Wind: 0.003},
}

func TestLoggedCorrectionsAreCountedExactly(t *testing.T) {
	for name, fault := range overlapping {
		for seed := range uint64(2) {
			m := queued.Generate(seed)
			m.Fault, m.Steps = fault, 200
			for _, h := range []habit{{replays: true}, {replays: true, rebases: true}, {replays: true, always: true}, {marks: true}, {marks: true, replays: true}} {
				client, server, want := h.play(m, "p")
				rep := analyzeMatch(t, m, client, server, false)
				if got := rep.Mispredictions.Count; got != want || !rep.Trace.Exact || rep.Verdict != report.Pass {
					t.Errorf("%s, seed %d, %+v: counted %d of %d; %s, %+v", name, seed, h, got, want, rep.Verdict, rep.Trace)
				}
			}
		}
	}
}

func TestFirstPredictionsGiveAFloorAndTheWorldTheRest(t *testing.T) {
	for name, fault := range overlapping {
		for seed := range uint64(2) {
			m := queued.Generate(seed)
			m.Fault, m.Steps, m.Single = fault, 200, false
			client, server, want := habit{}.play(m, "p")
			if rep := analyzeMatch(t, m, client, server, false); rep.Trace.Exact != (want == 0) {
				t.Errorf("%s, seed %d: counted %d of %d, and %+v", name, seed, rep.Mispredictions.Count, want, rep.Trace)
			}
			if rep := analyzeMatch(t, m, client, server, true); rep.Mispredictions.Count != want {
				t.Errorf("%s, seed %d: with the world, counted %d of %d", name, seed, rep.Mispredictions.Count, want)
			}
		}
	}
}

func TestTheWorldProvesCauses(t *testing.T) {
	for _, c := range []struct {
		queued.Fault
		habit
		want    cause.Kind
		message string
	}{
		{queued.Fault{Shove: 1.5}, habit{}, cause.ServerSide, "x moved 1.5 more than the shared step gives, about every 2 s"},
		{queued.Fault{Drop: 0.02}, habit{replays: true}, cause.DroppedInput, "took no step"},
		{queued.Fault{Double: 0.02}, habit{marks: true}, cause.RepeatedInput, "more than one step"},
		{queued.Fault{Timestep: 0.016}, habit{}, cause.Timestep, "the server moves as if it stepped by 16 ms"},
		{queued.Fault{Timestep: 0.016}, habit{replays: true, always: true}, cause.Timestep, "the server moves as if it stepped by 16 ms"},
		{queued.Fault{}, habit{replays: true, timestep: 0.017}, cause.Timestep, "the client moves as if it stepped by 17 ms"},
		{queued.Fault{AckBehind: true}, habit{replays: true, rebases: true}, cause.TickOffset, "one input more"},
		{queued.Fault{RoundState: true}, habit{}, cause.Precision, "multiples of 0.01"},
	} {
		m := queued.Match{Seed: 3, Steps: 1200, Speed: 5.3, Grip: 6, Every: 3, Lag: 9, Fault: c.Fault}
		client, server, corrected := c.play(m, "p")
		got := analyzeMatch(t, m, client, server, true).Mispredictions
		if got.Count != corrected || got.Causes[string(c.want)]*100 < corrected*95 || !strings.Contains(got.Culprits[0].Message, c.message) {
			t.Errorf("%s: %d of %d, %+v", c.want, got.Count, corrected, got.Culprits)
		}
	}
}

func TestAMarkDoesNotVouchForAClientThatStaysWrong(t *testing.T) {
	client := lines(300, func(step int) string { return fmt.Sprintf(`"x": 1, "corrected": %t`, step == 1) })
	if rep := analyze(t, client, still(300, `"x": 0`), "thresholds=[mispredictions.rate < 1%]"); rep.Trace.Exact || rep.Verdict != report.Inconclusive {
		t.Errorf("%s, %+v", rep.Verdict, rep.Trace)
	}
}

func TestPlayersWhoJoinAtDifferentTimes(t *testing.T) {
	m := queued.Match{Seed: 1, Steps: 900, Speed: 5, Every: 2, Lag: 8, Fault: queued.Fault{Drop: 0.05}}
	earlyClient, earlyServer, early := habit{replays: true}.play(m, "early")
	m.Seed, m.Steps = 2, 300
	lateClient, lateServer, late := habit{replays: true}.play(m, "late")
	// The late player's first line comes when the other is past seq 400.
	join := func(a, b []string) []string {
		all, rest := slices.Clone(a[:len(a)/2]), a[len(a)/2:]
		for i := range max(len(rest), len(b)) {
			all = slices.Concat(all, rest[min(i, len(rest)):min(i+1, len(rest))], b[min(i, len(b)):min(i+1, len(b))])
		}
		return all
	}
	together := analyzeMatch(t, m, join(earlyClient, lateClient), join(earlyServer, lateServer), false)
	apart := analyzeMatch(t, m, slices.Concat(lateClient, earlyClient), join(earlyServer, lateServer), false)
	if together.Mispredictions.Count != early+late || together.Verdict != report.Pass || apart.Digest != together.Digest {
		t.Errorf("counted %d of %d: %s %q", together.Mispredictions.Count, early+late, together.Verdict, together.Reasons)
	}
}

func TestAnAckThatIsToldTwice(t *testing.T) {
	line := func(key string, seq int, x float64) string {
		return fmt.Sprintf(`{"%s": %d, "body": "p", "x": %v}`+"\n", key, seq, x)
	}
	// The server is shoved while it waits for input 2.
	server := line("ack", 1, 1) + line("ack", 1, 6) + line("ack", 2, 7) + line("ack", 3, 8)
	client := line("seq", 1, 1) + line("seq", 2, 2) + line("seq", 2, 7) + line("seq", 3, 8)
	expect(t, analyze(t, client, server), causes{"unknown": 1}, 5)

	if _, err := try(t, client, server+line("ack", 1, 0), Options{}); err == nil || !strings.Contains(err.Error(), "server.jsonl:5: body \"p\" is back at ack 1") {
		t.Errorf("a player who joined again: %v", err)
	}
	if _, err := try(t, line("step", 1, 1), server, Options{}); err == nil || !strings.Contains(err.Error(), "--ignore step") {
		t.Errorf("two ways of numbering: %v", err)
	}
}

func TestWhatTheWorldNeedsIsNamed(t *testing.T) {
	m := queued.Match{Speed: 1, Grip: 1}
	const whole = `"x": 0, "z": 0, "vx": 0, "vz": 0`
	for want, traces := range map[string][2]string{
		`server.jsonl:1: "vz" is missing`:      {whole + `, "right": 1`, `"x": 0, "z": 0, "vx": 0`},
		`client.jsonl:1: the input is missing`: {whole + `, "input": {"left": 1}`, whole},
		`must be an object of right, down`:     {whole + `, "input": 3`, whole},
	} {
		if _, err := try(t, still(2, traces[0]), still(2, traces[1]), worldOf(t, m)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func worldOf(t *testing.T, m queued.Match) Options {
	t.Helper()
	path := filepath.Join(t.TempDir(), "queued.yaml")
	if err := os.WriteFile(path, []byte("world: queued"), 0o600); err != nil {
		t.Fatal(err)
	}
	return Options{World: path, Worlds: []world.Definition{*m.World()}}
}

func FuzzAnalyzeWithAWorld(f *testing.F) {
	m := queued.Match{Seed: 1, Steps: 6, Speed: 5, Every: 2, Lag: 2, Fault: queued.Fault{DropAt: 3}}
	client, server, _ := habit{replays: true, marks: true}.play(m, "p")
	f.Add(strings.Join(client, ""), strings.Join(server, ""))
	f.Add("seq,body,x,z,right\n1,a,0,0,1\n2,a,1,0,-1\n4,a,1,0,0", "ack,body,x,z\n0,a,0,0\n1,a,3,0\n1,a,4,0\n2,a,0,1\n4,a,0,1")
	f.Fuzz(func(t *testing.T, client, server string) {
		rep, err := try(t, client, server, worldOf(t, m))
		if err != nil && !strings.HasPrefix(err.Error(), "client.jsonl:") && !strings.HasPrefix(err.Error(), "server.jsonl:") {
			t.Fatalf("the error names no line: %v", err)
		}
		if err == nil && rep.Mispredictions != nil && rep.Mispredictions.Count > rep.Mispredictions.Judged {
			t.Fatalf("%+v", rep.Mispredictions)
		}
	})
}
