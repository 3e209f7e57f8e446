package released

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/gcexportdata"
)

var (
	releaseName   = flag.String("release", "", "freeze this checkout as the release of this `name`")
	releaseBinary = flag.String("binary", "", "the absolute `path` of that release's binary")
)

// TestFreeze adds a release's folder. It never rewrites one, so it cannot hide a break.
func TestFreeze(t *testing.T) {
	if *releaseName == "" {
		t.Skip("this runs only with -release")
	}
	if !filepath.IsAbs(*releaseBinary) {
		t.Fatal("give -binary the absolute path of the release's binary")
	}
	release, dir := program(*releaseBinary), t.TempDir()

	var api bytes.Buffer
	must(t, gcexportdata.WriteBundle(&api, nil, publicPackages(t))) // without a file set, it keeps no paths
	write(t, api.Bytes(), dir, apiFile)
	write(t, []byte(strings.Join(release.names(t), "\n")+"\n"), dir, namesFile)

	release.run(t, dir, 0, "init", "ts", "starter")
	release.run(t, dir, 1, sampleRun...)
	release.run(t, dir, 0, "explain", "run", "--save", "fast.episode")
	for _, neverRead := range []string{"starter/simulate.d.ts", "run/report.html", "run/report.md", "run/junit.xml", "run/histograms.hlog"} {
		must(t, os.Remove(filepath.Join(dir, neverRead)))
	}
	must(t, os.Mkdir(filepath.Join(dir, "answers"), 0o777))
	for _, o := range openings {
		write(t, release.run(t, dir, o.code, strings.Fields(o.args)...), dir, "answers", o.answer)
	}
	must(t, os.CopyFS(filepath.Join("testdata", *releaseName), os.DirFS(dir)))
}
