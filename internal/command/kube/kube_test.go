package kube

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/report"
)

var twoShards = Job{Name: "run", Image: "image", CPU: "1", Memory: "1Gi", Parcel: Parcel{Order: Order{Shards: 2}}}

func (c cluster) launch(ctx context.Context, w *Watch) *report.Report {
	c.Helper()
	var log strings.Builder
	w.Log = &log
	rep, err := w.Launch(ctx, twoShards, token)
	if err != nil {
		c.Fatal(err)
	}
	expectText(c.T, c.file("calls"), "delete --ignore-not-found --wait=false job/run configmap/run secret/run")
	if strings.Contains(c.file("calls")+log.String(), token) {
		c.Error("the token was in kubectl's arguments or environment, or was printed")
	}
	return rep
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func expectReport(t *testing.T, rep *report.Report, verdict report.Verdict, snapshots int64, reasons ...string) {
	t.Helper()
	if rep.Verdict != verdict || rep.Network == nil || rep.Network.Totals.Snapshots != snapshots || rep.Bots.Requested != 10 {
		t.Errorf("%s (%q), %+v, %+v; want %s with %d snapshots", rep.Verdict, rep.Reasons, rep.Bots, rep.Network, verdict, snapshots)
	}
	expectText(t, strings.Join(rep.Reasons, "\n"), reasons...)
}

func wholeLog(t *testing.T, index int) string {
	return logOf(t, 1, shardReport(index, report.Running), shardReport(index, report.Pass))
}

func TestLaunchMergesTheShardsAndCleansUp(t *testing.T) {
	c := newCluster(t)
	c.pods(running, running)
	c.put("pod-0", wholeLog(t, 0))
	c.put("pod-1", wholeLog(t, 1))
	c.put("pod-1.broken", wholeLog(t, 1)[:len(wholeLog(t, 1))-100])
	rep := c.launch(t.Context(), &Watch{Kubectl: Kubectl{Context: "far", Namespace: "load"}, Wait: time.Hour, Scenario: "mine.yaml"})
	expectReport(t, rep, report.Pass, 200)
	if rep.Scenario != "mine.yaml" || rep.Shard != nil {
		t.Errorf("the report is of %q, shard %v", rep.Scenario, rep.Shard)
	}
	created := c.file("created")
	expectText(t, created, `"completionMode":"Indexed"`, `"secretKeyRef":{"key":"token","name":"run"}`, base64.StdEncoding.EncodeToString([]byte(token)))
	if owned := strings.Count(created, `"uid":"u-1"`); owned != 2 {
		t.Errorf("the Job owns %d objects, want the Secret and the ConfigMap", owned)
	}
	for call := range strings.Lines(c.file("calls")) {
		expectText(t, call, "--context=far --namespace=load")
	}
}

func TestABrokenLogIsReadOnFromItsLastReport(t *testing.T) {
	c := newCluster(t)
	c.pods(running, running)
	views := logOf(t, 1, slices.Repeat([]*report.Report{shardReport(1, report.Running)}, 50)...)
	c.put("pod-0", logOf(t, 1, shardReport(0, report.Pass)))
	c.put("pod-1.broken", views)
	c.put("pod-1", views+logOf(t, 51, shardReport(1, report.Pass)))
	expectReport(t, c.launch(t.Context(), &Watch{Wait: time.Hour}), report.Pass, 200)
	if lines := strings.Count(c.file("sent"), "\n"); lines != 53 {
		t.Errorf("%d lines were sent for 52 reports, and only one need be sent twice", lines)
	}
}

func TestAJobWithNoDeadlineIsNotGivenUp(t *testing.T) {
	c := newCluster(t)
	c.pods(running, running)
	c.put("pod-0", wholeLog(t, 0))
	c.put("pod-1", wholeLog(t, 1))
	rep, err := (&Watch{Wait: time.Hour, Log: io.Discard}).follow(t.Context(), "run", 2, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	expectReport(t, rep, report.Pass, 200)
}

func TestResourcesThatWereSurelyNotMeant(t *testing.T) {
	for text, want := range map[string]string{"512": "512Mi?", "2": "2Gi?", "512m": "512Mi?", "1Mi": "1Gi?", "512Ki": "512Mi?", "64M": "", "0.5Gi": "", "536870912": "", "5e8": ""} {
		if err := checkMemory(text); (err == nil) != (want == "") || !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("--memory %s: %v", text, err)
		}
	}
	for text, want := range map[string]string{"2Gi": "--cpu 2, or --memory 2Gi?", "500M": "500m?", "2000": "2000m?", "2000m": "", "1.5": ""} {
		if err := checkCPU(text); (err == nil) != (want == "") || !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("--cpu %s: %v", text, err)
		}
	}
}

func TestAShardThatGoesWrongKeepsTheOthersData(t *testing.T) {
	other := shardReport(1, report.Pass)
	other.World.Build = "another"
	for want, second := range map[string]struct {
		status, log string
		wait        time.Duration
		snapshots   int64
	}{
		"shard 1: its pod exited with code 137 (OOMKilled): last words":               {killed, logOf(t, 1, shardReport(1, report.Running)) + "last words\n", time.Hour, 200},
		"shard 1: its pod had not started after 1ns: Unschedulable: Insufficient cpu": {unschedulable, "", 1, 100},
		"shard 1: its pod had not started after 1ns: ImagePullBackOff":                {unpulled, "", 1, 100},
		"shard 1: its pod had not started after 1ns: ErrImagePull":                    {heldBack, "", 1, 100},
		"shard 1: its pod cannot start: InvalidImageName":                             {misnamed, "", time.Hour, 100},
		"shard 1: its pod had not started after 1ns: FailedCreate: exceeded quota":    {"", "", 1, 100},
		"shard 1 did not finish": {running, logOf(t, 1, shardReport(1, report.Interrupted)), time.Hour, 200},
		"shard 1 is left out":    {running, logOf(t, 1, other), time.Hour, 100},
	} {
		t.Run(want, func(t *testing.T) {
			c := newCluster(t)
			if c.pods(running); second.status != "" {
				c.pods(running, second.status)
			}
			c.put("events", `{"items": [{"reason": "FailedCreate", "message": "exceeded quota"}]}`)
			c.put("pod-0", wholeLog(t, 0))
			c.put("pod-1", second.log)
			expectReport(t, c.launch(t.Context(), &Watch{Wait: second.wait}), report.Inconclusive, second.snapshots, want)
		})
	}
}

// whenBothPlay calls then once the live view has both shards.
func whenBothPlay(t *testing.T, w *Watch, then func()) {
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(time.Millisecond) {
			if view := w.Report(); view != nil && view.Bots.Joined == 10 {
				then()
				return
			}
		}
	}()
}

func TestInterruptionWaitsForTheLastReports(t *testing.T) {
	c := newCluster(t)
	c.pods(running, running)
	for index, pod := range []string{"pod-0", "pod-1"} {
		last := shardReport(index, report.Interrupted)
		last.Network.Totals.Snapshots = 150
		c.put(pod, logOf(t, 1, shardReport(index, report.Running)))
		c.put(pod+".stopped", logOf(t, 2, last))
	}
	ctx, interrupt := context.WithCancel(t.Context())
	w := &Watch{Wait: time.Hour}
	whenBothPlay(t, w, interrupt)
	expectReport(t, c.launch(ctx, w), report.Interrupted, 300)
}

func TestADeletedPod(t *testing.T) {
	c := newCluster(t)
	c.pods(running, running)
	c.put("pod-0", wholeLog(t, 0))
	c.put("pod-1", logOf(t, 1, shardReport(1, report.Running)))
	w := &Watch{Wait: time.Hour}
	whenBothPlay(t, w, func() { c.pods(running) })
	expectReport(t, c.launch(t.Context(), w), report.Inconclusive, 200, "shard 1: its pod was deleted")
}

func TestASilentShardIsGivenUpAtTheDeadline(t *testing.T) {
	c := newCluster(t)
	c.pods(running)
	c.put("pod-0", "")
	rep, err := (&Watch{Wait: time.Hour, Log: io.Discard}).follow(t.Context(), "run", 1, 50*time.Millisecond, nil)
	if err != nil || rep.Verdict != report.Inconclusive {
		t.Fatal(rep, err)
	}
	expectText(t, rep.Reasons[0], "shard 0: it had not finished after 50ms")
}

func TestARefusalCleansUpAndHidesTheToken(t *testing.T) {
	c := newCluster(t)
	c.put("refuse", "")
	_, err := (&Watch{Log: io.Discard}).Launch(t.Context(), twoShards, token)
	if err == nil {
		t.Fatal("no error")
	}
	expectText(t, err.Error(), "kubectl create", `"token":"[token]"`)
	expectText(t, c.file("calls"), "delete")
}

func TestTheUsersOwnSecretIsNeitherMadeNorDeleted(t *testing.T) {
	c := newCluster(t)
	c.pods(misnamed, misnamed)
	job := twoShards
	job.Secret = "mine"
	rep, err := (&Watch{Log: io.Discard}).Launch(t.Context(), job, token)
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, rep.Reasons[0], "shard 0 and 1 other: its pod cannot start")
	expectText(t, c.file("created"), `"name":"mine"`)
	if strings.Contains(c.file("created"), `"Secret"`) || strings.Contains(c.file("calls"), "secret/") {
		t.Error(c.file("calls"), c.file("created"))
	}
}
