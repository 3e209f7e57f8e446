package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// pod is what we read of one.
type pod struct {
	Metadata struct {
		Name        string
		Annotations map[string]string
	}
	Status struct {
		Phase string
		explanation
		Conditions []struct {
			Type, Status string
			explanation
		}
		InitContainerStatuses, ContainerStatuses []struct {
			Name  string
			State containerState
		}
	}
}

type containerState struct {
	Waiting    *explanation
	Running    *struct{}
	Terminated *struct {
		explanation
		ExitCode int
	}
}

type explanation struct{ Reason, Message string }

func (e explanation) String() string {
	return quotable(strings.Trim(e.Reason+": "+e.Message, ": "))
}

// pods returns a job's pods by shard.
func (k Kubectl) pods(ctx context.Context, job string) (map[int]*pod, error) {
	var list struct{ Items []pod }
	err := k.exchange(ctx, nil, &list, "get", "pods", "--selector=batch.kubernetes.io/job-name="+job, "--output=json")
	pods := map[int]*pod{}
	for _, p := range list.Items {
		if index, err := strconv.Atoi(p.Metadata.Annotations["batch.kubernetes.io/job-completion-index"]); err == nil {
			pods[index] = &p
		}
	}
	return pods, err
}

// lastWarning is where a cluster says why it made no pod, as for a quota.
func (k Kubectl) lastWarning(ctx context.Context, job string) string {
	var events struct{ Items []explanation }
	err := k.exchange(ctx, nil, &events, "get", "events", "--field-selector=type=Warning,involvedObject.name="+job, "--output=json")
	if err != nil || len(events.Items) == 0 {
		return ""
	}
	return events.Items[len(events.Items)-1].String()
}

func (p *pod) state() containerState {
	for _, status := range p.Status.ContainerStatuses {
		if status.Name == container {
			return status.State
		}
	}
	return containerState{}
}

func (p *pod) started() bool { return p.state().Running != nil || p.ended() }

func (p *pod) ended() bool {
	return p.state().Terminated != nil || p.Status.Phase == "Failed" || p.Status.Phase == "Succeeded"
}

// ending says how a pod that has ended did so.
func (p *pod) ending() string {
	if end := p.state().Terminated; end != nil {
		return fmt.Sprintf("its pod exited with code %d (%s)", end.ExitCode, cmp.Or(p.Status.String(), end.String()))
	}
	return fmt.Sprintf("its pod ended (%s)", cmp.Or(p.Status.String(), p.Status.Phase))
}

// obstacle says what keeps a pod from starting, if anything does, and whether waiting cannot help.
func (p *pod) obstacle() (what string, hopeless bool) {
	for _, condition := range p.Status.Conditions {
		if condition.Type == "PodScheduled" && condition.Status == "False" {
			return condition.String(), false
		}
	}
	// An init container, such as one that a service mesh adds, holds ours back.
	for _, status := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing" {
			return waiting.String(), waiting.Reason == "InvalidImageName" || waiting.Reason == "ErrImageNeverPull"
		}
	}
	return "", false
}
