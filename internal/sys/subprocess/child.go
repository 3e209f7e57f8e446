// Package subprocess runs a program that answers over pipes. It makes sure that the
// program is never waited on for ever, and that it dies with this process. It
// knows nothing of what is said over the pipes.
package subprocess

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

// ErrSilent is the error of a read or write that outlasted the child's patience.
var ErrSilent = errors.New("the program did not answer")

// Options describe a child.
type Options struct {
	// Path is the program, already found.
	Path string
	Args []string
	Dir  string
	// SidePipes keeps the conversation off standard input and output, where the
	// system allows. Two more arguments name the descriptors to read and write.
	SidePipes bool
	// Patience is the longest that one read or write may block. With 0 the caller
	// watches for a hang, and one goroutine may read while another writes.
	Patience time.Duration
	Printer  *Printer
}

// Process is a running child. One goroutine reads and writes it; any may Kill it.
type Process struct {
	command  *exec.Cmd
	group    *group
	to, from *os.File
	output   *output
	exited   chan struct{}
	closed   chan struct{}
	// turns counts the starts and ends of reads and writes, so it is odd during one.
	turns  atomic.Uint64
	silent atomic.Bool
}

// Start runs a program. The caller closes it.
func Start(options Options) (_ *Process, err error) {
	var ours, theirs [3]*os.File // requests, replies, printing
	defer func() {
		closeAll(theirs[:]...)
		if err != nil {
			closeAll(ours[:]...)
		}
	}()
	for i := range ours {
		if ours[i], theirs[i], err = os.Pipe(); err != nil {
			return nil, err
		}
	}
	ours[0], theirs[0] = theirs[0], ours[0]

	command := exec.Command(options.Path, options.Args...)
	command.Dir = options.Dir
	command.Stdin, command.Stdout, command.Stderr = theirs[0], theirs[1], theirs[2]
	if options.SidePipes {
		useSidePipes(command, theirs[0], theirs[1])
	}
	group, err := startInGroup(command)
	if err != nil {
		return nil, err
	}
	p := &Process{
		command: command, group: group, to: ours[0], from: ours[1], output: follow(ours[2], options.Printer, lastLines),
		exited: make(chan struct{}), closed: make(chan struct{}),
	}
	go func() {
		_ = command.Wait() // Ending reads the status
		group.kill()       // whatever it started would keep the pipes open
		close(p.exited)
	}()
	if options.Patience > 0 {
		go p.watch(options.Patience)
	}
	return p, nil
}

// PID is the child's process id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Exited reports whether the child has ended, without a word to it.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *Process) Read(into []byte) (int, error) {
	p.turns.Add(1)
	return p.finish(p.from.Read(into))
}

func (p *Process) Write(data []byte) (int, error) {
	p.turns.Add(1)
	return p.finish(p.to.Write(data))
}

func (p *Process) finish(n int, err error) (int, error) {
	p.turns.Add(1)
	if err != nil && p.silent.Load() {
		err = ErrSilent
	}
	return n, err
}

// Kill ends the child and all that it started, and fails any read or write.
func (p *Process) Kill() {
	p.group.kill()
	closeAll(p.to, p.from)
}

// grace is how long a child has to exit by itself.
const grace = time.Second

// Ending ends a child whose pipes broke. It returns how the child ended, and
// the last that it printed.
func (p *Process) Ending() (how, lastWords string) {
	how = "closed its output"
	if p.stop() {
		how = fmt.Sprintf("exited (%v)", p.command.ProcessState)
	}
	return how, p.output.finish()
}

// stop closes the child's input, and reports whether it then exited by itself.
func (p *Process) stop() (willing bool) {
	closeAll(p.to)
	select {
	case <-p.exited:
		return true
	case <-time.After(grace):
		p.Kill()
		<-p.exited
		return false
	}
}

// Close returns once the child and all that it started are gone. Call it once.
func (p *Process) Close() {
	p.stop()
	close(p.closed)
	p.output.finish()
	closeAll(p.from)
	p.group.release()
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // a pipe holds nothing to lose, and may be nil or closed already
	}
}
