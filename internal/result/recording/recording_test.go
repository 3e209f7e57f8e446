package recording_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/command/explain"
	"simulate.example/simulate/internal/command/replay"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/internal/run"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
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
	r := toys.Open(t, sample(t, runnerRun))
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

func TestWhatARemoteServerDecidedOutlivesTheScenario(t *testing.T) {
	g := toys.Toy{}.Game(t)
	// As when a run meets its server.
	g.Scenario.Params = map[string]any{"name": "<é>: 1", "sizes": []any{1e21, nil}}
	g.Scenario.Server.QueryCap = 7
	origin := recording.Describe(g, ".", true).Origin
	s, err := origin.Load(".", "", nil)
	if toys.Must(t, err); s.Server.QueryCap != 7 || !reflect.DeepEqual(s.Params, g.Scenario.Params) {
		t.Errorf("%v, %+v", s.Params, s.Server)
	}
}

func TestABuiltInIsReplayedAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	toys.Must(t, os.WriteFile("arena", []byte("a file of the same name"), 0o600))
	origin := recording.Origin{Builtin: "arena", Source: []byte("{world: arena, params: {size: 7}}")}
	s, err := origin.Load(".", "", []string{"bots=3"})
	if toys.Must(t, err); s.Params["size"] != 7.0 || s.Bots != 3 {
		t.Errorf("%v, %d bots", s.Params, s.Bots)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f, runnerRun))
	f.Add(sample(f, runnerEpisode))
	f.Fuzz(func(t *testing.T, file []byte) {
		if r, err := recording.Read(bytes.NewReader(file)); err == nil {
			countSteps(t, r)
		}
	})
}

// FuzzEpisode gets past the checksums, to all that reads an episode's header, steps and JSON.
func FuzzEpisode(f *testing.F) {
	file := sample(f, runnerEpisode)
	scenario, err := toys.Open(f, file).Origin.Load(".", "", nil)
	toys.Must(f, err)
	g, err := load.Game(f.Context(), scenario, nil)
	toys.Must(f, err)
	_, blocks := recording.Unpack(file)
	f.Add(blocks[0], blocks[1], blocks[2])
	f.Fuzz(func(t *testing.T, header, steps, episode []byte) {
		r, err := recording.Read(bytes.NewReader(recording.Pack("HSEZ", header, steps, episode, blocks[3])))
		if err != nil {
			return
		}
		for _, e := range r.Episodes {
			toys.Must(t, explain.Tell(r, e).WriteText(io.Discard))
			_ = r.WriteEpisode(io.Discard, e, ".", ".")
		}
		for _, r.Excerpt = range []bool{true, false} {
			_, _ = replay.Run(t.Context(), g, r)
		}
	})
}
