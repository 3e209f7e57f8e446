package subprocess

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a job object. Windows kills its processes when its handle closes,
// which happens however this process dies.
type group struct {
	job    windows.Handle
	killed sync.Once
}

func startInGroup(command *exec.Cmd) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &group{job: job}
	// A new process group does not get the console's Ctrl-C.
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := command.Start(); err != nil {
		g.release()
		return nil, err
	}
	if err := g.adopt(command.Process.Pid); err != nil {
		_ = command.Process.Kill()
		_ = command.Wait()
		g.release()
		return nil, err
	}
	return g, nil
}

func (g *group) adopt(pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	return windows.AssignProcessToJobObject(g.job, process)
}

func (g *group) kill() { g.killed.Do(func() { _ = windows.CloseHandle(g.job) }) }

func (g *group) release() { g.kill() }

// useSidePipes names standard input and output: Go passes no other descriptor on Windows.
func useSidePipes(command *exec.Cmd, _, _ *os.File) { command.Args = append(command.Args, "0", "1") }
