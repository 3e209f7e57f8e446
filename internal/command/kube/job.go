package kube

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"go.yaml.in/yaml/v4"
)

const (
	// MaxShards bounds the kubectl processes that follow the logs, one for each shard.
	MaxShards = 1000

	appLabel, appName = "app.kubernetes.io/name", "simulate"
	container         = "shard"
	secretKey         = "token"
	// keptFor is how long the cluster keeps a finished Job that nobody deletes.
	keptFor = time.Hour
	// overtime allows for the check of the world, for joining, and for the last report.
	overtime = 2 * time.Minute
)

// Job is a run as the cluster is asked for it.
type Job struct {
	Name, Image string
	// CPU and Memory are what each pod requests, as Kubernetes quantities.
	CPU, Memory string
	// Secret names the Secret that has the server's token. A server behind an adapter may need none.
	Secret string
	// PodPatch is a file with a strategic merge patch for each pod, if any.
	PodPatch string
	// Length is the run's ramp, warm-up and duration together.
	Length time.Duration
	Parcel
}

type object = map[string]any

// deadline allows one wait for the last pod to start, and one for it to wait in vain for the others.
func (j Job) deadline() time.Duration { return 2*j.Order.Wait + j.Length + overtime }

// WriteManifest writes the ConfigMap and the Job as YAML. It never holds the token.
func (j Job) WriteManifest(ctx context.Context, kubectl Kubectl, to io.Writer) error {
	batch, configMap, err := j.objects(ctx, kubectl)
	if err != nil {
		return err
	}
	encoder := yaml.NewEncoder(to)
	encoder.SetIndent(2)
	for _, document := range []object{configMap, batch} {
		if kubectl.Namespace != "" {
			document["metadata"].(object)["namespace"] = kubectl.Namespace
		}
		if err := encoder.Encode(document); err != nil {
			return err
		}
	}
	return encoder.Close()
}

func (j Job) metadata() object {
	return object{"name": j.Name, "labels": object{appLabel: appName, "app.kubernetes.io/instance": j.Name}}
}

func (j Job) objects(ctx context.Context, kubectl Kubectl) (batch, configMap object, err error) {
	order, err := json.MarshalIndent(j.Order, "", "  ")
	if err != nil {
		return nil, nil, err
	}
	binary := object{filesKey: base64.StdEncoding.EncodeToString(j.files)}
	if j.authority != nil {
		binary[authorityKey] = base64.StdEncoding.EncodeToString(j.authority)
	}
	configMap = object{
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": j.metadata(), "immutable": true,
		"data": object{orderKey: string(order)}, "binaryData": binary,
	}
	template, err := j.podTemplate(ctx, kubectl)
	return object{"apiVersion": "batch/v1", "kind": "Job", "metadata": j.metadata(), "spec": object{
		"completionMode": "Indexed", "completions": j.Order.Shards, "parallelism": j.Order.Shards,
		// A shard that fails is not tried again, and does not end the others.
		"backoffLimitPerIndex":    0,
		"activeDeadlineSeconds":   int(j.deadline().Seconds()),
		"ttlSecondsAfterFinished": int(keptFor.Seconds()),
		"template":                template,
	}}, configMap, err
}

func (j Job) podTemplate(ctx context.Context, kubectl Kubectl) (object, error) {
	const mount = "/etc/simulate"
	if err := errors.Join(checkCPU(j.CPU), checkMemory(j.Memory)); err != nil {
		return nil, err
	}
	env := []object{}
	if j.Secret != "" {
		env = append(env, object{"name": tokenVariable, "valueFrom": object{"secretKeyRef": object{"name": j.Secret, "key": secretKey}}})
	}
	pod := object{"apiVersion": "v1", "kind": "Pod", "metadata": j.metadata(), "spec": object{
		"restartPolicy":                 "Never",
		"automountServiceAccountToken":  false,
		"enableServiceLinks":            false,
		"terminationGracePeriodSeconds": int(stopGrace.Seconds()),
		"volumes":                       []object{{"name": "parcel", "configMap": object{"name": j.Name}}},
		"containers": []object{{
			"name": container, "image": j.Image, "args": []string{ShardCommand, mount},
			"env":          env,
			"volumeMounts": []object{{"name": "parcel", "mountPath": mount, "readOnly": true}},
			// No CPU limit: throttled bots run late, which makes a run inconclusive.
			"resources": object{"requests": object{"cpu": j.CPU, "memory": j.Memory}},
			"securityContext": object{
				"allowPrivilegeEscalation": false, "capabilities": object{"drop": []string{"ALL"}},
				"seccompProfile": object{"type": "RuntimeDefault"},
			},
		}},
	}}
	if j.PodPatch != "" {
		var answer json.RawMessage
		var patched object
		err := kubectl.exchange(ctx, pod, &answer, "patch", "--local", "--filename=-", "--patch-file="+j.PodPatch, "--output=json")
		if err == nil {
			err = yaml.Unmarshal(answer, &patched) // which keeps whole numbers whole
		}
		if err != nil {
			return nil, fmt.Errorf("--pod-patch %s: %w", j.PodPatch, err)
		}
		for key := range patched {
			if pod[key] == nil {
				return nil, fmt.Errorf("--pod-patch %s: a pod has no %q; put it under spec or metadata", j.PodPatch, key)
			}
		}
		pod = patched
	}
	metadata, _ := pod["metadata"].(object)
	delete(metadata, "name")
	return object{"metadata": metadata, "spec": pod["spec"]}, nil
}

func (j Job) secret(token string) object {
	return object{"apiVersion": "v1", "kind": "Secret", "metadata": j.metadata(), "immutable": true, "data": object{secretKey: []byte(token)}}
}
