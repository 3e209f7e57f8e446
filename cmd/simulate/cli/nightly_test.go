//go:build unix

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"simulate.example/simulate/internal/testkit/testenv"
)

func nightlyWorkflow(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../../docs/guides/nightly.md")
	_, rest, _ := strings.Cut(string(page), "```yaml\n")
	workflow, _, found := strings.Cut(rest, "```")
	if !found {
		t.Fatalf("no workflow: %v", err)
	}
	return workflow
}

func TestTheNightlyWorkflowPassesActionlint(t *testing.T) {
	lint := exec.Command(testenv.Need(t, "actionlint"), "-")
	lint.Stdin = strings.NewReader(nightlyWorkflow(t))
	if problems, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, problems)
	}
}

// With go-version-file, the job would take exactly the oldest release that go.mod allows.
func TestTheNightlyWorkflowTakesTheNewestPatchOfOurGo(t *testing.T) {
	module, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	minor := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindSubmatch(module)[1]
	if want := fmt.Sprintf("go-version: %q\n          check-latest: true", minor); !strings.Contains(nightlyWorkflow(t), want) {
		t.Errorf("the workflow lacks %s", want)
	}
}

// The prediction job's own steps run here, as GitHub would run them, for four nights.
// On the first the scenario is bad, so there is no run to keep.
func TestTheNightlyWorkflowCatchesARegression(t *testing.T) {
	t.Parallel()
	bash, dir := testenv.Need(t, "bash"), t.TempDir()
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct{ Name, If, Run string }
		}
	}
	if err := yaml.Unmarshal([]byte(nightlyWorkflow(t)), &workflow); err != nil {
		t.Fatal(err)
	}
	const clean = "{world: runner, bots: 10, ramp: 0s, warmup: 1s, duration: 3s}"
	worse := strings.Replace(clean, "}", ", prediction: {timestep: 25ms}}", 1)
	for night, c := range []struct{ scenario, failsAt string }{{"bots: 1", "Measure"}, {clean, ""}, {worse, "Compare"}, {worse, "Compare"}} {
		if err := os.WriteFile(filepath.Join(dir, "scenario.yaml"), []byte(c.scenario), 0o600); err != nil {
			t.Fatal(err)
		}
		var failed, log string
		for _, step := range workflow.Jobs["measure"].Steps {
			if step.Run == "" || step.Name == "Install simulate" || failed != "" && step.If == "" || strings.Contains(step.If, "hashFiles") && failed == "Measure" {
				continue
			}
			shell := exec.Command(bash, "-eo", "pipefail", "-c", step.Run)
			shell.Dir = dir
			shell.Env = append(os.Environ(), "HOW=--virtual", "SCENARIO=scenario.yaml", "GITHUB_STEP_SUMMARY=summary.md",
				fmt.Sprint("GITHUB_RUN_ID=", night), "GORACE=atexit_sleep_ms=0")
			output, err := shell.CombinedOutput()
			if log += string(output); err != nil {
				failed += strings.Fields(step.Name)[0]
			}
		}
		if failed != c.failsAt {
			t.Fatalf("night %d failed at %q, want %q:\n%s", night, failed, c.failsAt, log)
		}
		pages, _ := filepath.Glob(filepath.Join(dir, "history/nights/*/report.html"))
		if _, err := os.Stat(filepath.Join(dir, "history/trend.html")); len(pages) != night || (err == nil) != (night > 0) {
			t.Errorf("night %d kept the pages %q; its trend: %v", night, pages, err)
		}
	}
	if trend, err := os.ReadFile(filepath.Join(dir, "history/trend.html")); !strings.Contains(string(trend), "trend of 3 runs") {
		t.Errorf("no trend of three runs: %v", err)
	}
}
