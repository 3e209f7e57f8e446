package recording_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/explain"
	"simulate.example/simulate/internal/journal"
	"simulate.example/simulate/internal/load"
	"simulate.example/simulate/internal/recording"
	toys "simulate.example/simulate/internal/recording/recordingtest"
	"simulate.example/simulate/internal/replay"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

func sample(tb testing.TB, name string) []byte {
	tb.Helper()
	file, err := os.ReadFile(filepath.Join("testdata", name))
	toys.Must(tb, err)
	return file
}

func countSteps(t *testing.T, r *recording.Recording) (steps int) {
	t.Helper()
	toys.Must(t, r.Steps(func(c *journal.Call) error {
		if c.Kind == journal.Step {
			steps++
		}
		return nil
	}))
	return steps
}

// The samples are of `runner` with two bots whose timestep is 20 ms.
func TestFormatOneStillReplays(t *testing.T) {
	for name, want := range map[string]report.Verdict{"format1.bin": report.Pass, "format1.episode": report.Fail} {
		r := toys.Open(t, sample(t, name))
		scenario, err := r.Origin.Load("testdata", "", nil)
		toys.Must(t, err)
		g, err := load.Game(t.Context(), scenario, nil)
		toys.Must(t, err)
		result, err := replay.Run(t.Context(), g, r)
		toys.Must(t, err)
		if story := explain.Tell(r, r.Episodes[0]); result.Verdict != want || result.Incomplete || story.Ratio < 1.199 || story.Ratio > 1.201 {
			t.Errorf("%s: %+v, %+v", name, result, story)
		}
	}
}

func TestEveryCutAndEveryFlipIsNoticed(t *testing.T) {
	file := toys.Record(t, toys.Toy{Floor: 1}.Game(t), run.Options{})
	whole := toys.Open(t, file)
	if steps := countSteps(t, whole); whole.Flaw() != "" || steps < 179 || steps > 181 {
		t.Fatalf("%d steps. %s", steps, whole.Flaw())
	}
	reached, rescued := 0, false
	for at := 0; at < len(file); at += 5 {
		if r, err := recording.Read(bytes.NewReader(file[:at])); err == nil {
			steps := countSteps(t, r)
			if steps < reached || !strings.Contains(r.Flaw(), "cut off") {
				t.Fatalf("cut at %d: %d steps after %d. %s", at, steps, reached, r.Flaw())
			}
			reached = steps
		}
		flipped := slices.Clone(file)
		flipped[at] ^= 0x10
		if r, err := recording.Read(bytes.NewReader(flipped)); err == nil {
			if !r.Damaged {
				t.Fatalf("a flip at %d went unnoticed", at)
			}
			rescued = rescued || countSteps(t, r) == 0 && len(r.Episodes) == len(whole.Episodes)
		}
	}
	if reached != countSteps(t, whole) || !rescued {
		t.Errorf("cuts reached %d steps; episodes were read past damaged steps: %v", reached, rescued)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "not a recording",
		`{"format": 1}`:            "not a recording",
		"simulate recording 2\n":   "format 2",
		"simulate recording 1\r\n": "line endings",
		"simulate recording 1\nH":  "header",
	} {
		if _, err := recording.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestStepsThatWereCutCannotBeSaved(t *testing.T) {
	r := toys.Open(t, sample(t, "format1.bin"))
	var file bytes.Buffer
	w := recording.NewWriter(&file, r.Header)
	w.Cut("a reason")
	w.Add([]byte("too late"))
	_, err := w.Finish(r.Episodes, recording.Ending{})
	toys.Must(t, err)
	cut := toys.Open(t, file.Bytes())
	if err := cut.WriteEpisode(io.Discard, cut.Episodes[0], ".", "."); err == nil || !strings.Contains(cut.Flaw(), "a reason") {
		t.Errorf("%v. %s", err, cut.Flaw())
	}
}

func TestAFailedDraftSparesTheEarlierRecording(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, recording.FileName)
	toys.Must(t, os.WriteFile(path, []byte("earlier"), 0o600))
	draft, err := recording.Create(path, recording.Header{})
	toys.Must(t, err)
	draft.Discard() // as a failed write does
	_, err = draft.Finish(nil, recording.Ending{})
	if !errors.Is(err, os.ErrClosed) || draft.Keep() == nil {
		t.Errorf("got %v", err)
	}
	entries, _ := os.ReadDir(dir)
	if kept, _ := os.ReadFile(path); string(kept) != "earlier" || len(entries) != 1 {
		t.Errorf("%q, among %v", kept, entries)
	}
}

func TestARemoteServersParamsOutliveTheScenario(t *testing.T) {
	origin := recording.Origin{Builtin: "arena", Remote: &recording.Remote{Params: map[string]any{"npcs": 3}, QueryCap: 7}}
	s, err := origin.Load(".", "", nil)
	toys.Must(t, err)
	want, err := scenarios.Load("arena", "params={npcs: 3}")
	if toys.Must(t, err); s.Server.QueryCap != 7 || len(s.Params) != 1 || s.Params["npcs"] != want.Params["npcs"] {
		t.Errorf("%v, cap %d", s.Params, s.Server.QueryCap)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f, "format1.bin"))
	f.Add(sample(f, "format1.episode"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if r, err := recording.Read(bytes.NewReader(file)); err == nil {
			countSteps(t, r)
		}
	})
}

// FuzzEpisode gets past the checksums, to all that reads an episode's JSON and steps.
func FuzzEpisode(f *testing.F) {
	file := sample(f, "format1.episode")
	scenario, err := toys.Open(f, file).Origin.Load(".", "", nil)
	toys.Must(f, err)
	g, err := load.Game(f.Context(), scenario, nil)
	toys.Must(f, err)
	blocks := recording.Unpack(file)
	f.Add(blocks[1], blocks[2])
	f.Fuzz(func(t *testing.T, steps, episode []byte) {
		r := toys.Open(t, recording.Pack("HSEZ", blocks[0], steps, episode, blocks[3]))
		for _, e := range r.Episodes {
			toys.Must(t, explain.Tell(r, e).WriteText(io.Discard))
			_ = r.WriteEpisode(io.Discard, e, ".", ".")
		}
		for _, r.Excerpt = range []bool{true, false} {
			_, _ = replay.Run(t.Context(), g, r)
		}
	})
}
