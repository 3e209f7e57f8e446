package listener

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// threadCPU is the CPU time that the calling thread has used.
//
// Linux often switches threads in this call. It is raw so that Go does not
// then give the processor to other goroutines, which would make the tick late.
func threadCPU() time.Duration {
	var used unix.Timespec
	if _, _, failed := unix.RawSyscall(unix.SYS_CLOCK_GETTIME, unix.CLOCK_THREAD_CPUTIME_ID, uintptr(unsafe.Pointer(&used)), 0); failed != 0 {
		return 0
	}
	return time.Duration(used.Nano())
}
