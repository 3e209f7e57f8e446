// Package kube runs a run's shards as a Kubernetes Indexed Job, through the
// user's kubectl, and merges the reports that they write to their logs. It knows
// nothing of how a shard plays.
package kube

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"simulate.example/simulate/report"
)

// stopGrace is how long a shard that is told to stop has to write its report.
const stopGrace = 15 * time.Second

// NewName returns a name for a Job that no other run has.
func NewName() string { return "simulate-" + strings.ToLower(rand.Text()[:8]) }

// Launch creates the job, follows it to its end and deletes it, also when ctx is
// cancelled. If the job names no Secret, one is made for any token.
func (w *Watch) Launch(ctx context.Context, job Job, token string) (*report.Report, error) {
	made := []string{"job/" + job.Name, "configmap/" + job.Name}
	if job.Secret == "" && token != "" {
		job.Secret, made = job.Name, append(made, "secret/"+job.Name)
	}
	batch, configMap, err := job.objects(ctx, w.Kubectl)
	if err != nil {
		return nil, err
	}
	remove := func() {
		args := append([]string{"delete", "--ignore-not-found", "--wait=false"}, made...)
		if _, err := w.Kubectl.run(context.WithoutCancel(ctx), nil, args...); err != nil {
			w.leftBehind = fmt.Sprintf("%s may be left in the cluster: %v", strings.Join(made, ", "), err)
		}
	}
	dependents := []object{configMap}
	if job.Secret == job.Name {
		// A pod waits for its ConfigMap, so with the Secret first none starts without its token.
		dependents = []object{job.secret(token), configMap}
	}
	if err := w.create(ctx, batch, dependents); err == nil {
		w.logf("created job/%s; waiting for its pods", job.Name)
	} else if ctx.Err() == nil {
		if remove(); w.leftBehind != "" {
			err = fmt.Errorf("%w\n%s", err, w.leftBehind)
		}
		return nil, err
	}
	return w.follow(ctx, job.Name, job.Order.Shards, job.deadline(), remove)
}

// create makes the Job the owner of the rest, so that the cluster removes them all if we are killed.
func (w *Watch) create(ctx context.Context, batch object, dependents []object) error {
	var created struct{ Metadata struct{ Name, UID string } }
	if err := w.Kubectl.exchange(ctx, batch, &created, "create", "--filename=-", "--output=json"); err != nil {
		return err
	}
	for _, dependent := range dependents {
		dependent["metadata"].(object)["ownerReferences"] = []object{
			{"apiVersion": "batch/v1", "kind": "Job", "name": created.Metadata.Name, "uid": created.Metadata.UID},
		}
	}
	list, err := json.Marshal(object{"apiVersion": "v1", "kind": "List", "items": dependents})
	if err == nil {
		_, err = w.Kubectl.run(ctx, list, "create", "--filename=-")
	}
	return err
}

// Attach follows a Job that was created from a printed manifest, and leaves it in the cluster.
func (w *Watch) Attach(ctx context.Context, name string) (*report.Report, error) {
	var batch struct {
		Metadata struct{ Labels map[string]string }
		Spec     struct{ Completions, ActiveDeadlineSeconds int }
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "job.batch/"), "job/")
	if err := w.Kubectl.exchange(ctx, nil, &batch, "get", "job/"+name, "--output=json"); err != nil {
		return nil, err
	}
	if batch.Metadata.Labels[appLabel] != appName || batch.Spec.Completions < 1 || batch.Spec.Completions > MaxShards {
		return nil, errors.New("job/" + name + " is not a run; make its manifest with `simulate kube --print`")
	}
	return w.follow(ctx, name, batch.Spec.Completions, time.Duration(batch.Spec.ActiveDeadlineSeconds)*time.Second, nil)
}
