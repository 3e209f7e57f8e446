package sample

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"simulate.example/simulate/internal/command/explain"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/internal/testkit/queued"
)

// inferredEpisodes plays a match against a server that gives no truth, and reads its recording back.
func inferredEpisodes(t *testing.T, m queued.Match) *recording.Recording {
	t.Helper()
	g, host := m.Start(t)
	recorder := collect.New(g, collect.Options{Bots: 1})
	recorder.Joined(0)
	recorder.Begin(0)
	x := &Examiner{Sampler: New(g, recorder, false, nil), Game: g, Host: host}
	var cases []*evidence.Case
	m.Predict(t, g, host, func(c *evidence.Case) { cases = append(cases, c) })
	for _, c := range cases {
		if err := x.infer(&Case{Case: c, own: true}); err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	if _, err := recording.NewWriter(&file, recording.Describe(g, "", true)).Finish(recording.EpisodesOf(g, x.Sampler.Worst()), recording.Ending{}); err != nil {
		t.Fatal(err)
	}
	kept, err := recording.Read(bytes.NewReader(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	return kept
}

func TestAnInferredEpisodeHasTheSnapshotsAndNothingBetween(t *testing.T) {
	healthy := queued.Match{Steps: 600, Speed: 5, Every: 4, Lag: 6}
	if kept := inferredEpisodes(t, healthy); len(kept.Episodes) > 0 {
		t.Errorf("a healthy server gave %d episodes", len(kept.Episodes))
	}
	shoved, hidden := healthy, healthy
	shoved.Fault.Shove, hidden.Counts = 1.5, true
	hidden.Fault.Shove = 1.5
	for want, m := range map[string]queued.Match{"x moved 1.5 more than the shared step gives": shoved, "hidden-state": hidden} {
		sent := map[int64]float64{}
		for _, s := range m.Serve() {
			sent[int64(s.Ack)] = s.X
		}
		kept := inferredEpisodes(t, m)
		var text strings.Builder
		for _, e := range kept.Episodes {
			story := explain.Tell(kept, e)
			for _, step := range story.Steps {
				if x, came := sent[step.Step]; came != (step.True != nil) || step.True["x"] != x || len(step.True) > 4 {
					t.Errorf("step %d is told as %v; the server sent %v, %v", step.Step, step.True, x, came)
				}
			}
			if err := story.WriteText(&text); err != nil || len(story.Steps) <= m.Every {
				t.Errorf("%d steps: %v", len(story.Steps), err)
			}
			if err := kept.WriteEpisode(io.Discard, e, "", ""); err == nil || !strings.Contains(err.Error(), "not saved") {
				t.Errorf("saving gave %v", err)
			}
		}
		if t.Log(&text); !strings.Contains(text.String(), want) || strings.Contains(text.String(), "(server ") {
			t.Fatalf("want %q", want)
		}
		for _, f := range explain.ForPage(kept)[0].Scene.Fields {
			if last := len(f.True) - 1; f.True[last-1] != "" || (f.True[last] == "") != f.Input {
				t.Errorf("the page has %s as %q", f.Name, f.True)
			}
		}
	}
}
