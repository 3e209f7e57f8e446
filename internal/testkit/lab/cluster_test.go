//go:build lab

package lab

import (
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"simulate.example/simulate/report"
)

// labPod suits a pod to a cluster that has no pod network, DNS or registry.
const labPod = `
spec:
  hostNetwork: true
  dnsPolicy: Default
  containers:
    - name: shard
      imagePullPolicy: Never
`

func write(t *testing.T, files map[string]string) {
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), fs.ModePerm); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// kube returns the command for four shards of three bots, against a server that it starts.
// Later flags replace earlier ones.
func kube(t *testing.T, scenario string, flags ...string) []string {
	return kubeAt(t, serve(t, "simulate", "serve", scenario), scenario, flags...)
}

func kubeAt(t *testing.T, server []string, scenario string, flags ...string) []string {
	if _, err := os.Stat("pod.yaml"); err != nil {
		write(t, map[string]string{"pod.yaml": labPod})
	}
	return slices.Concat(
		[]string{"simulate", "kube", scenario}, server,
		strings.Fields("--shards 4 --bots 12 --duration 3s --set thresholds=null --image simulate.test/simulate:lab --cpu 100m --memory 64Mi --pod-patch pod.yaml"),
		flags)
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(500 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func expectClean(t *testing.T) {
	t.Helper()
	await(t, "the cluster to be left empty", func() bool {
		return must(t, "", "kubectl", "get", "jobs,pods,configmaps,secrets", "--selector=app.kubernetes.io/name=simulate", "--output=name") == ""
	})
}

// expectWhole allows the verdicts that a busy machine can bring about, and no other.
func expectWhole(t *testing.T, rep *report.Report) {
	t.Helper()
	if !slices.Contains([]report.Verdict{report.Pass, report.Fail, report.Inconclusive}, rep.Verdict) || len(rep.Validity.Doubts) > 0 {
		t.Errorf("%s: %q", rep.Verdict, rep.Reasons)
	}
	if rep.Bots.Joined != 12 || rep.Bots.Finished != 12 || !mentions(rep.Notes, "merged from 4 of 4 shards") || mentions(rep.Notes, "another build") {
		t.Errorf("bots %+v, notes %q", rep.Bots, rep.Notes)
	}
	expectFigures(t, rep)
	if _, exact := rep.Histograms["network.rtt_ms"]; !exact {
		t.Error("the histograms were not merged")
	}
}

func expectFigures(t *testing.T, rep *report.Report) {
	t.Helper()
	if rep.Mispredictions == nil || rep.Mispredictions.Judged == 0 || rep.Tick == nil || rep.Tick.Count == 0 {
		t.Errorf("nothing was measured: %+v, %+v", rep.Mispredictions, rep.Tick)
	}
}

func TestFourShards(t *testing.T) {
	t.Chdir(t.TempDir())
	rep := start(t, kube(t, "arena", "--json", "--out", "run")...).report(t)
	expectWhole(t, rep)
	if kept := start(t, "simulate", "report", "run", "--json").report(t); kept.Digest != rep.Digest {
		t.Error("--out kept another report")
	}
	expectClean(t)
}

// skating has a source that leaves no code, a package that only the image has for the pods, and a file that it reads.
var skating = map[string]string{
	"node_modules/pace/index.js": "exports.speed = 6;\n",
	"rules/index.ts":             "export * from './glide';",
	"rules/glide.ts":             "import {speed} from 'pace';\nexport const glide = (steer: number, dt: number) => steer * speed * dt;",
	"game/rink.txt":              "50",
	"game/scenario.yaml": `
world: ./world.ts
schema:
  skaters: {owned: true, fields: {x: f32, steer: f32}, body: {x: x}, intents: [steer]}
`,
	"game/world.ts": `
import {readFileSync} from 'node:fs';
import {glide} from '../rules';
const edge = Number(readFileSync('rink.txt', 'utf8'));
export function world() {
  const skaters = new Set<{x: number; steer: number}>();
  return {
    createBody() { const skater = {x: 0, steer: 0}; skaters.add(skater); return skater; },
    removeBody(skater) { skaters.delete(skater); },
    readPose(skater, into) { into.x = skater.x; },
    writePose(skater, pose) { skater.x = pose.x; },
    applyIntent(_, skater, intent) { skater.steer = intent.steer; },
    step(dt) { for (const skater of skaters) skater.x = Math.min(edge, skater.x + glide(skater.steer, dt)); },
  };
}
`,
}

func TestATypeScriptWorld(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, skating)
	rep := start(t, kube(t, "game/scenario.yaml", "--json")...).report(t)
	expectWhole(t, rep)
	if !strings.HasPrefix(string(rep.World.Runtime), "node") {
		t.Errorf("the world ran in %q", rep.World.Runtime)
	}
	expectClean(t)
}

// measuring waits until the live view shows three measured seconds, and returns the pods.
func measuring(t *testing.T, metrics string) []string {
	t.Helper()
	await(t, "the shards to measure", func() bool {
		answer, err := http.Get("http://" + metrics + "/metrics")
		if err != nil {
			return false
		}
		defer answer.Body.Close() //nolint:errcheck // only read
		text, _ := io.ReadAll(answer.Body)
		return regexp.MustCompile(`measured_seconds\S* ([3-9]|\d\d)`).Match(text)
	})
	return strings.Fields(must(t, "", "kubectl", "get", "pods", "--output=name", "--sort-by=.metadata.name"))
}

func TestAKilledShardKeepsTheOthersData(t *testing.T) {
	t.Chdir(t.TempDir())
	run := start(t, kube(t, "arena", "--json", "--duration", "30s", "--prometheus", "127.0.0.1:9101")...)
	victim := measuring(t, "127.0.0.1:9101")[2]
	id := must(t, "", "kubectl", "get", victim, "--output=jsonpath={.status.containerStatuses[0].containerID}")
	must(t, "", "ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=SIGKILL", strings.TrimPrefix(id, "containerd://"))
	rep := run.report(t)
	if rep.Verdict != report.Inconclusive || !mentions(rep.Reasons, "shard 2: its pod exited with code 137") || rep.Bots.Finished != 9 || rep.Progress.MeasuredS < 29 {
		t.Errorf("%s: %q, bots %+v, %+v", rep.Verdict, rep.Reasons, rep.Bots, rep.Progress)
	}
	expectFigures(t, rep)
	expectClean(t)
}

func TestAnUnschedulableShardKeepsTheOthersData(t *testing.T) {
	t.Chdir(t.TempDir())
	// The node has three of something that each pod needs.
	must(t, "", "kubectl", "patch", "node", "node0", "--subresource=status", "--patch", `{"status": {"capacity": {"simulate.test/seat": 3}, "allocatable": {"simulate.test/seat": 3}}}`)
	write(t, map[string]string{"pod.yaml": labPod + "      resources: {limits: {simulate.test/seat: 1}}\n"})
	rep := start(t, kube(t, "arena", "--json", "--shard-wait", "40s")...).report(t)
	if rep.Verdict != report.Inconclusive || !mentions(rep.Reasons, "Insufficient simulate.test/seat") || rep.Bots.Requested != 12 || rep.Bots.Finished != 9 {
		t.Errorf("%s: %q, bots %+v", rep.Verdict, rep.Reasons, rep.Bots)
	}
	expectFigures(t, rep)
	expectClean(t)
}

func TestAMissingImage(t *testing.T) {
	t.Chdir(t.TempDir())
	rep := start(t, kube(t, "arena", "--json", "--image", "simulate.test/absent:lab")...).report(t)
	if rep.Verdict != report.Inconclusive || !mentions(rep.Reasons, "ErrImageNeverPull") {
		t.Errorf("%s: %q", rep.Verdict, rep.Reasons)
	}
	expectClean(t)
}

// Only a shard that trusts the certificate gets as far as having its token refused.
func TestAnAuthorityAndAWrongToken(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, "", strings.Fields("openssl req -x509 -newkey ed25519 -nodes -subj /CN=lab -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem")...)
	must(t, "another", "kubectl", "create", "secret", "generic", "wrong", "--from-file=token=/dev/stdin")
	address := serve(t, "simulate", "serve", "runner", "--cert", "cert.pem", "--key", "key.pem")[:2]
	rep := start(t, kubeAt(t, address, "runner", "--json", "--ca", "cert.pem", "--secret", "wrong")...).report(t)
	if rep.Verdict != report.Unreachable || !mentions(rep.Reasons, "the server refused") || !mentions(rep.Reasons, "token") {
		t.Errorf("%s: %q", rep.Verdict, rep.Reasons)
	}
	expectClean(t)
}

func TestCtrlC(t *testing.T) {
	t.Chdir(t.TempDir())
	run := start(t, kube(t, "arena", "--json", "--duration", "10m", "--prometheus", "127.0.0.1:9102")...)
	measuring(t, "127.0.0.1:9102")
	// A terminal signals the whole process group.
	if err := syscall.Kill(-run.Process.Pid, syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	rep := run.report(t)
	if _, exact := rep.Histograms["network.rtt_ms"]; rep.Verdict != report.Interrupted || !exact || rep.Bots.Joined != 12 {
		t.Errorf("%s: %q, bots %+v, the shards' last reports came: %v", rep.Verdict, rep.Reasons, rep.Bots, exact)
	}
	expectFigures(t, rep)
	expectClean(t)
}

func TestAPrintedManifest(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, token, "kubectl", "create", "secret", "generic", "mine", "--from-file=token=/dev/stdin")
	manifest := must(t, "", kube(t, "runner", "--print", "--secret", "mine")...)
	job := regexp.MustCompile(`job.batch/(\S+)`).FindStringSubmatch(must(t, manifest, "kubectl", "create", "--filename=-"))[1]
	expectWhole(t, start(t, "simulate", "kube", "follow", job, "--json").report(t))
	must(t, manifest, "kubectl", "delete", "--filename=-")
	expectClean(t)
}
