package analyze

import (
	"fmt"
	"strings"
	"testing"

	"simulate.example/simulate/report"
)

// toy is one body that steers along x at 0.1 units a step, and a client that
// learns of each step lead steps after predicting it, and then rebases and replays.
type toy struct {
	// steer is the client's input. Default: always 1.
	steer func(step int) float64
	// applied is the input that the server used. Default: the client's.
	applied func(step int) float64
	// shoves are added to the server's x.
	shoves map[int]float64
	// clientSpeed scales the client's moves. Default: 1.
	clientSpeed float64
	// every is the steps between the server's lines. Default: 1.
	every    int
	noInputs bool
}

const (
	toySteps = 300
	lead     = 8
)

func (w toy) traces() (client, server string) {
	if w.steer == nil {
		w.steer = func(int) float64 { return 1 }
	}
	if w.applied == nil {
		w.applied = w.steer
	}
	if w.clientSpeed == 0 {
		w.clientSpeed = 1
	}
	write := func(step int, x, steer float64) string {
		if w.noInputs {
			return fmt.Sprintf(`{"step": %d, "body": "p7", "x": %v}`+"\n", step, x)
		}
		return fmt.Sprintf(`{"step": %d, "body": "p7", "x": %v, "input": {"steer": %v}}`+"\n", step, x, steer)
	}
	truth := make([]float64, toySteps+1)
	for step := 1; step <= toySteps; step++ {
		truth[step] = truth[step-1] + 0.1*w.applied(step) + w.shoves[step]
		if step%max(w.every, 1) == 0 {
			server += write(step, truth[step], w.applied(step))
		}
		known := max(step-lead, 0)
		predicted := truth[known]
		for replayed := known + 1; replayed <= step; replayed++ {
			predicted += 0.1 * w.clientSpeed * w.steer(replayed)
		}
		client += write(step, predicted, w.steer(step))
	}
	return client, server
}

// reversal steers 1 before a step and -1 from it on.
func reversal(at int) func(int) float64 {
	return func(step int) float64 {
		if step < at {
			return 1
		}
		return -1
	}
}

// lines writes steps 1 to count of body "a", with the fields that a function gives.
func lines(count int, fields func(step int) string) string {
	var text strings.Builder
	for step := 1; step <= count; step++ {
		fmt.Fprintf(&text, `{"step": %d, "body": "a", %s}`+"\n", step, fields(step))
	}
	return text.String()
}

func still(count int, fields string) string { return lines(count, func(int) string { return fields }) }

func try(t testing.TB, client, server string, options Options) (*report.Report, error) {
	return Analyze(t.Context(), File{"client.jsonl", strings.NewReader(client)}, File{"server.jsonl", strings.NewReader(server)}, options)
}

func analyze(t testing.TB, client, server string, overrides ...string) *report.Report {
	t.Helper()
	rep, err := try(t, client, server, Options{Overrides: overrides})
	if err != nil {
		t.Fatal(err)
	}
	return rep
}
