//go:build !linux

package target

import "syscall"

// dieWithThread needs Linux. Elsewhere a child ends when it sees its input close.
func dieWithThread() *syscall.SysProcAttr { return nil }
