package examples_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/report"
)

// probedLoop is a second loop for the queue server. Each tick works for 3 ms, runs two passes, and makes queries of 100 and of 10 hits.
const probedLoop = `import { startProbe } from './simulate-probe.mjs';
const probe = startProbe({ queryCap: 40 });
setInterval(probe.wrap(() => {
  probe.stage('physics', () => { for (const end = performance.now() + 3; performance.now() < end; ); });
  probe.pass();
  probe.pass();
  probe.size(7, 9);
  probe.count('hits', probe.cap('blast', Array(100)).length + probe.cap('blast', Array(10)).length);
  if (globalThis.gc) gc();
}), 1000 / 60);
import `

func withProbe(t *testing.T) string {
	t.Helper()
	dir := changed(t, "queue", "server.mjs", "import ", probedLoop)
	if output, err := simulate(t, dir, "init", "probe").Output(); err != nil {
		t.Fatal(err, string(output))
	}
	return dir
}

func TestAStartedServersProbeIsFoundByItself(t *testing.T) {
	t.Parallel()
	rep := result[report.Report](t, simulate(t, withProbe(t), briefly()...))
	tick, queries := rep.Tick, rep.Queries
	if tick == nil || queries == nil || slices.Contains(rep.ServerLacks, "ticks") {
		t.Fatal(rep.Verdict, rep.Reasons, rep.Notes)
	}
	if tick.Players != 7 || tick.Bodies != 9 || tick.Uncounted != nil || tick.PassesMax != 2 || *tick.WorkMs.P50 < 3 || *tick.Stages["physics"].MeanMs < 3 || rep.Counters["hits"] != float64(50*tick.Count) {
		t.Errorf("tick %+v, counters %v", tick, rep.Counters)
	}
	if want := (report.Site{Calls: 2 * tick.Count, Truncated: tick.Count, DroppedHits: 60 * tick.Count, MaxMatched: 100}); queries.Site != want || queries.Cap != 40 {
		t.Errorf("queries %+v, want %+v", queries, want)
	}
}

func TestAProbeThatGivesNoSizeLeavesItUnmeasured(t *testing.T) {
	t.Parallel()
	dir := changed(t, "queue", "server.mjs", "import ", strings.Replace(probedLoop, "probe.size(7, 9);", "", 1))
	if err := simulate(t, dir, "init", "probe").Run(); err != nil {
		t.Fatal(err)
	}
	rep := result[struct {
		Tick       map[string]any
		Thresholds []report.Threshold
	}](t, simulate(t, dir, briefly("--set", "thresholds=[tick.players < 5]")...))
	if rep.Tick["players"] != nil || rep.Tick["bodies"] != nil || rep.Tick["rooms"] != 1.0 || rep.Thresholds[0].Reason != "not measured" {
		t.Errorf("%+v", rep)
	}
}

func TestTheProbeAttachesToColyseus(t *testing.T) {
	t.Parallel()
	rep := result[report.Report](t, simulate(t, "colyseus", briefly()...))
	if tick := rep.Tick; tick == nil || tick.Count == 0 || tick.Players != 4 || !slices.Equal(tick.Uncounted, []string{"bodies"}) || tick.Stages["step"].MeanMs == nil || tick.Stages["patch"].MeanMs == nil || rep.Queries != nil {
		t.Errorf("%s %v: tick %+v, queries %+v", rep.Verdict, rep.Reasons, tick, rep.Queries)
	}
}

func TestTheProbeKeepsItsTokenAndLimitsAndSeesTheCollector(t *testing.T) {
	t.Parallel()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || free.Close() != nil {
		t.Fatal(err)
	}
	dir := withProbe(t)
	node := func(variables ...string) *exec.Cmd {
		cmd := inExample(t, dir, "node", "--expose-gc", "server.mjs")
		cmd.Env = append(append(cmd.Env, "PORT=0"), variables...)
		return cmd
	}
	if open := node("SIMULATE_PROBE=0.0.0.0:1", "SIMULATE_TOKEN="); open.Run() == nil || !strings.Contains(fmt.Sprint(open.Stderr), "needs a token") {
		t.Errorf("beyond loopback with no token: %v", open.Stderr)
	}
	server := node("SIMULATE_PROBE="+free.Addr().String(), "SIMULATE_TOKEN=sesame")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	say := func(hello string) *bufio.Scanner {
		for t.Context().Err() == nil {
			if conn, err := net.Dial("tcp", free.Addr().String()); err == nil {
				t.Cleanup(func() { _ = conn.Close() })
				_, _ = conn.Write([]byte(hello + "\n"))
				return bufio.NewScanner(conn)
			}
			time.Sleep(20 * time.Millisecond)
		}
		return nil
	}
	const observer = `{"protocol": 1, "role": "observer", "timestep": 0.0166, "token": `
	for hello, want := range map[string]string{
		observer + `"barley"}`: "wrong token", observer + `["sesame"]}`: "wrong token", "{": "not JSON", "null": "only observers", strings.Repeat(" ", 20_000) + observer + `"sesame"}`: "",
	} {
		if lines := say(hello); lines.Scan() != (want != "") || !strings.Contains(lines.Text(), want) || lines.Scan() {
			t.Errorf("%.60q: want %q and no more, got %q", hello, want, lines.Text())
		}
	}
	for lines := say(observer + `"sesame"}`); lines.Scan(); {
		var telemetry struct {
			Ticks []struct{ Work, Paused int64 }
		}
		if err := json.Unmarshal(lines.Bytes(), &telemetry); err != nil {
			t.Fatal(err)
		}
		// The collection follows 3 ms of other work.
		if ticks := telemetry.Ticks; len(ticks) > 1 {
			if ticks[0].Paused <= 0 || ticks[0].Paused > ticks[0].Work-3e6 {
				t.Errorf("%+v", ticks[0])
			}
			return
		}
	}
	t.Error("the probe hung up")
}
