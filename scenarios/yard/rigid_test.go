// Package yard_test runs the yard's TypeScript tests, and the yard itself.
package yard_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"simulate.example/simulate/internal/testkit/testenv"
)

func TestRigidLayer(t *testing.T) {
	t.Parallel()
	needPackages(t)
	bundle := filepath.Join(t.TempDir(), "rigid.test.mjs")
	built := api.Build(api.BuildOptions{
		EntryPoints: []string{filepath.Join("rigid", "rigid.test.ts")},
		Outfile:     bundle,
		Bundle:      true,
		Write:       true,
		Platform:    api.PlatformNode,
		Format:      api.FormatESModule,
	})
	if len(built.Errors) > 0 {
		t.Fatal(api.FormatMessages(built.Errors, api.FormatMessagesOptions{}))
	}
	output, err := exec.CommandContext(t.Context(), "node", "--test", "--test-reporter=tap", bundle).CombinedOutput()
	if err != nil || !regexp.MustCompile(`(?m)^# pass [1-9]\d`).Match(output) {
		t.Fatalf("node --test: %v\n%s", err, output)
	}
}

func needPackages(t testing.TB) {
	t.Helper()
	testenv.Need(t, "node")
	if _, err := os.Stat(filepath.Join("node_modules", "@dimforge")); err != nil {
		testenv.Missing(t, "Rapier (run `npm ci` in scenarios/yard)")
	}
}
