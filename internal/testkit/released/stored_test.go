package released

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/testkit/testenv"
)

// sampleRun keeps a run that mispredicts. It starts from a built-in scenario,
// since a recording holds the absolute path of any other.
var sampleRun = strings.Fields("runner --virtual --bots 3 --duration 1s --out run " +
	"--set ramp=0s --set warmup=500ms --set network.loss=2% --set prediction.timestep=20ms")

// opening is a command on stored files, whose answer at the release is kept.
type opening struct {
	answer string
	code   int
	args   string
	// needs is another program that the command runs.
	needs string
}

var openings = []opening{
	{answer: "settings.json", args: "settings starter/scenario.yaml --json", needs: "node"},
	{answer: "replay.json", args: "replay run --json"},
	{answer: "explain.json", args: "explain run --json --top 2"},
	{answer: "episode.json", code: 1, args: "replay fast.episode --json"},
	{answer: "episode-mended.json", args: "replay fast.episode --json --set prediction.timestep=1/60"},
}

// prose matches the values that are worded anew each time, and so may change.
var prose = regexp.MustCompile(`\.(notes|because|advice)(\[|$)`)

func TestStoredFilesGiveTheReleasesAnswers(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		for _, o := range openings {
			t.Run(o.answer, func(t *testing.T) {
				if o.needs != "" {
					testenv.Need(t, o.needs)
				}
				released := values(t, read(t, dir, "answers", o.answer))
				maps.DeleteFunc(released, func(path, _ string) bool { return prose.MatchString(path) })
				requireKept(t, released, values(t, today.run(t, copyOf(t, dir), o.code, strings.Fields(o.args)...)))
			})
		}
	})
}

func TestAStoredReportOpensWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		requireKept(t, values(t, read(t, dir, "run", "report.json")), values(t, today.run(t, copyOf(t, dir), 1, "report", "run", "--json")))
	})
}

// The schema can go on listing a figure that no run fills in.
func TestARunStillFillsInWhatItDid(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		work := t.TempDir()
		today.run(t, work, 1, sampleRun...)
		current := filledPaths(t, read(t, work, "run", "report.json"))
		for _, path := range filledPaths(t, read(t, dir, "run", "report.json")) {
			// Not every system says what machine it is.
			if !slices.Contains(current, path) && !strings.HasPrefix(path, ".machine.") {
				t.Errorf("the release's report had a value at %s, and today's has none", path)
			}
		}
	})
}

var index = regexp.MustCompile(`\[\d+\]`)

func filledPaths(t *testing.T, document []byte) (paths []string) {
	for path, value := range values(t, document) {
		if value != "null" {
			paths = append(paths, index.ReplaceAllString(path, "[]"))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func requireKept(t *testing.T, released, current map[string]string) {
	t.Helper()
	if len(released) == 0 {
		t.Fatal("the release's file holds no value")
	}
	for _, path := range slices.Sorted(maps.Keys(released)) {
		if now, kept := current[path]; !kept {
			t.Errorf("%s was %s and is gone", path, released[path])
		} else if now != released[path] {
			t.Errorf("%s was %s and is %s", path, released[path], now)
		}
	}
}

// values gives each number, string, boolean and null of a JSON document, by its path.
func values(t *testing.T, document []byte) map[string]string {
	t.Helper()
	found := map[string]string{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, part := range value {
				visit(path+"."+key, part)
			}
		case []any:
			for i, part := range value {
				visit(fmt.Sprintf("%s[%d]", path, i), part)
			}
		default:
			text, err := json.Marshal(value)
			must(t, err)
			found[path] = string(text)
		}
	}
	var root any
	must(t, json.Unmarshal(document, &root))
	visit("", root)
	return found
}

// copyOf keeps a command from changing a release's folder, and shows that the files work anywhere.
func copyOf(t *testing.T, dir string) string {
	work := t.TempDir()
	must(t, os.CopyFS(work, os.DirFS(dir)))
	return work
}
