package recording_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/command/explain"
	"simulate.example/simulate/internal/command/replay"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/result/recording"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
)

// The command wrote each sample, and none is ever written again. If one of these tests
// fails, so will a user's recording: mend the code, be it a built-in world or a host.
const (
	runnerRun, runnerEpisode = "format1.bin", "format1.episode"
	arenaRun                 = "format1-arena.bin"
	rinkRun, rinkEpisode     = "format1-rink/recording.bin", "format1-rink/floor.episode"
)

func replaySample(t *testing.T, name string, overrides ...string) (*replay.Result, error) {
	t.Helper()
	r := toys.Open(t, sample(t, name))
	scenario, err := r.Origin.Load(filepath.Join("testdata", filepath.Dir(name)), "", overrides)
	toys.Must(t, err)
	g, err := load.Game(t.Context(), scenario, nil)
	toys.Must(t, err)
	return replay.Run(t.Context(), g, r)
}

func TestFormatOneStillReplays(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct {
		overrides []string
		steps     int64
		// Either every step matches, giving a hash, or a field differs.
		hash, field string
	}{
		runnerRun:     {steps: 89, hash: "6ca8323ebc21b546"},
		runnerEpisode: {steps: 2, field: "y"},
		arenaRun:      {steps: 119, hash: "a8f18aa01768cb34"},
		rinkRun:       {overrides: []string{"params.edge=1000"}, steps: 264, hash: "60537ca218e17369"},
		rinkEpisode:   {steps: 8, field: "z"},
	} {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(name, "rink") {
				testenv.Need(t, "node")
			}
			got, err := replaySample(t, name, want.overrides...)
			toys.Must(t, err)
			var field string
			if got.Difference != nil {
				field = got.Difference.Field
			}
			if got.Steps != want.steps || got.Hash != want.hash || field != want.field || got.Incomplete || (got.Verdict == report.Pass) != (field == "") {
				t.Errorf("%+v, %+v", got, got.Difference)
			}
		})
	}
}

func TestFormatOneStillCrashes(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	_, err := replaySample(t, rinkRun)
	if fault, ok := errors.AsType[*fault.Fault](err); !ok || !strings.Contains(fault.Message, "off the rink") {
		t.Errorf("got %v", err)
	}
}

func TestFormatOneStillExplains(t *testing.T) {
	for name, want := range map[string]struct {
		episodes int
		phrases  []string
	}{
		runnerRun:     {4, []string{"a ratio of 1.2."}},
		runnerEpisode: {1, []string{"a ratio of 1.2."}},
		arenaRun:      {6, []string{"The nearest was ", "Room code, which no client runs, wrote "}},
		rinkRun:       {16, []string{"ran with steer = ", "wrote x at step 34."}},
		rinkEpisode:   {1, []string{"(0.00, 0.00, 1.00)"}},
	} {
		r := toys.Open(t, sample(t, name))
		var told string
		for _, e := range r.Episodes {
			told += strings.Join(explain.Tell(r, e).Because, " ")
		}
		if len(r.Episodes) != want.episodes || slices.ContainsFunc(want.phrases, func(phrase string) bool { return !strings.Contains(told, phrase) }) {
			t.Errorf("%s has %d episodes: %s", name, len(r.Episodes), told)
		}
	}
}

// A key that was renamed would be read as zero, with no error.
func TestEveryStoredKeyIsStillRead(t *testing.T) {
	for _, name := range []string{arenaRun, rinkRun, rinkEpisode} {
		kinds, contents := recording.Unpack(sample(t, name))
		for i, content := range contents {
			into := map[byte]any{'H': &recording.Header{}, 'E': &recording.Episode{}, 'Z': &recording.Ending{}}[kinds[i]]
			if into == nil {
				continue
			}
			strict := json.NewDecoder(bytes.NewReader(content))
			strict.DisallowUnknownFields()
			if err := strict.Decode(into); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestTheSamplesMakeEveryCall(t *testing.T) {
	made := map[journal.Kind]bool{}
	for _, name := range []string{rinkRun, rinkEpisode} {
		toys.Must(t, toys.Open(t, sample(t, name)).Steps(func(c *journal.Call) error {
			made[c.Kind] = true
			return nil
		}))
	}
	for kind := journal.Open; kind <= journal.Failed; kind++ {
		if !made[kind] {
			t.Errorf("no call of kind %d", kind)
		}
	}
}
