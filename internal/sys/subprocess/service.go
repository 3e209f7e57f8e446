package subprocess

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// serviceLines is enough to keep an error that Node prints above a long stack.
const serviceLines = 30

// Service is a running program that is not spoken to, such as a server. It dies with this process.
type Service struct {
	command *exec.Cmd
	group   *group
	output  *output
	exited  chan struct{}
}

// StartService runs a command, and keeps the last of what it prints. The caller stops it.
func StartService(command *exec.Cmd) (*Service, error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(theirs)
	command.Stdout, command.Stderr = theirs, theirs
	// Some watchers and dev servers exit when their input ends, so it stays open.
	if _, err := command.StdinPipe(); err != nil {
		closeAll(ours)
		return nil, err
	}
	group, err := startInGroup(command)
	if err != nil {
		closeAll(ours)
		return nil, err
	}
	s := &Service{command: command, group: group, output: follow(ours, &Printer{To: io.Discard}, serviceLines), exited: make(chan struct{})}
	go func() {
		_ = command.Wait() // Stop reads the status
		close(s.exited)
	}()
	return s, nil
}

// PID is the program's process id.
func (s *Service) PID() int { return s.command.Process.Pid }

// Exited is closed when the program has ended.
func (s *Service) Exited() <-chan struct{} { return s.exited }

// Stop asks the program to end, and then kills it and all that it started. It
// returns how the program ended, and the last that it printed. Call it once.
func (s *Service) Stop() (state *os.ProcessState, lastWords string) {
	if s.command.Process.Signal(syscall.SIGTERM) == nil { // Windows has no such request
		select {
		case <-s.exited:
		case <-time.After(grace):
		}
	}
	s.group.release()
	_ = s.command.Process.Kill() // it may have left the group
	<-s.exited
	return s.command.ProcessState, s.output.finish()
}
