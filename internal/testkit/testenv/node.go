package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// PathWithNode22 returns a PATH whose node is version 22 or later, which Colyseus needs:
// the system's, or else the one that .ci/run installs. With neither it ends the test, as Need does.
func PathWithNode22(t testing.TB) string {
	t.Helper()
	cache, _ := os.UserCacheDir() // with none, only the system's Node is found
	for _, node := range []string{Need(t, "node"), filepath.Join(cache, "simulate", "node-22", "bin", "node")} {
		version, _ := exec.Command(node, "--version").Output() // a missing Node has no version
		var major int
		if _, err := fmt.Sscanf(string(version), "v%d.", &major); err == nil && major >= 22 {
			return filepath.Dir(node) + string(os.PathListSeparator) + os.Getenv("PATH")
		}
	}
	Missing(t, "Node 22")
	return ""
}
