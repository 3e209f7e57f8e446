package hunt_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"simulate.example/simulate/internal/command/hunt"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
)

// frozen must open in every later release.
const frozen = "testdata/format1.inputs"

func TestTheFrozenFileStillFails(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	file := must(hunt.Open(frozen))
	g := must(load.Game(t.Context(), must(file.Origin.Load("testdata", "", nil)), nil))
	if result := must(hunt.Replay(t.Context(), g, file.Trail)); result.Verdict != report.Fail || *result.Findings[0].Step != 15 {
		t.Errorf("got %+v", result)
	}
	file.Inputs[0].Intent = "jump"
	if _, err := hunt.Replay(t.Context(), g, file.Trail); err == nil || !strings.Contains(err.Error(), `"jump", which is not an intent`) {
		t.Errorf("got %v", err)
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := must(hunt.Open(frozen))
	text := "\ufeff\r\n" + strings.ReplaceAll(string(must(os.ReadFile(frozen))), "\n", "\r\n")
	if got := must(hunt.Parse("f", []byte(text))); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := must(hunt.Open(must(hunt.Save(t.TempDir(), variant{}.game(t), &want.Trail)))); !reflect.DeepEqual(got.Trail, want.Trail) {
		t.Errorf("got %+v", got)
	}
}

func TestMistakesInAFileAreNamed(t *testing.T) {
	text := string(must(os.ReadFile(frozen)))
	for _, test := range [][3]string{
		{`"format": 1`, `"format": 2`, "upgrade it"},
		{`"steps": 16`, `"steps": "8"`, "f:6: "},
		{`"from": 0,`, `"from": 0`, "f:8: "},
		{`"steps": 16`, `"steps": 99999999`, "give 1 to 36000"},
		{`"from": 0`, `"from": 16`, "give 0 to 15"},
		{`[2]`, `[2, 8]`, "numbers 0 to 7"},
		{`"step": 7`, `"step": 17`, "input 7 "},
	} {
		if _, err := hunt.Parse("f", []byte(strings.Replace(text, test[0], test[1], 1))); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%s: got %v", test[1], err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(must(os.ReadFile(frozen)))
	g := variant{}.game(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		if file, err := hunt.Parse("f", text); err == nil && file.Steps < 100 {
			if result, err := hunt.Replay(t.Context(), g, file.Trail); err == nil && result.Verdict != report.Pass {
				t.Errorf("a pure world failed: %+v", result)
			}
		}
	})
}
