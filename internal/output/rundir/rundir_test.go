package rundir

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/google/go-cmp/cmp"

	"simulate.example/simulate/internal/command/compare"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/report"
)

const samplePath = "../../../report/testdata/format1.json"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func saved(t *testing.T, dir string) *report.Report {
	t.Helper()
	rep := must(Open(samplePath))
	if err := Prepare(dir); err != nil {
		t.Fatal(err)
	}
	if err := Save(dir, rep); err != nil {
		t.Fatal(err)
	}
	return rep
}

func contents(dir string) map[string]string {
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(dir)) {
		files[entry.Name()] = string(must(os.ReadFile(filepath.Join(dir, entry.Name()))))
	}
	return files
}

func TestSaveAndOpen(t *testing.T) {
	nights := t.TempDir()
	dir := filepath.Join(nights, "first")
	rep := saved(t, dir)
	saved(t, dir)
	saved(t, filepath.Join(nights, "second"))
	files := contents(dir)
	if len(files) != 5 || files["report.html"] == "" || files["report.md"] == "" || files["junit.xml"] == "" {
		t.Errorf("the folder has %d files", len(files))
	}
	if diff := cmp.Diff(rep, must(Open(dir))); diff != "" {
		t.Error(diff)
	}
	if runs := must(OpenAll(nights, samplePath)); len(runs) != 3 || runs[0].Dir != dir || runs[2].Dir != "" {
		t.Errorf("opened %d runs", len(runs))
	}
	expectLogOf(t, rep, files["histograms.hlog"])
}

func TestTheLogsMaximaAreInTheReportsUnits(t *testing.T) {
	dir := t.TempDir()
	rep, lines := saved(t, dir), 0
	for line := range strings.Lines(contents(dir)["histograms.hlog"]) {
		if rest, tagged := strings.CutPrefix(line, "Tag="); tagged {
			fields := strings.Split(rest, ",")
			if want, _ := rep.Figure(fields[0] + ".max"); math.Abs(must(strconv.ParseFloat(fields[3], 64))-want) > 1e-6 {
				t.Errorf("%s has the maximum %s, want %v", fields[0], fields[3], want)
			}
			lines++
		}
	}
	if lines < 2 {
		t.Errorf("the log has %d intervals", lines)
	}
}

func TestALogOfTheFirstFormatStillOpens(t *testing.T) {
	frozen := string(must(os.ReadFile("testdata/format1.hlog")))
	expectLogOf(t, must(Open(samplePath)), frozen)

	dir := t.TempDir()
	saved(t, dir)
	version, _, _ := strings.Cut(contents(dir)["histograms.hlog"], "\n")
	if !strings.Contains(version, "version") || !strings.HasPrefix(frozen, version) {
		t.Errorf("today's log opens with %q, and no sample does", version)
	}
}

func expectLogOf(t *testing.T, rep *report.Report, text string) {
	t.Helper()
	log, tags := hdrhistogram.NewHistogramLogReader(strings.NewReader(text)), []string{}
	for h := must(log.NextIntervalHistogram()); h != nil; h = must(log.NextIntervalHistogram()) {
		tags = append(tags, h.Tag())
		if count, _ := rep.Figure(h.Tag() + ".count"); float64(h.TotalCount()) != count {
			t.Errorf("the log has %d samples of %s, and the report %v", h.TotalCount(), h.Tag(), count)
		}
	}
	if !slices.Contains(tags, "mispredictions.distance") || !slices.Contains(tags, "tick.work_ms") {
		t.Errorf("the log has %v", tags)
	}
}

func TestAFullDiskSparesEarlierResults(t *testing.T) {
	dir := t.TempDir()
	rep, before := saved(t, dir), contents(dir)
	rep.Verdict = report.Interrupted
	files := filesOf(rep)
	files[len(files)-1].Write = func(io.Writer) error { return syscall.ENOSPC }
	if err := Write(dir, files...); err == nil || !strings.Contains(err.Error(), reportName) {
		t.Errorf("got %v", err)
	}
	if !cmp.Equal(before, contents(dir)) {
		t.Error("the folder changed")
	}
}

func TestPrepareFindsAnUnwritableFolder(t *testing.T) {
	dir := t.TempDir()
	saved(t, dir)
	blocked := t.TempDir()
	if err := os.Mkdir(filepath.Join(blocked, "junit.xml"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{filepath.Join(dir, reportName), filepath.Join(dir, reportName, "below"), blocked} {
		if err := Prepare(path); err == nil || !strings.Contains(err.Error(), "cannot write to "+path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestOpenExplainsWhatIsWrong(t *testing.T) {
	good := string(must(os.ReadFile(samplePath)))
	for _, c := range [][2]string{
		{"\ufeff" + strings.ReplaceAll(good, "\n", "\r\n"), ""},
		{good[:len(good)/2], "damaged at line"},
		{good + good, "damaged at line"},
		{"", "damaged at line 1"},
		{strings.Repeat("[", 20000), "damaged"},
		{`{"format": 2, "verdict": {}}`, "has format 2, and this version reads format 1; upgrade"},
		{`{"name": "a package"}`, "not a report"},
		{"{\"format\": 1,\n\"tick\": {\"count\": \"many\"}}", `line 2: "tick.count" cannot be a JSON string`},
		{`{"format": 1}`, "is not a verdict"},
		{`{"format": 1, "verdict": "pass", "shard": {"index": 2, "count": 2}}`, "no shard 2 of 2"},
		{`{"format": 1, "verdict": "pass", "cohorts": {"a": null}}`, "is null"},
		{changed(good, "mispredictions.count", 306), "mispredictions.rate is 0.0611354, but 306 of 458 is 0.668122"},
		{changed(good, "mispredictions.causes.unknown", 306), "the sum of mispredictions.causes is"},
		{changed(good, "mispredictions.distance.max", 0.001), "the percentiles of mispredictions.distance are out of order"},
		{changed(good, "queries.truncated", 110), `the value of the threshold "queries.truncated == 0" is 111, but its figure is 110`},
		{changed(good, "network.loss", 0.9), "network.loss is 0.9, but its totals give"},
		{changed(good, "verdict", "pass"), "its verdict is pass, but the threshold"},
		{changed(good, "validity", nil), `it lacks "validity"`},
		{changed(good, "tick.count", nil), `it lacks "tick.count"`},
		{changed(good, "tick.bodies", nil), `it lacks "tick.bodies"`},
		{changed(changed(good, "tick.bodies", nil), "tick.uncounted", []string{"bodies"}), ""},
		{strings.Replace(good, `"network": {`, `"net": {`, 1), `it lacks "network"`},
		{strings.Repeat(" ", 33<<20), "the limit is 32 MiB"},
	} {
		path := filepath.Join(t.TempDir(), "run.json")
		if err := os.WriteFile(path, []byte(c[0]), 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := Open(path)
		if (err == nil) != (c[1] == "") || err != nil && (!strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), c[1])) {
			t.Errorf("%.30q: got %v, want %q", c[0], err, c[1])
		}
	}
	if _, err := Open(t.TempDir()); err == nil || !strings.Contains(err.Error(), "no such run") {
		t.Errorf("an empty folder: %v", err)
	}
}

// changed returns a report's JSON with another value at a path.
func changed(text, path string, value any) string {
	var root map[string]any
	must(0, json.Unmarshal([]byte(text), &root))
	at, keys := root, strings.Split(path, ".")
	for _, key := range keys[:len(keys)-1] {
		at = at[key].(map[string]any)
	}
	at[keys[len(keys)-1]] = value
	return string(must(json.Marshal(root)))
}

// FuzzOpen checks that whatever opens can be rendered, merged and compared. The
// seed is small and an input is put to one use, since a page takes milliseconds.
func FuzzOpen(f *testing.F) {
	histogram := must(json.Marshal(must(Open(samplePath)).Histograms["mispredictions.distance"]))
	seed := `{"format":1,"verdict":"pass","bots":{"joined":1},"mispredictions":{"judged":2,"count":1,"distance":{"count":1}},"network":{},` +
		`"tick":{"count":1,"overruns":0,"work_ms":{},"stages":{"a":{}}},"queries":{},"cost":{},"check":{"findings":[{}]},"capacity":{"trials":[{}],"stall":{}},` +
		`"timeline":[{"tick":{},"network":{},"mispredictions":{}},{}],"cohorts":{"a":{},"b":{}},"worst_bots":[{}],"map":{"bots":[{}]},"thresholds":[{}],` +
		`"histograms":{"mispredictions.distance":` + string(histogram) + `}}`
	must(report.Read(strings.NewReader(seed)))
	files := len(filesOf(nil))
	for use := range files + 2 {
		f.Add([]byte(seed), uint8(use))
	}
	f.Fuzz(func(_ *testing.T, data []byte, use uint8) {
		_, _ = readWhole(bytes.NewReader(data)) // It refuses most, and must not panic.
		rep, err := report.Read(bytes.NewReader(data))
		switch runs, use := []*report.Report{rep}, int(use)%(files+2); {
		case err != nil:
		case use < files:
			_ = filesOf(rep)[use].Write(io.Discard)
		case use == files:
			_ = compare.Runs(runs, runs, 0).WriteText(io.Discard)
		default:
			rep.Shard = &report.Shard{Count: 2}
			_, _ = collect.MergePartial(runs, 2)
		}
	})
}
