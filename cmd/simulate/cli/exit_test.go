package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"simulate.example/simulate/internal/model/fault"
)

func TestExitCodes(t *testing.T) {
	fault := fmt.Errorf("loading: %w", &fault.Fault{Message: "boom", Stack: "at step\n"})
	for _, c := range []struct {
		err, cause error
		code       int
		said       string
	}{
		{nil, nil, 0, ""},
		{errors.New("bad"), nil, 2, "bad\n"},
		{errors.New("schema.\x1b[2J: bad"), nil, 2, "schema.\uFFFD[2J: bad\n"},
		{exitWith(exitFail, nil), nil, 1, ""},
		{exitWith(exitUnreachable, errors.New("refused")), nil, 5, "refused\n"},
		{exitWith(exitUnreachable, fault), nil, 3, "loading: boom\nat step\n"},
		{context.Canceled, interruption(syscall.SIGINT), 130, "interrupted\n"},
		{exitWith(exitFail, nil), interruption(syscall.SIGTERM), 143, ""},
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		if c.cause != nil {
			cancel(c.cause)
		}
		var said strings.Builder
		if code := (&app{stderr: &said}).finish(ctx, c.err); code != c.code || said.String() != c.said {
			t.Errorf("%v: got %d and %q, want %d and %q", c.err, code, said.String(), c.code, c.said)
		}
		cancel(nil)
	}
}

func TestClosedOutputKeepsTheVerdict(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no EPIPE")
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := reader.Close(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = writer.Close() })
	stdout := &output{file: writer}
	if _, err := fmt.Fprintln(stdout, "PASS"); err != nil {
		t.Errorf("the command was stopped by %v", err)
	}
	var said strings.Builder
	if code := stdout.settle(exitPass, &said); code != exitPass || !strings.Contains(said.String(), "closed") {
		t.Errorf("got %d and %q", code, said.String())
	}
}
