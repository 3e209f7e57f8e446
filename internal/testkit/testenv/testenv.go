// Package testenv decides what a test does when a program it needs is missing.
// Only tests import it.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// All reports whether every test must run, as in CI, where a skip would hide a gap.
func All() bool { return os.Getenv("SIMULATE_TEST_ALL") == "1" }

// Need returns the path of a program. If it is missing the test is skipped, or
// fails when SIMULATE_TEST_ALL=1.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

// Missing ends a test for want of something, such as an npm package, as Need does.
func Missing(t testing.TB, what string) {
	t.Helper()
	if All() {
		t.Fatalf("%s is missing, and SIMULATE_TEST_ALL=1 allows no skip", what)
	}
	t.Skipf("%s is missing", what)
}
