package html_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"simulate.example/simulate/internal/command/explain"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/output/html"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/internal/run"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/internal/testkit/viewtest"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

func TestInChromium(t *testing.T) { browse(t, "browser/chromium.ts", "chromium") }

func TestInFirefox(t *testing.T) { browse(t, "browser/firefox.ts", "firefox-esr") }

// browse has Node run a file of tests on the pages. SIMULATE_PAGES names a folder to keep them in.
func browse(t *testing.T, tests, browser string) {
	node, program := testenv.Need(t, "node"), testenv.Need(t, browser)
	if _, err := os.Stat("../../../node_modules/puppeteer-core"); err != nil {
		testenv.Missing(t, "puppeteer-core (run npm ci)")
	}
	dir := cmp.Or(os.Getenv("SIMULATE_PAGES"), t.TempDir())
	writePages(t, dir)
	built := api.Build(api.BuildOptions{EntryPoints: []string{tests}, Bundle: true, Format: api.FormatESModule, Platform: api.PlatformNode, Packages: api.PackagesExternal})
	if len(built.Errors) > 0 {
		t.Fatal(built.Errors[0].Text)
	}
	cmd := exec.CommandContext(t.Context(), node, "--input-type=module", "--test-reporter=spec")
	cmd.Stdin, cmd.Env = bytes.NewReader(built.OutputFiles[0].Contents), append(os.Environ(), "PAGES="+dir, "BROWSER="+program)
	output, err := cmd.CombinedOutput()
	if t.Logf("\n%s", output); err != nil || !bytes.Contains(output, []byte("fail 0")) {
		t.Fatal("the tests in the browser failed:", err)
	}
}

func writePages(t *testing.T, dir string) {
	save := func(name string, write func(io.Writer) error) {
		var page bytes.Buffer
		path := filepath.Join(dir, name)
		toys.Must(t, cmp.Or(write(&page), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, page.Bytes(), 0o666)))
	}
	page := func(name string, r *report.Report, episodes ...html.Episode) {
		save(name+".html", func(w io.Writer) error { return html.Write(w, r, episodes...) })
	}
	shove, episodes := shoved(t)
	page("shoved", shove, episodes...)
	page("truncated", truncated())
	page("bug", sideScroller())
	page("starved", starved())
	page("search", viewtest.Search("", 300))
	page("unmeasured", viewtest.Unmeasured())
	page("hostile", viewtest.Run(viewtest.Hostile, 2), hostileEpisode())

	var nights []*report.Report
	for day := range 4 {
		r := viewtest.Run("", 1)
		r.Dir, r.Started = filepath.Join(dir, "nights", fmt.Sprint("night #", day)), r.Started.Add(time.Duration(day)*24*time.Hour)
		if day == 2 {
			r.Settings["params.crates"], r.Mispredictions.Rate = "400", new(0.08)
		} else {
			r.Verdict, r.Reasons, r.Thresholds, r.Tick.Failures = report.Pass, nil, r.Thresholds[:1], nil
		}
		page(fmt.Sprint("nights/night #", day, "/report"), r)
		nights = append(nights, r)
	}
	save("trend/trend.html", func(w io.Writer) error { return html.WriteTrend(w, nights, filepath.Join(dir, "trend")) })
}

// shoved is a real run, in which room code moves every cart from z = 0 to 1 before step 101.
func shoved(t *testing.T) (*report.Report, []html.Episode) {
	g := toys.Toy{Rules: toys.Before(101, func(row world.Row) { row.Set("z", 1) })}.Game(t, "thresholds=[mispredictions.count == 0]")
	session := run.New(g, run.Options{Virtual: true, Checked: &report.Check{}})
	r, err := session.Run(t.Context())
	toys.Must(t, err)
	r.Dir, r.Recorded = "run", true
	return r, explain.ForPage(&recording.Recording{Layout: g.Layout, Episodes: recording.EpisodesOf(g, session.Worst())})
}

func truncated() *report.Report {
	r := viewtest.Run("", 20)
	r.Thresholds[1] = r.Evaluate(report.Threshold{Text: "queries.truncated == 0", Path: "queries.truncated", Op: "=="})
	for i := range r.Map.Corrections[:50] {
		r.Map.Corrections[i].Name = "spectators"
	}
	return r
}

// sideScroller is long in x, and barely has a z.
func sideScroller() *report.Report {
	r := viewtest.Bug("")
	for _, points := range [][]report.Point{r.Map.Bots, r.Map.Corrections, r.Map.Truncations} {
		for i, p := range points {
			points[i].X, points[i].Y, points[i].Z = 10*p.X, p.Z/4, p.X/1000
		}
	}
	return r
}

func starved() *report.Report {
	r := viewtest.Run("", 2)
	r.Verdict, r.Reasons = report.Inconclusive, []string{"the generator was starved: bots ran 90 ms behind their schedule at p99, and a tick is 16.7 ms"}
	r.Validity = report.Validity{Starved: true, HoldsBots: 140, Reasons: r.Reasons}
	return r
}

// hostileEpisode has a second body, and a hostile name wherever a game has a say.
func hostileEpisode() html.Episode {
	const name = viewtest.Hostile + "</script>"
	return html.Episode{
		Cause: "other-body", Summary: name, Because: []string{name}, Proof: []string{name, name}, Advice: []string{name},
		Culprit: &cause.Culprit{Cause: cause.OtherBody, Location: name, Message: name},
		Scene: html.Scene{Parted: 1, Field: name, Notes: []string{name, name}, Blamed: name + "crate",
			Fields: []html.Field{{Name: name, Predicted: []string{name, "1"}, True: []string{"", "2"}, Levels: map[string]float64{name: 0}}},
			Bodies: []recording.Path{
				{Body: name, Seen: []*[3]float32{{0, 0, 0}, {1, 0, 0}}, True: []*[3]float32{nil, {2, 0, 0}}},
				{Body: name + "crate", Seen: []*[3]float32{nil, nil}, True: []*[3]float32{{9, 0, 0}, {3, 0, 0}}},
			}},
	}
}
