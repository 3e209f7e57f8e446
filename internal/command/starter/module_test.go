package starter

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"simulate.example/simulate/internal/testkit/testenv"
)

// The Go starter is a separate module, so it can use only what simulate exports.
func TestGoStarterRunsAsItIsWritten(t *testing.T) {
	tool, dir := testenv.Need(t, "go"), filepath.Join(t.TempDir(), "my game")
	files, err := Go("")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := files.Write(dir); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"--- PASS: TestScenarioPasses": {"test", "-v", "-vet=off", "."},
		`"name": "skaters"`:            {"run", ".", "scenario.yaml", "--virtual", "--json", "--duration", "1s"},
	} {
		command := exec.CommandContext(t.Context(), tool, args...)
		command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Errorf("go %s: %v\n%s", args[0], err, output)
		}
	}
}
