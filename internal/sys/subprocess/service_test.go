//go:build unix

package subprocess

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// startStubborn returns once the script has begun to ignore signals.
func startStubborn(t *testing.T) *Service {
	ours, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer closeAll(ours, theirs)
	command := exec.Command("/bin/sh", "-c", "exec >&3; "+stubborn)
	command.ExtraFiles = []*os.File{theirs}
	s, err := StartService(command)
	if err != nil {
		t.Fatal(err)
	}
	awaitReady(t, ours)
	return s
}

func TestNothingOutlivesAStoppedService(t *testing.T) {
	awaitEnd := witness(t)
	startStubborn(t).Stop()
	awaitEnd()
}

func TestAServiceDiesWithAKilledParent(t *testing.T) {
	if os.Getenv("BE_THE_PARENT") != "" {
		s := startStubborn(t)
		_, _ = os.Stdout.WriteString("ready\n")
		<-s.Exited()
		return
	}
	awaitEnd := witness(t)
	parent := exec.Command(os.Args[0], "-test.run="+t.Name())
	parent.Env = append(os.Environ(), "BE_THE_PARENT=1")
	output, err := parent.StdoutPipe()
	if err = errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	awaitReady(t, output)
	_ = parent.Process.Kill()
	_ = parent.Wait()
	awaitEnd()
}

func TestAServiceLeavesItsStatusAndLastLines(t *testing.T) {
	s, err := StartService(exec.Command("/bin/sh", "-c", "seq 1000; echo broken >&2; exit 7"))
	if err != nil {
		t.Fatal(err)
	}
	<-s.Exited()
	state, lastWords := s.Stop()
	if lines := strings.Fields(lastWords); state.ExitCode() != 7 || len(lines) != serviceLines || !strings.HasSuffix(lastWords, "1000\nbroken") {
		t.Error(state, lines)
	}
}
