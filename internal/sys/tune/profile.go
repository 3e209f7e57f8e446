package tune

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
)

// Profile takes a CPU profile until stop is called, if SIMULATE_PROFILES names a
// folder for it. The file is named after the process's role and its ID.
func Profile(role string) (stop func(), err error) {
	folder := os.Getenv("SIMULATE_PROFILES")
	if folder == "" {
		return func() {}, nil
	}
	file, err := os.Create(filepath.Join(folder, fmt.Sprintf("%s-%d.pprof", role, os.Getpid())))
	if err != nil {
		return nil, fmt.Errorf("SIMULATE_PROFILES must name a folder that can be written to: %w", err)
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		_ = file.Close() // it is empty
		return nil, fmt.Errorf("SIMULATE_PROFILES is set, but %w", err)
	}
	return func() {
		pprof.StopCPUProfile()
		_ = file.Close() // a profile that was cut short does not parse
	}, nil
}
