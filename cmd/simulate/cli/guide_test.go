//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"simulate.example/simulate/internal/testkit/testenv"
)

// The guide's commands run in order, with its one change to the scenario. Each must
// print the lines that the guide shows, numbers aside, and exit with 1 only where it shows FAIL.
func TestTheRubberBandingGuide(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	dir := t.TempDir()
	page, err := os.ReadFile("../../../docs/guides/rubber-banding.md")
	if err == nil {
		err = os.CopyFS(dir, os.DirFS("../../../scenarios/platformer"))
	}
	if err != nil {
		t.Fatal(err)
	}
	commands := 0
	for _, block := range regexp.MustCompile("(?s)```(console|diff)(\n.*?)```").FindAllStringSubmatch(string(page), -1) {
		if block[1] == "diff" {
			applyChange(t, filepath.Join(dir, "scenario.yaml"), block[2])
			continue
		}
		for _, session := range strings.Split(block[2], "\n$ ")[1:] {
			command, shown, _ := strings.Cut(session, "\n")
			runAsShown(t, dir, command, shown)
			commands++
		}
	}
	if want := strings.Count(string(page), "\n$ "); commands != want || want == 0 {
		t.Errorf("ran %d commands of %d", commands, want)
	}
}

func applyChange(t *testing.T, path, diff string) {
	t.Helper()
	before, after, _ := strings.Cut(strings.TrimPrefix(diff, "\n-"), "\n+")
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Replace(string(text), before+"\n", after, 1)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

var numbers = regexp.MustCompile(`-?\d[\d.,]*(e-\d+)?`)

func runAsShown(t *testing.T, dir, command, shown string) {
	t.Helper()
	shell := exec.Command("sh", "-c", command)
	shell.Dir, shell.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	output, err := shell.CombinedOutput()
	want := exitPass
	if strings.HasPrefix(shown, "FAIL") {
		want = exitFail
	}
	if shell.ProcessState.ExitCode() != want {
		t.Fatalf("%s: %v, want exit code %d\n%s", command, err, want, output)
	}
	wording := func(text string) string {
		return strings.Join(strings.Fields(numbers.ReplaceAllString(text, "N")), " ")
	}
	for line := range strings.SplitSeq(shown, "\n") {
		if !strings.Contains(wording(string(output)), wording(strings.TrimSuffix(line, "..."))) {
			t.Errorf("%s did not print %q:\n%s", command, line, output)
		}
	}
}
