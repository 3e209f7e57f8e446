package report

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
)

const samplePath = "testdata/format1.json"

func sample(t testing.TB, path string) *Report {
	t.Helper()
	rep, err := Read(bytes.NewReader(readFile(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	return rep
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func rendered(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestText(t *testing.T) {
	if got, want := rendered(t, sample(t, samplePath).WriteText), string(readFile(t, "testdata/format1.txt")); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestDroppedTimeIsInTheHeadline(t *testing.T) {
	for droppedMs, want := range map[float64]string{0: "2 s virtual\n", 500: "2 s virtual, WITH 25% of game time dropped\n"} {
		rep := sample(t, samplePath)
		rep.Tick.DroppedMs = droppedMs
		if got := rendered(t, rep.WriteText); !strings.Contains(got, want) {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestOtherBodiesHaveTheirOwnLines(t *testing.T) {
	rep := sample(t, samplePath)
	others := &rep.Mispredictions.Others
	others.Judged, others.Count, others.Rate, others.Distance = 200, 5, new(0.025), rep.Mispredictions.Distance
	others.Causes = map[string]int64{"server-write": 1, "other-body": 4, "timestep": 0}
	const want = "Other bodies  5 of 200 judged (2.5%); distance p50 0.0339  p99 16.2  max 16.2\n              causes   other-body 4, server-write 1\n"
	if got := rendered(t, rep.WriteText); !strings.Contains(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "<img src=x>\x1b[2J\n# [a](b)|\u202e"
	rep := sample(t, samplePath)
	rep.Scenario, rep.World.Name, rep.Notes, rep.Reasons = name, name, []string{name}, []string{name}
	rep.Queries.Sites[name], rep.Counters[name], rep.Cohorts[name] = Site{Truncated: 1}, 1, &Cohort{}
	rep.Tick.Failures[name], rep.Mispredictions.Causes[name] = Failure{Message: name, Location: name}, 1
	rep.Check = &Check{Findings: []Finding{{Kind: name, Message: name, Location: new(name), Fix: name, Stack: "\x1b", Stops: true}}}
	rep.Thresholds = []Threshold{{Text: name, Reason: name}}
	text, markdown, junit := rendered(t, rep.WriteText), rendered(t, rep.WriteMarkdown), rendered(t, rep.WriteJUnit)
	for _, output := range []string{text, markdown, junit} {
		if strings.ContainsAny(output, "\x1b\u202e") || strings.Contains(output, "\n# [") {
			t.Errorf("a control got through:\n%q", output)
		}
	}
	prose, _, _ := strings.Cut(markdown, "Next:")
	if strings.Contains(prose+junit, "<img") || strings.Contains(prose, "[a](b)") || strings.Contains(prose, ")|") {
		t.Errorf("markup got through:\n%s", prose)
	}
}

func TestJUnit(t *testing.T) {
	rep := &Report{Verdict: Fail, Thresholds: []Threshold{{Outcome: Held}, {Outcome: Failed}, {Outcome: Undecided}, {Outcome: Skipped}}}
	counts := func() [4]int {
		var read junitSuites
		if err := xml.Unmarshal([]byte(rendered(t, rep.WriteJUnit)), &read); err != nil {
			t.Fatal(err)
		}
		return [4]int{len(read.Suite.Cases), read.Failures, read.Errors, read.Suite.Skipped}
	}
	if got := counts(); got != [4]int{5, 2, 1, 1} {
		t.Errorf("cases, failures, errors, skipped = %v", got)
	}
	rep.Verdict, rep.Validity.Starved = Inconclusive, true
	if got := counts(); got != [4]int{5, 0, 3, 1} {
		t.Errorf("when starved: %v", got)
	}
}

func TestAJUnitFailureSaysWhatFailedAndWhatToDo(t *testing.T) {
	var read junitSuites
	if err := xml.Unmarshal([]byte(rendered(t, sample(t, samplePath).WriteJUnit)), &read); err != nil {
		t.Fatal(err)
	}
	wanted := map[string]string{"verdict": "FAIL  arena", "queries.truncated == 0": "npc-sight  49 truncated", "mispredictions.distance.p99 < 1.5": "it was 16.2"}
	for _, test := range read.Suite.Cases {
		if want, listed := wanted[test.Name]; listed && strings.Contains(test.Failure.Body, want) && strings.Contains(test.Failure.Body, "Next: simulate") {
			delete(wanted, test.Name)
		}
	}
	if len(wanted) > 0 {
		t.Errorf("the bodies lack %q", wanted)
	}
}

func TestAPassSaysWhatItWasNotHeldTo(t *testing.T) {
	for want, thresholds := range map[string][]Threshold{
		"; nothing was gated: no thresholds are set":            nil,
		"; nothing was gated: every threshold needs a live run": {{Outcome: Skipped}},
		"; 1 of 2 thresholds skipped in virtual time":           {{Outcome: Held}, {Outcome: Skipped}},
		"": {{Outcome: Held}},
	} {
		rep := &Report{Verdict: Pass, Mode: Virtual, Scenario: "a.yaml", Thresholds: thresholds}
		if text := rendered(t, rep.WriteText); !strings.HasPrefix(text, "PASS  a.yaml"+want+"\n") {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestNextCommand(t *testing.T) {
	rep := sample(t, samplePath)
	rep.Scenario, rep.Overrides = "-it's; here.yaml", []string{"bots=8", "network={rtt: 1s}"}
	if got, want := rep.nextCommand(), `simulate './-it'\''s; here.yaml' --bots 8 --set 'network={rtt: 1s}' --virtual --out run`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if rep.Dir = "runs/1"; strings.Contains(rep.nextCommand(), "explain") {
		t.Errorf("with no recording, as after a merge, got %s", rep.nextCommand())
	}
	if rep.Recorded = true; rep.nextCommand() != "simulate explain runs/1" {
		t.Errorf("got %s", rep.nextCommand())
	}
	rep.ServerLacks, rep.Mispredictions.Culprits = []string{"journal"}, []Culprit{{Cause: "server-side", Count: 1}}
	if rep.nextCommand() != "simulate explain runs/1" {
		t.Errorf("with causes from a team's own server, got %s", rep.nextCommand())
	}
}

func TestAStarvedRunThroughAnAdapterEndsWithFewerBots(t *testing.T) {
	rep := &Report{
		Verdict: Inconclusive, Scenario: "a.yaml", Overrides: []string{"bots=3"}, Settings: map[string]string{"bots": "3"},
		Machine: &Machine{Adapter: "./adapter.ts"}, ServerLacks: []string{"shards"}, Validity: Validity{Starved: true, HoldsBots: 2},
	}
	if got := rep.nextCommand(); got != "simulate a.yaml --bots 2" {
		t.Errorf("got %s", got)
	}
}

func TestBotsThatCouldNotJoinOurOwnServerAreNotToldToStartIt(t *testing.T) {
	rep := &Report{Verdict: Unreachable, Mode: Live, Scenario: "a.yaml", Bots: Bots{Requested: 2, Failed: 2}}
	if text := rendered(t, rep.WriteText); !strings.HasSuffix(text, "Next: simulate a.yaml --virtual\n") {
		t.Error(text)
	}
}

func TestACallbackThatThrewIsInTheFirstLinesOfAPass(t *testing.T) {
	rep := &Report{Verdict: Pass, Scenario: "a.yaml", Tick: &Tick{Failures: map[string]Failure{"tick": {Count: 3, Message: "oops", Location: "room.ts:7"}}}}
	const want = "PASS  a.yaml, WITH 3 failures in room code\n\nCallbacks     tick failed 3 times at room.ts:7: oops\n"
	if text := rendered(t, rep.WriteText); !strings.HasPrefix(text, want) {
		t.Error(text)
	}
}

func TestCapacityNeverClaimsTheGeneratorsLimit(t *testing.T) {
	for want, capacity := range map[string]*Capacity{
		"at least 400 bots: the generator gave out":          {Bots: 400, AtLeast: true, LimitedBy: "generator"},
		"fewer than 8 bots: 8 fail on tick.overrun_rate":     {FailsAt: new(8), LimitedBy: "tick.overrun_rate"},
		"not found: the next trial failed only while":        {AtLeast: true, LimitedBy: "machine"},
		"400 bots in 4 rooms; 410 fail on tick.overrun_rate": {Bots: 400, FailsAt: new(410), Rooms: new(4), LimitedBy: "tick.overrun_rate"},
	} {
		if text := rendered(t, (&Report{Capacity: capacity}).WriteText); !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestEveryFieldIsDocumented(t *testing.T) {
	manual, seen := string(readFile(t, "../docs/reference/report.md"))+string(readFile(t, "../docs/guides/capacity.md")), map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(from reflect.Type) {
		switch from = pointee(from); {
		case from.Kind() == reflect.Map || from.Kind() == reflect.Slice:
			visit(from.Elem())
		case from.Kind() == reflect.Struct && !seen[from]:
			seen[from] = true
			for _, field := range fieldsOf(from) {
				if !strings.Contains(manual, "`"+field.name) && !strings.Contains(manual, "."+field.name+"`") {
					t.Errorf("docs/reference/report.md does not name %s of %s", field.name, from.Name())
				}
				visit(field.to)
			}
		}
	}
	visit(reflect.TypeFor[Report]())
}

func TestAProbeOverTCPNeedsNoFingerprint(t *testing.T) {
	for probe, needs := range map[string]bool{"tcp://127.0.0.1:9": false, "127.0.0.1:9": true} {
		rep := &Report{Machine: &Machine{Server: "ws://127.0.0.1:8", Adapter: "a.ts", Probe: probe}}
		if flags := rep.remoteFlags(); strings.Contains(flags, "--fingerprint") != needs {
			t.Error(flags)
		}
	}
}
