package kube

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/report"
)

// fakeKubectl answers from the files of its folder, and notes its calls there.
// Each line of a log is a second after the last. A log's "stopped" part comes once the Job has been deleted.
const fakeKubectl = `#!/bin/sh
cd "$(dirname "$0")"
echo "$* $SIMULATE_TOKEN" >>calls
case "$1 $2" in
"create "*)
	tee -a created >last
	if [ -f refuse ] && grep -q '"Secret"' last; then cat last >&2; exit 1; fi
	echo '{"metadata": {"name": "run", "uid": "u-1"}}' ;;
"get pods") cat pods ;;
"get events") cat events ;;
"logs --follow")
	log=${3#pod/}
	since=$(echo "$*" | sed -n 's/.*--since-time=\([^ ]*\)Z.*/\1/p')
	stamped() { awk -v since="$since" '{ at = sprintf("2030-01-01T00:%02d:%02d.5Z", NR / 60, NR % 60) } at >= since { print at, $0 }' $1 | tee -a sent; }
	if [ -f $log.broken ]; then stamped $log.broken; rm $log.broken; exit 1; fi
	stamped $log
	if [ -f $log.stopped ]; then
		until [ -f deleted ]; do sleep 0.02; done
		cat $log.stopped
	fi ;;
"delete "*) touch deleted ;;
esac
`

const token = "s3cret-token"

type cluster struct {
	*testing.T
	dir string
}

func newCluster(t *testing.T) cluster {
	if runtime.GOOS == "windows" {
		t.Skip("the fake kubectl is a shell script")
	}
	c := cluster{t, t.TempDir()}
	c.put("kubectl", fakeKubectl)
	t.Setenv("PATH", c.dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv(tokenVariable, token)
	pollEvery = 10 * time.Millisecond
	return c
}

func (c cluster) put(name, text string) { writeFile(c.T, filepath.Join(c.dir, name), text) }

func writeFile(t *testing.T, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func (c cluster) file(name string) string {
	text, _ := os.ReadFile(filepath.Join(c.dir, name))
	return string(text)
}

// The statuses of a pod.
const (
	running       = `{"phase": "Running", "containerStatuses": [{"name": "shard", "state": {"running": {}}}]}`
	killed        = `{"phase": "Failed", "containerStatuses": [{"name": "shard", "state": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}}]}`
	unschedulable = `{"phase": "Pending", "conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "Insufficient cpu"}]}`
	unpulled      = `{"phase": "Pending", "containerStatuses": [{"name": "shard", "state": {"waiting": {"reason": "ImagePullBackOff"}}}]}`
	heldBack      = `{"phase": "Pending", "initContainerStatuses": [{"name": "mesh", "state": {"waiting": {"reason": "ErrImagePull"}}}]}`
	misnamed      = `{"phase": "Pending", "containerStatuses": [{"name": "shard", "state": {"waiting": {"reason": "InvalidImageName"}}}]}`
)

// pods gives shard i a pod named pod-i.
func (c cluster) pods(statuses ...string) {
	var items []string
	for i, status := range statuses {
		items = append(items, fmt.Sprintf(`{"metadata": {"name": "pod-%d", "annotations": {"batch.kubernetes.io/job-completion-index": "%[1]d"}}, "status": %s}`, i, status))
	}
	c.put("pods.new", `{"items": [`+strings.Join(items, ",")+`]}`)
	if err := os.Rename(filepath.Join(c.dir, "pods.new"), filepath.Join(c.dir, "pods")); err != nil {
		c.Error(err)
	}
}

// shardReport is that of one of two shards, of five bots each.
func shardReport(index int, verdict report.Verdict) *report.Report {
	rep := &report.Report{
		Format: report.Format, Verdict: verdict, Mode: report.Live, Shard: &report.Shard{Index: index, Count: 2},
		Settings: map[string]string{"bots": "10"}, Progress: report.Progress{Phase: report.Measuring, MeasuredS: 1, DurationS: 1},
		Bots: report.Bots{Requested: 5, Joined: 5}, World: report.World{PeriodMs: 20},
		Network: &report.Network{Totals: report.Traffic{Snapshots: 100}},
	}
	if verdict != report.Running {
		rep.Progress.Phase, rep.Bots.Finished = report.Done, 5
	}
	return rep
}

func logOf(t testing.TB, first int, reports ...*report.Report) string {
	var log bytes.Buffer
	for i, rep := range reports {
		if err := writeReport(&log, first+i, rep); err != nil {
			t.Fatal(err)
		}
	}
	return log.String()
}
