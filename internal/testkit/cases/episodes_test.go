package cases_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"simulate.example/simulate/internal/command/replay"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/testkit/cases"
	"simulate.example/simulate/internal/testkit/recordingtest"
	"simulate.example/simulate/report"
)

// saveEpisodes runs a game, and returns its two worst mispredictions as explain --save writes them.
func saveEpisodes(t *testing.T, g *game.Game) (files [][]byte) {
	t.Helper()
	r := recordingtest.Open(t, recordingtest.Record(t, g, run.Options{}))
	for _, e := range r.Episodes[:min(len(r.Episodes), 2)] {
		var file bytes.Buffer
		must(t, r.WriteEpisode(&file, e, ".", "."))
		files = append(files, file.Bytes())
	}
	if len(files) == 0 {
		t.Fatal("the run kept no episode")
	}
	return files
}

func wantReplays(t *testing.T, g *game.Game, files [][]byte, want report.Verdict) {
	t.Helper()
	for _, file := range files {
		result, err := replay.Run(t.Context(), g, recordingtest.Open(t, file))
		if must(t, err); result.Verdict != want || !result.Episode.Reproduces {
			t.Errorf("should %s: %+v, %+v, %v", want, result.Episode, result.Difference, result.Notes)
		}
	}
}

func TestASavedEpisodeFailsOnTheGameAndPassesOnItsTwin(t *testing.T) {
	for _, name := range []string{"empty-gun", "cooldown-in-update", "frame-time", "flag-overflow", "wide-box", "yaw-range", "unseen-wall"} {
		t.Run(name, func(t *testing.T) {
			faulty := open(t, cases.Write(t, name, false))
			files := saveEpisodes(t, faulty)
			wantReplays(t, faulty, files, report.Fail)
			wantReplays(t, open(t, cases.Write(t, name, true)), files, report.Pass)
		})
	}
}

func TestAnEpisodeHidesABodyForAsLongAsTheViewDoes(t *testing.T) {
	// The other seven players are all nearer than the wall.
	path := cases.Write(t, "unseen-wall", false)
	files := saveEpisodes(t, open(t, path))
	wantReplays(t, open(t, path, "server.visible_bodies=7"), files, report.Fail)
	wantReplays(t, open(t, path, "server.visible_bodies=8"), files, report.Pass)
}

// rewritten is a game with another world.ts.
func rewritten(t *testing.T, name, source string, overrides ...string) *game.Game {
	t.Helper()
	path := cases.Write(t, name, false)
	must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "world.ts"), []byte(source), 0o644))
	return open(t, path, overrides...)
}

func TestAnEpisodeFollowsItsVariableThroughEdits(t *testing.T) {
	const source = `import { line } from '../line.ts';
export function world() {
  let heat = 0;
  return line({}, [], (body, dt) => {
    if (body.input.fire) heat++;
    body.x += (heat > 150 ? 2 : 4) * dt;
  });
}`
	edited := func(old, edit string) *game.Game {
		return rewritten(t, "empty-gun", strings.Replace(source, old, edit, 1), "bots=1")
	}
	files := saveEpisodes(t, edited("", ""))
	wantReplays(t, edited("export", "export function other() {\n return 1;\n}\nexport"), files, report.Fail)
	wantReplays(t, edited("if (body.input.fire) heat++;", ""), files, report.Pass)
}

func TestWhatIsFirstReadInMidRunGetsItsLine(t *testing.T) {
	for read, kind := range map[string]string{
		"(side === 'server' && Math.random() < 0.05 ? 10 : 0)": "random",
		"(side === 'server' ? Date.now() % 10 : 0)":            "clock",
		"Math.random() * 10":                                   "random",
		"(Math.random() < 0.05 ? 10 : 0)":                      "random",
		"(side === 'server' ? Math.random() * 10 : 0)":         "random",
		"performance.now() % 10":                               "clock",
		"Date.now() % 10":                                      "clock",
	} {
		t.Run(read, func(t *testing.T) {
			rep := play(t, rewritten(t, "far-teleporter", `import { line } from '../line.ts';
export const world = ({ side }) => line({}, [], (body, dt) => {
  body.x += 6 * dt;
  if (body.x > 12) body.x -= `+read+`;
});`))
			if f := rep.Check.Findings; rep.Verdict != report.WorldFault || f[0].Kind != kind || f[0].Location == nil || !strings.HasSuffix(*f[0].Location, "world.ts:4") {
				t.Errorf("%s: %+v; %+v", rep.Verdict, f, rep.Mispredictions.Culprits)
			}
		})
	}
}
