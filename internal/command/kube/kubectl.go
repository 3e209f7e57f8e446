package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"simulate.example/simulate/internal/base/figure"
)

// tokenVariable holds the server's token, here and in the pods.
const tokenVariable = "SIMULATE_TOKEN"

// callTimeout bounds every call but those that follow a log.
const callTimeout = time.Minute

// Kubectl is the user's kubectl. An empty field leaves the choice to its configuration.
type Kubectl struct {
	Context, Namespace string
}

func (k Kubectl) command(ctx context.Context, args ...string) *exec.Cmd {
	if k.Context != "" {
		args = append(args, "--context="+k.Context)
	}
	if k.Namespace != "" {
		args = append(args, "--namespace="+k.Namespace)
	}
	command := exec.CommandContext(ctx, "kubectl", args...)
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, tokenVariable+"=") })
	command.WaitDelay = time.Second
	return command
}

func (k Kubectl) run(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	limited, cancel := context.WithTimeoutCause(ctx, callTimeout, fmt.Errorf("no answer in %v", callTimeout))
	defer cancel()
	var complaint strings.Builder
	command := k.command(limited, args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &complaint
	output, err := command.Output()
	switch {
	case err == nil:
		return output, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("kubectl is not on PATH; install it, or use --print and create the manifest some other way")
	case limited.Err() != nil:
		return nil, fmt.Errorf("kubectl %s: %w", args[0], context.Cause(limited))
	}
	return nil, fmt.Errorf("kubectl %s: %s", args[0], cmp.Or(quotable(complaint.String()), err.Error()))
}

// exchange is run with JSON each way. A nil input sends nothing.
func (k Kubectl) exchange(ctx context.Context, input object, output any, args ...string) (err error) {
	var data []byte
	if input != nil {
		if data, err = json.Marshal(input); err != nil {
			return err
		}
	}
	if data, err = k.run(ctx, data, args...); err != nil {
		return err
	}
	if err := json.Unmarshal(data, output); err != nil {
		return fmt.Errorf("kubectl %s: cannot read its answer: %w", args[0], err)
	}
	return nil
}

// quotable makes a cluster's words fit to show. A refusal may quote the Secret that it refuses.
func quotable(text string) string {
	if token := strings.TrimSpace(os.Getenv(tokenVariable)); token != "" {
		text = strings.NewReplacer(token, "[token]", base64.StdEncoding.EncodeToString([]byte(token)), "[token]").Replace(text)
	}
	return figure.Clip(strings.Join(strings.Fields(text), " "), 600)
}
