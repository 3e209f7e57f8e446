//go:build unix

// Package ptytest runs a program in a real pseudo-terminal, behind an emulator
// that answers no query. Only tests import it.
package ptytest

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// patience is only ever used up by a failing test.
const patience = 60 * time.Second

// Terminal is a terminal with one program in it.
type Terminal struct {
	t             testing.TB
	program       *exec.Cmd
	keyboard, tty *os.File
	modes         *term.State
	changed       chan struct{}

	mutex        sync.Mutex
	screen       *vt.Emulator
	written      bytes.Buffer
	cursorHidden bool
}

// Start runs a program in a colour terminal of some size. Its Env is added to this process's.
func Start(t testing.TB, program *exec.Cmd, width, height int) *Terminal {
	t.Helper()
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	p := &Terminal{t: t, program: program, keyboard: keyboard, tty: tty, changed: make(chan struct{}, 1), screen: vt.NewEmulator(width, height)}
	p.screen.SetCallbacks(vt.Callbacks{CursorVisibility: func(visible bool) { p.cursorHidden = !visible }})
	p.Resize(width, height)
	p.modes, err = term.GetState(tty.Fd())
	p.check(err)
	program.Env = append(append(os.Environ(), "TERM=xterm-256color", "CI=", "NO_COLOR=", "GORACE=atexit_sleep_ms=0"), program.Env...)
	program.Stdin, program.Stdout, program.Stderr = tty, tty, tty
	program.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	p.check(program.Start())
	go func() { _, _ = io.Copy(io.Discard, p.screen) }()
	go func() { _, _ = io.Copy(display{p}, keyboard) }()
	t.Cleanup(func() {
		_, _ = program.Process.Kill(), program.Wait()
		_, _, _ = tty.Close(), keyboard.Close(), p.screen.InputPipe().(io.Closer).Close()
	})
	return p
}

type display struct{ *Terminal }

func (d display) Write(data []byte) (int, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.written.Write(data)
	select {
	case d.changed <- struct{}{}:
	default:
	}
	return d.screen.Write(data)
}

func (p *Terminal) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Type sends keys.
func (p *Terminal) Type(keys string) {
	_, err := p.keyboard.WriteString(keys)
	p.check(err)
}

// Resize changes the size of the window.
func (p *Terminal) Resize(width, height int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.screen.Resize(width, height)
	p.check(pty.Setsize(p.tty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// Screen is the text that is showing.
func (p *Terminal) Screen() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.screen.String()
}

// Written is every byte that the terminal has been sent.
func (p *Terminal) Written() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.written.String()
}

// WaitFor returns the screen once it shows all the texts.
func (p *Terminal) WaitFor(texts ...string) string {
	p.t.Helper()
	deadline := time.After(patience)
	for {
		screen, missing := p.Screen(), ""
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				missing = text
			}
		}
		if missing == "" {
			return screen
		}
		select {
		case <-p.changed:
		case <-deadline:
			p.t.Fatalf("the screen never showed %q:\n%s", missing, screen)
		}
	}
}

// Wait returns the program's exit code, and checks that it left the terminal's modes as it found them.
func (p *Terminal) Wait() int {
	p.t.Helper()
	defer time.AfterFunc(patience, func() { _ = p.program.Process.Kill() }).Stop()
	_ = p.program.Wait() // The exit code tells.
	p.CheckModes()
	return p.program.ProcessState.ExitCode()
}

// CheckModes checks that echo and line editing are as they were at the start.
func (p *Terminal) CheckModes() {
	p.t.Helper()
	modes, err := term.GetState(p.keyboard.Fd())
	p.check(err)
	if !reflect.DeepEqual(modes, p.modes) {
		p.t.Errorf("the terminal's modes are %+v, and were %+v", modes, p.modes)
	}
}

// CheckScreen checks that the ordinary screen is back, with its cursor.
func (p *Terminal) CheckScreen() {
	p.t.Helper()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.screen.IsAltScreen() || p.cursorHidden {
		p.t.Errorf("alternate screen: %v, cursor hidden: %v", p.screen.IsAltScreen(), p.cursorHidden)
	}
}
