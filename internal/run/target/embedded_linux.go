package target

import "syscall"

// dieWithThread has a child killed when the thread that started it ends. A child that is suspended cannot see its input close.
func dieWithThread() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
