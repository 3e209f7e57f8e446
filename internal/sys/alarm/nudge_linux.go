package alarm

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// nudge wakes the Go scheduler at an exact time, so that it finds a timer due.
//
// An idle scheduler sleeps in epoll_wait, whose timeout is whole milliseconds.
// A timerfd among the files that it polls ends that sleep to the microsecond.
// Nothing reads the timerfd: a busy scheduler checks its timers far more often
// than its files, so waiting on the Go timer is prompt in both cases.
type nudge struct {
	fd int
	// file keeps fd registered with the scheduler's poller. It is nil when the
	// system has no timerfd to spare, and the timer then wakes alone.
	file *os.File
}

// margin lets the Go timer, which was set a moment earlier, fall due first.
const margin = 5 * time.Microsecond

func newNudge() nudge {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nudge{}
	}
	return nudge{fd: fd, file: os.NewFile(uintptr(fd), "timerfd")}
}

func (n nudge) after(d time.Duration) {
	if n.file != nil && d > 0 {
		_ = unix.TimerfdSettime(n.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d + margin))}, nil)
	}
}

func (n *nudge) close() {
	if n.file != nil {
		_ = n.file.Close()
		n.file = nil
	}
}
