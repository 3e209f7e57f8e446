//go:build unix

package cli

import (
	"fmt"
	"syscall"
)

// leastFiles is enough for a world's runtime to start. Under it, that may crash and look like a faulty world.
const leastFiles = 64

func checkFileLimit() error {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && limit.Cur < leastFiles {
		return fmt.Errorf("only %d files may be open, and at least %d are needed; %s", limit.Cur, leastFiles, raiseFileLimit)
	}
	return nil
}
