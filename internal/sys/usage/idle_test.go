package usage

import (
	"os/exec"
	"testing"
)

func TestAProcessThatWaitsOrHasEndedIsIdle(t *testing.T) {
	waiting := exec.CommandContext(t.Context(), "cat")
	input, err := waiting.StdinPipe()
	if err != nil || waiting.Start() != nil {
		t.Skip("no cat to start")
	}
	pids := []int{waiting.Process.Pid}
	AwaitIdle(t.Context(), pids)
	_ = input.Close()
	if err := waiting.Wait(); err != nil {
		t.Fatal(err)
	}
	AwaitIdle(t.Context(), pids)
	if spent := cpuSeconds(pids); spent != 0 {
		t.Errorf("a process that has ended reads %v s, want 0", spent)
	}
}
