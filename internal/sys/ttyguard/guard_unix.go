//go:build unix

package ttyguard

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"syscall"

	"golang.org/x/sys/unix"
)

// script is the guard. Its input and output are a line to this process, 3 is the
// terminal and 4 what was held back. It wakes at "released", at the first line of
// a crash, or when the line closes.
const script = `
trap '' HUP INT QUIT TERM TTOU
modes=$(stty -g <&3) || exit
echo
read -r word
if [ "$word" != released ]; then
	stty "$modes" <&3
	printf '\033[?2004l\033[?25h\033[?1049l' >&3
fi
cat >/dev/null
cat <&4 >&2
`

// Start guards a terminal, whose present modes are those to go back to. Until
// release, what this process and its new children write to standard error is
// held back. Call release after restoring the terminal in the ordinary way.
func Start(terminal *os.File) (release func(), err error) {
	held, replay, err := scratchFile()
	if err != nil {
		return nil, err
	}
	defer closeAll(held, replay)
	line, guardsEnd, err := narrowLine()
	if err != nil {
		return nil, err
	}
	guard := exec.Command("/bin/sh", "-c", script)
	guard.Stdin, guard.Stdout, guard.Stderr, guard.ExtraFiles = guardsEnd, guardsEnd, os.Stderr, []*os.File{terminal, replay}
	err = guard.Start()
	closeAll(guardsEnd)
	if err != nil {
		closeAll(line)
		return nil, err
	}
	dismiss := func() {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		fmt.Fprintln(line, "released")
		closeAll(line)
		_ = guard.Wait()
	}
	_, unready := io.ReadFull(line, make([]byte, 1))
	if err := errors.Join(unready, debug.SetCrashOutput(line, debug.CrashOptions{})); err != nil {
		dismiss()
		return nil, fmt.Errorf("guard the terminal: %w", err)
	}
	stderr, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		dismiss()
		return nil, err
	}
	_ = unix.Dup2(int(held.Fd()), unix.Stderr) // Both are open.
	return func() {
		_ = unix.Dup2(stderr, unix.Stderr)
		_ = unix.Close(stderr)
		dismiss()
	}, nil
}

// scratchFile opens a nameless file twice, so that reading has a position of its own.
func scratchFile() (writing, reading *os.File, err error) {
	if writing, err = os.CreateTemp("", "simulate-stderr-"); err != nil {
		return nil, nil, err
	}
	reading, err = os.Open(writing.Name())
	if err = errors.Join(err, os.Remove(writing.Name())); err != nil {
		closeAll(writing, reading)
	}
	return writing, reading, err
}

// narrowLine is a socket pair that buffers very little. A crash then waits, part
// way through its trace, for the guard. Otherwise the user's shell would wake
// first, and take the raw modes for its own.
func narrowLine() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	for _, end := range ends {
		unix.CloseOnExec(end)
		_ = unix.SetsockoptInt(end, unix.SOL_SOCKET, unix.SO_SNDBUF, 16)
		_ = unix.SetsockoptInt(end, unix.SOL_SOCKET, unix.SO_RCVBUF, 16)
	}
	return os.NewFile(uintptr(ends[0]), "guard"), os.NewFile(uintptr(ends[1]), "guard"), nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// InForeground reports whether this process may take a terminal over. A background job that tried would be stopped.
func InForeground(terminal *os.File) bool {
	owner, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err != nil || owner == syscall.Getpgrp()
}
