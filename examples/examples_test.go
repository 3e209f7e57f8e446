// Package examples_test runs the examples that need no Go, as their users would.
package examples_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/cmd/simulate/cli"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_SIMULATE") != "" {
		cli.Main()
	}
	m.Run()
}

func inExample(t *testing.T, example, program string, args ...string) *exec.Cmd {
	t.Helper()
	path := os.Getenv("PATH")
	if testenv.Need(t, "node"); filepath.Base(example) == "colyseus" {
		path = testenv.PathWithNode22(t)
	}
	if _, err := os.Stat(filepath.Join(example, "node_modules")); err != nil {
		testenv.Missing(t, "the packages of "+example+" (run npm ci)")
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = example, append(os.Environ(), "BE_SIMULATE=1", "PATH="+path), new(bytes.Buffer)
	return cmd
}

func simulate(t *testing.T, example string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return inExample(t, example, self, args...)
}

// briefly is the arguments of a short run of a few bots.
func briefly(more ...string) []string {
	return append([]string{"scenario.yaml", "--json", "--bots", "4", "--duration", "2s", "--set", "ramp=0s", "--set", "warmup=500ms"}, more...)
}

func result[T any](t *testing.T, cmd *exec.Cmd) (printed T) {
	t.Helper()
	stdout, _ := cmd.Output() // a busy machine makes a run inconclusive, so tests read the figures
	if err := json.Unmarshal(stdout, &printed); err != nil {
		t.Errorf("%v\n%s", err, cmd.Stderr)
	}
	return printed
}

// changed copies an example, with one piece of a file replaced.
func changed(t *testing.T, example, file, old, replacement string) string {
	t.Helper()
	inExample(t, example, "node")
	dir := filepath.Join(t.TempDir(), example)
	packages, _ := filepath.Abs(filepath.Join(example, "node_modules"))
	sources, _ := filepath.Glob(example + "/[^.]*.*")
	if err := os.Mkdir(dir, 0o700); err != nil || os.Symlink(packages, filepath.Join(dir, "node_modules")) != nil {
		t.Fatal("cannot copy the example", err)
	}
	for _, source := range sources {
		text, err := os.ReadFile(source)
		if filepath.Base(source) == file {
			if !bytes.Contains(text, []byte(old)) {
				t.Fatalf("%s has no %q", source, old)
			}
			text = bytes.Replace(text, []byte(old), []byte(replacement), 1)
		}
		if err != nil || os.WriteFile(filepath.Join(dir, filepath.Base(source)), text, 0o600) != nil {
			t.Fatal("cannot copy", source, err)
		}
	}
	return dir
}

func requireClean(t *testing.T, rep *report.Report, bots int) {
	t.Helper()
	if m := rep.Mispredictions; rep.Bots.Finished != bots || m == nil || m.Judged < 20 || m.Bias.Actual == 0 || m.Count != 0 {
		t.Fatalf("%s %q\nbots %+v\nmispredictions %+v", rep.Verdict, rep.Reasons, rep.Bots, m)
	}
}

func TestAHealthyServerIsNeverMispredicted(t *testing.T) {
	for _, example := range []string{"queue", "colyseus"} {
		for name, flags := range map[string][]string{
			"none": {"--set", "network=none"},
			"presets": {
				"--set", "network=mobile", "--set", "events=[{at: 200ms, blackout: 400ms}]", "--duration", "3s", "--set",
				"cohorts=[{name: a, share: 25%, network: lan}, {name: b, share: 25%, network: broadband}, {name: c, share: 25%, network: wifi}]",
			},
		} {
			t.Run(example+"/"+name, func(t *testing.T) {
				t.Parallel()
				out := t.TempDir()
				rep := result[report.Report](t, simulate(t, example, briefly(append(flags, "--out", out)...)...))
				requireClean(t, &rep, 4)
				if rep.Cost.ServerCPUS == nil || rep.Cost.ServerRSSMB == nil || *rep.Cost.ServerRSSMB < 10 {
					t.Errorf("the server's cost is %+v", rep.Cost)
				}
				if kept := result[report.Report](t, simulate(t, example, "report", out, "--json")); kept.Verdict != rep.Verdict {
					t.Errorf("the kept report opens as %q, not %q", kept.Verdict, rep.Verdict)
				}
				if page, err := os.ReadFile(filepath.Join(out, "report.html")); err != nil || !bytes.Contains(page, []byte("server.command")) {
					t.Errorf("the page does not show the run: %v", err)
				}
			})
		}
	}
}

func TestAShoveInTheServerIsMeasuredAtItsDistance(t *testing.T) {
	for example, edit := range map[string][3]string{
		"queue":    {"server.mjs", "this.lastInput = input.seq;", "if ((this.lastInput = input.seq) % 30 === 0) this.player.pos.x += 1.5;"},
		"colyseus": {"server.js", "skate(skater, input, dt);", "{ skate(skater, input, dt); if ((skater.n = (skater.n ?? 0) + 1) % 30 === 0) skater.x += 1.5; }"},
	} {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			m := result[report.Report](t, simulate(t, changed(t, example, edit[0], edit[1], edit[2]), briefly("--set", "network=none")...)).Mispredictions
			if m == nil || m.Count < 4 || m.Count > 12 || math.Abs(*m.Distance.P50-1.5) > 0.01 ||
				len(m.Culprits) != 1 || m.Culprits[0].Cause != "server-side" || !strings.Contains(m.Culprits[0].Message, m.Culprits[0].Field+" moved 1.5 more") {
				t.Errorf("four bots were each shoved about twice, but: %+v", m)
			}
		})
	}
}

func TestAFaultInTheServerGetsItsCause(t *testing.T) {
	const walk = "walk(this.player, input, timestep);"
	for _, c := range []struct{ old, replacement, cause, message string }{
		{walk, "if (input.seq % 23) " + walk, "dropped-input", "took no step"},
		{walk, walk + "if (input.seq % 23 === 0) " + walk, "repeated-input", "more than one step"},
		{walk, "walk(this.player, input, 0.032);", "timestep", "32 ms, not 33.3 ms"},
		{"= input.seq;", "= input.seq - 1;", "tick-offset", "one input more"},
		{walk, walk + "for (const v of Object.values(this.player)) for (const k in v) v[k] = Math.round(v[k] * 100) / 100;", "precision", "multiples of 0.01"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			t.Parallel()
			m := result[report.Report](t, simulate(t, changed(t, "queue", "server.mjs", c.old, c.replacement), briefly("--set", "network=none", "--duration", "3s")...)).Mispredictions
			if m == nil || len(m.Culprits) == 0 {
				t.Fatalf("%+v", m)
			}
			named := m.Count - m.Causes["unexamined"] - m.Causes["unknown"]
			if first := m.Culprits[0]; first.Cause != c.cause || !strings.Contains(first.Message, c.message) || m.Causes[c.cause]*100 < named*95 {
				t.Errorf("%v, %+v", m.Causes, m.Culprits)
			}
		})
	}
}

func TestARoomWithASeqFieldIsSentOne(t *testing.T) {
	t.Parallel()
	dir := changed(t, "colyseus", "server.js", "this.defineInput(Input, {", "this.defineInput(Input.extend({ n: t.uint32() }), { seqField: 'n',")
	rep := result[report.Report](t, simulate(t, dir, briefly("--set", "adapter.colyseus.seq=n")...))
	if requireClean(t, &rep, 4); rep.Network.Totals.BytesDown == 0 {
		t.Error("the patches' bytes were not counted")
	}
}

func TestAcksThatSayNothingAreNamed(t *testing.T) {
	for _, c := range []struct{ example, file, old, replacement, want string }{
		{"queue", "adapter.ts", "ack: lastInput", "ack: 0", "none acknowledged a new input"},
		{"colyseus", "server.js", "this.defineInput(Input, {", "this.defineInput(Input.extend({ n: t.uint32() }), { seqField: 'n',", "adapter.colyseus.seq"},
	} {
		t.Run(c.example, func(t *testing.T) {
			t.Parallel()
			rep := result[report.Report](t, simulate(t, changed(t, c.example, c.file, c.old, c.replacement), briefly("--duration", "5s")...))
			if rep.Verdict != report.Inconclusive || !strings.Contains(fmt.Sprint(rep.Reasons, rep.Notes), c.want) {
				t.Error(rep.Verdict, rep.Reasons, rep.Notes)
			}
		})
	}
}

func TestDatagramsThatAreLostAreMispredicted(t *testing.T) {
	t.Parallel()
	dir := changed(t, "queue", "adapter.ts", "export async", "export const transport = 'datagram';\nexport async")
	if m := result[report.Report](t, simulate(t, dir, briefly("--set", "network={loss: 20%}")...)).Mispredictions; m == nil || m.Count < 4 {
		t.Errorf("a fifth of the inputs never reached the server, but: %+v", m)
	}
}

func TestAServerThatDiesLeavesItsOutputAndTheReportSoFar(t *testing.T) {
	t.Parallel()
	cmd := simulate(t, changed(t, "queue", "server.mjs", "this.lastInput = input.seq;", "if ((this.lastInput = input.seq) > 75) throw new Error('out of' + ' ammo');"), briefly("--duration", "1m")...)
	rep := result[report.Report](t, cmd)
	if cmd.ProcessState.ExitCode() != 5 || !slices.Contains(rep.Reasons, "server: Error: out of ammo") || rep.Mispredictions == nil || rep.Mispredictions.Judged == 0 {
		t.Errorf("%v, %q, %+v", cmd.ProcessState, rep.Reasons, rep.Mispredictions)
	}
}

// The run is over before the watchdog has lost patience.
func TestAnAdapterThatHangsNearTheEndIsNamed(t *testing.T) {
	t.Parallel()
	dir := changed(t, "queue", "adapter.ts", "socket.send(JSON.stringify({ seq, ...input }))", "{ for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50); }")
	if rep := result[report.Report](t, simulate(t, dir, briefly("--bots", "1")...)); rep.Verdict != report.WorldFault {
		t.Error(rep.Verdict, rep.Reasons)
	}
}

func TestMistakesEndTheRunWithTheirCause(t *testing.T) {
	for _, c := range []struct {
		example, file, old, replacement, want string
		code                                  int
	}{
		{"queue", "adapter.ts", "ack: lastInput", "ack: lastInput + 1", "adapter.ts:10", 3},
		{"queue", "adapter.ts", "me: you", "me: you + 100", "give the id of the bot's own row", 3},
		{"queue", "adapter.ts", "snapshot({", "void ({", "the adapter gave no snapshot", 5},
		// It waits without working, so the watchdog takes longer than a lost server does.
		{"queue", "adapter.ts", "    snapshot({", "while (lastInput > 9) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);\nsnapshot({", "a call into the adapter did not return", 3},
		{"queue", "scenario.yaml", "inputs: queue", "", "server.inputs: queue or newest", 3},
		{"queue", "scenario.yaml", "adapter: ./adapter.ts", "", "bots need an adapter", 2},
		{"queue", "scenario.yaml", "server.mjs]", "sever.mjs]", "Cannot find module", 5},
		{"colyseus", "scenario.yaml", "room: arena", "room: lobby", `room name "lobby" not defined`, 5},
		{"colyseus", "game.ts", "1 / TICK_RATE", "1 / 60", "the room runs 30 steps a second and the bots 60", 2},
		{"colyseus", "server.js", "brake: t.boolean()", "stop: t.boolean()", `the room's input has no "brake"`, 2},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			cmd := simulate(t, changed(t, c.example, c.file, c.old, c.replacement), "scenario.yaml", "--bots", "2", "--set", "ramp=0s")
			stdout, _ := cmd.Output() // the exit code tells
			if said := fmt.Sprint(string(stdout), cmd.Stderr); cmd.ProcessState.ExitCode() != c.code || !strings.Contains(said, c.want) {
				t.Errorf("%v\n%s", cmd.ProcessState, said)
			}
		})
	}
}

func TestSweepAndCapacityPlayAgainstTheServer(t *testing.T) {
	t.Parallel()
	swept := result[struct {
		Rows []struct{ Report report.Report }
	}](t, simulate(t, "queue", append([]string{"sweep", "--vary", "network=lan,wifi"}, briefly()...)...))
	if len(swept.Rows) != 2 {
		t.Fatal(swept)
	}
	for _, row := range swept.Rows {
		if requireClean(t, &row.Report, 4); row.Report.Machine.Adapter != "./adapter.ts" {
			t.Errorf("%+v", row.Report.Machine)
		}
	}
	rep := result[report.Report](t, simulate(t, "queue", append([]string{"capacity", "--min", "4", "--max", "4"}, briefly("--set", "network=lan")...)...))
	if rep.Capacity == nil || len(rep.Capacity.Trials) == 0 || rep.Machine.Adapter != "./adapter.ts" {
		t.Errorf("%s %q %+v", rep.Verdict, rep.Reasons, rep.Capacity)
	}
}

// serve starts the queue example's server by hand, and returns its URL.
func serve(t *testing.T) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || free.Close() != nil {
		t.Fatal(err)
	}
	server := inExample(t, "queue", "node", "--input-type=module", "-e", "await import('./server.mjs'); setImmediate(console.log)")
	server.Env = append(server.Env, fmt.Sprint("PORT=", free.Addr().(*net.TCPAddr).Port))
	ready, err := server.StdoutPipe()
	if err != nil || server.Start() != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	if _, err := ready.Read(make([]byte, 1)); err != nil {
		t.Fatal(err, server.Stderr)
	}
	return "ws://" + free.Addr().String()
}

func TestShardsShareAServerThatIsAlreadyRunning(t *testing.T) {
	t.Parallel()
	url, out, start := serve(t), t.TempDir(), time.Now().Add(5*time.Second)
	shard := func(index int, folder string, start time.Time) *exec.Cmd {
		cmd := simulate(t, "queue", briefly("--server", url, "--set", "server.command=[never-started]", "--shard", fmt.Sprint(index, "/2"),
			"--shard-start", start.Format(time.RFC3339), "--out", filepath.Join(out, folder))...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return cmd
	}
	for _, cmd := range []*exec.Cmd{shard(0, "first", start), shard(1, "second", start), shard(1, "late", start.Add(time.Second))} {
		_ = cmd.Wait() // the merge tells
	}
	for _, other := range []string{"second", "late"} {
		folders := []string{filepath.Join(out, "first"), filepath.Join(out, other)}
		rep := result[report.Report](t, simulate(t, "queue", append([]string{"report", "--json"}, folders...)...))
		requireClean(t, &rep, 4)
		// On a busy machine a shard can miss its time, and the merge must then say so too.
		var began []time.Time
		for _, folder := range folders {
			text, _ := os.ReadFile(filepath.Join(folder, "report.json"))
			var one report.Report
			if err := json.Unmarshal(text, &one); err != nil || one.Shard.Began.Before(start.Add(-time.Second)) {
				t.Fatal(err, one.Shard)
			}
			began = append(began, one.Shard.Began)
		}
		apart := began[0].Sub(began[1]).Abs() > 200*time.Millisecond
		if doubted := strings.Contains(fmt.Sprint(rep.Validity.Doubts), "--shard-start"); doubted != apart || rep.Cost.ServerCPUS != nil {
			t.Errorf("began at %v, with the doubts %q and the cost %+v", began, rep.Validity.Doubts, rep.Cost)
		}
	}
}
