package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"

	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
)

func TestMain(m *testing.M) {
	if os.Getenv("RUN_EXAMPLE_MAIN") != "" {
		main()
	}
	m.Run()
}

func startServer(t *testing.T, flags ...string) (url string) {
	t.Helper()
	server := exec.Command(testenv.Need(t, "node"), append([]string{"server.mjs", "--port", "0"}, flags...)...)
	if _, err := os.Stat("node_modules/ws"); err != nil {
		testenv.Missing(t, "the ws package (run npm ci)")
	}
	server.Stderr = os.Stderr
	output, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	if url, err = bufio.NewReader(output).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(url)
}

func simulate(url string, flags ...string) (stdout, stderr []byte) {
	cmd := exec.Command(os.Args[0], append([]string{
		"scenario.yaml", "--adapter", "walkers", "--server", url, "--json", "--bots", "4",
		"--set", "ramp=0s", "--set", "warmup=1s", "--set", "duration=3s", "--set", "prediction.input_margin=6",
	}, flags...)...)
	var problems bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), "RUN_EXAMPLE_MAIN=1"), &problems
	stdout, _ = cmd.Output() // the report tells
	return stdout, problems.Bytes()
}

func play(t *testing.T, url string, flags ...string) (rep report.Report) {
	t.Helper()
	stdout, stderr := simulate(url, flags...)
	if err := json.Unmarshal(stdout, &rep); err != nil {
		t.Fatalf("%v\n%s", err, stderr)
	}
	return rep
}

func TestAPureWorldIsMispredictedOnlyForLateInputs(t *testing.T) {
	t.Parallel()
	url := startServer(t)
	rep := play(t, url)
	m, n := rep.Mispredictions, rep.Network
	if rep.Bots.Finished != 4 || m == nil || m.Judged == 0 || m.Bias.Actual == 0 || n.LateInputs == nil {
		t.Fatalf("bots %+v, mispredictions %+v", rep.Bots, m)
	}
	if m.Count > *n.LateInputs {
		t.Errorf("%d mispredictions, and only %d late inputs", m.Count, *n.LateInputs)
	}
	if *n.RTTMs.P50 < 70 {
		t.Errorf("the scenario adds 80 ms ± 10 to a round trip, which took %v", *n.RTTMs.P50)
	}
	if rep.Tick != nil || rep.Queries != nil || n.Loss != nil || n.LossUp != nil || n.LossDown != nil || rep.Cost.ServerCPUS != nil || rep.Timeline[0].Tick != nil {
		t.Errorf("figures that the server never gave: tick %v, queries %v, loss %v, cost %+v", rep.Tick, rep.Queries, n.Loss, rep.Cost)
	}
}

func TestAShoveIsMeasuredAtItsDistance(t *testing.T) {
	t.Parallel()
	url := startServer(t, "--shove", "1.5")
	rep := play(t, url)
	m := rep.Mispredictions
	if m == nil || m.Count == 0 || m.Count > 4*4+*rep.Network.LateInputs {
		t.Fatalf("four bots were each shoved three or four times, but: %+v", m)
	}
	// An input that is late can add to a shove, or outnumber the shoves.
	if *rep.Network.LateInputs == 0 && (math.Abs(*m.Distance.P50-1.5) > 0.01 || math.Abs(*m.Distance.Max-1.5) > 0.01) || *m.Distance.Max < 1.4 {
		t.Errorf("distance p50 %v, max %v", *m.Distance.P50, *m.Distance.Max)
	}
	var text strings.Builder
	if err := rep.WriteText(&text); err != nil || !rep.Validity.Starved && !strings.Contains(text.String(), "--adapter walkers") {
		t.Errorf("the next command would not reach this server: %v\n%s", err, &text)
	}
	if _, listed := m.Causes["server-write"]; listed || *rep.Network.LateInputs == 0 && m.Causes["server-side"]+m.Causes["unexamined"] != m.Count {
		t.Errorf("causes %v", m.Causes)
	}
}

func TestALossyLinkAndABlackoutOnlyHoldMessagesUp(t *testing.T) {
	t.Parallel()
	rep := play(t, startServer(t), "--set", "network=wifi", "--set", "events=[{at: 500ms, blackout: 500ms}]")
	if n := rep.Network; rep.Bots.Finished != 4 || *n.SnapshotAgeMs.Max < 450 || *n.LateInputs < 4*5 {
		t.Errorf("bots %+v, the oldest snapshot %v ms, %d late inputs", rep.Bots, *n.SnapshotAgeMs.Max, *n.LateInputs)
	}
}
