//go:build unix

package subprocess

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// group is a process group of its own, so the terminal's Ctrl-C misses it.
//
// Its leader is a shell that waits on a pipe from this process, and kills the
// group when the pipe closes. That works however this process dies, on every
// Unix, and for the child's own children.
type group struct {
	id     int
	guard  *exec.Cmd
	killed sync.Once
}

func startInGroup(command *exec.Cmd) (*group, error) {
	g := &group{guard: exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")}
	g.guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := g.guard.StdinPipe(); err != nil { // the command holds our end until Wait
		return nil, err
	}
	// An image with no shell is a container, whose processes die together anyway.
	if err := g.guard.Start(); err == nil {
		g.id = g.guard.Process.Pid
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := command.Start(); err != nil {
		g.release()
		return nil, err
	}
	if g.id == 0 {
		g.id = command.Process.Pid
	}
	return g, nil
}

func (g *group) kill() {
	g.killed.Do(func() {
		if g.id != 0 {
			_ = syscall.Kill(-g.id, syscall.SIGKILL) // it fails only if they are all gone
		}
	})
}

func (g *group) release() {
	g.kill()
	_ = g.guard.Wait() // it was killed, or never ran
}

func useSidePipes(command *exec.Cmd, requests, replies *os.File) {
	command.Stdin, command.Stdout = nil, command.Stderr
	command.ExtraFiles = []*os.File{requests, replies}
	command.Args = append(command.Args, "3", "4")
}
