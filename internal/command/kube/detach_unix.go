//go:build unix

package kube

import "syscall"

// detached keeps Ctrl-C from a process.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
