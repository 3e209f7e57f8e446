package kube

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"simulate.example/simulate/report"
)

// pollEvery is a variable so that tests need not wait.
var pollEvery = time.Second

// rereads is how often the log of a pod that has ended is asked for before its report is given up.
const rereads = 3

// Watch follows one Job. Its Report may be called meanwhile.
type Watch struct {
	Kubectl Kubectl
	// Wait is how long a pod may take to start.
	Wait time.Duration
	// Scenario, if set, names the run in its reports in place of the pods' path to it.
	Scenario string
	// Log is told what happens to the pods.
	Log io.Writer

	leftBehind string
	readers    sync.WaitGroup

	mutex  sync.Mutex
	shards []*shard
	// blind is why the pods cannot be listed, while that lasts.
	blind string
}

// shard is what is known of one.
type shard struct {
	index int
	// pod is the name of its pod, once that has started.
	pod     string
	reading bool
	// lateReads counts those begun after the pod had ended.
	lateReads int
	latest    *report.Report
	number    int
	// readUpTo is when its latest report was logged, by its node's clock.
	readUpTo time.Time
	// lastWords are the last lines of its log that were no report.
	lastWords []string
	// obstacle is why it has not started yet, and failure why it was given up.
	obstacle, failure string
}

func (s *shard) finished() bool { return s.latest != nil && s.latest.Verdict != report.Running }

func (s *shard) pending() bool { return !s.finished() && s.failure == "" }

// follow waits for every shard to finish or fail, calls remove if there is one, and merges.
// A Job with no deadline is followed for as long as it runs.
func (w *Watch) follow(ctx context.Context, job string, count int, deadline time.Duration, remove func()) (*report.Report, error) {
	w.mutex.Lock()
	for index := range count {
		w.shards = append(w.shards, &shard{index: index})
	}
	w.mutex.Unlock()
	reading, stopReading := context.WithCancel(context.WithoutCancel(ctx))
	defer stopReading()

	for begun := time.Now(); ctx.Err() == nil && w.any((*shard).pending); sleep(ctx, max(pollEvery, time.Duration(count)*pollEvery/20)) {
		w.poll(ctx, reading, job, time.Since(begun) > w.Wait)
		if deadline > 0 && time.Since(begun) > deadline {
			w.giveUp(fmt.Sprintf("it had not finished after %v", deadline))
		}
	}
	interrupted := w.any((*shard).pending)
	if remove != nil {
		remove()
		// A shard that is stopped writes its report first.
		for begun := time.Now(); time.Since(begun) < stopGrace && w.any(func(s *shard) bool { return s.pending() && s.reading }); {
			time.Sleep(pollEvery / 10)
		}
	}
	stopReading()
	w.readers.Wait()
	return w.result(interrupted)
}

func sleep(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func (w *Watch) any(is func(*shard) bool) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.ContainsFunc(w.shards, is)
}

func (w *Watch) giveUp(why string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, s := range w.shards {
		if s.pending() {
			w.fail(s, why, w.blind)
		}
	}
}

// poll looks at the pods once. Overdue says that they should all have started.
func (w *Watch) poll(ctx, reading context.Context, job string, overdue bool) {
	pods, err := w.Kubectl.pods(ctx, job)
	var refusal string
	if err == nil && w.any(func(s *shard) bool { return s.pending() && s.pod == "" && pods[s.index] == nil }) {
		refusal = w.Kubectl.lastWarning(ctx, job)
	}
	if ctx.Err() != nil {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err == nil {
		w.blind = ""
	} else if w.blind == "" {
		w.blind = err.Error()
		w.logf("%s; trying again", w.blind)
	}
	for _, s := range w.shards {
		switch p := pods[s.index]; {
		case !s.pending() || s.reading:
		case s.pod == "" && (p == nil || !p.started()):
			w.await(s, p, cmp.Or(w.blind, refusal), overdue)
		case err != nil:
		case p == nil || s.pod != "" && s.pod != p.Metadata.Name:
			w.fail(s, "its pod was deleted")
		case s.lateReads == rereads:
			w.fail(s, p.ending(), strings.Join(s.lastWords, " "))
		default:
			if p.ended() {
				s.lateReads++
			}
			s.pod, s.reading, s.obstacle, s.lastWords = p.Metadata.Name, true, "", nil
			w.readers.Go(func() { w.read(reading, s, p.Metadata.Name) })
		}
	}
}

// await notes why a shard has not started. With no pod, the cluster's refusal is all there is to go by.
func (w *Watch) await(s *shard, p *pod, refusal string, overdue bool) {
	obstacle, hopeless := refusal, false
	if p != nil {
		obstacle, hopeless = p.obstacle()
	}
	switch {
	case hopeless:
		w.fail(s, "its pod cannot start", obstacle)
	case overdue:
		w.fail(s, fmt.Sprintf("its pod had not started after %v", w.Wait), obstacle)
	case obstacle != "" && s.obstacle == "":
		w.logf("shard %d is waiting: %s", s.index, obstacle)
	}
	s.obstacle = obstacle
}

func (w *Watch) fail(s *shard, why ...string) {
	s.failure = strings.Join(slices.DeleteFunc(why, func(part string) bool { return part == "" }), ": ")
	w.logf("shard %d failed: %s", s.index, s.failure)
}

// read follows a pod's log until it ends or breaks. The next poll decides whether to read again.
func (w *Watch) read(ctx context.Context, s *shard, pod string) {
	log, logged := io.Pipe()
	args := []string{"logs", "--follow", "pod/" + pod, "--container=" + container, "--timestamps"}
	if !s.readUpTo.IsZero() { // only a shard's one reader uses it
		args = append(args, "--since-time="+s.readUpTo.Format(time.RFC3339))
	}
	command := w.Kubectl.command(ctx, args...)
	var complaint strings.Builder
	// Ctrl-C must not end the reading of the reports that it brings about.
	command.Stdout, command.Stderr, command.SysProcAttr = logged, &complaint, detached()
	go func() { logged.CloseWithError(command.Run()) }()

	said := func(line string) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		s.lastWords = append(s.lastWords[max(0, len(s.lastWords)-2):], quotable(line))
	}
	readFeed(log, func(number int, rep *report.Report, logged time.Time) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		// A log that is read again repeats up to a second of itself.
		if number > s.number {
			rep.Shard = cmp.Or(rep.Shard, &report.Shard{Count: 1}) // a lone shard reports a whole run
			s.number, s.latest, s.readUpTo = number, rep, logged
		}
	}, said)
	if complaint.Len() > 0 {
		said("kubectl logs: " + complaint.String())
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	s.reading = false
}

func (w *Watch) logf(format string, args ...any) { fmt.Fprintf(w.Log, format+"\n", args...) }
