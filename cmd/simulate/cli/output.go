package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
)

// standardOutput is the real one. Main points os.Stdout elsewhere.
var standardOutput = os.Stdout

// output is standard output. It holds back a failure to write until the end, so
// that a command still saves its results and stops its processes.
type output struct {
	file   *os.File
	mutex  sync.Mutex
	failed error
}

func (o *output) Write(data []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.failed == nil {
		_, o.failed = o.file.Write(data)
	}
	return len(data), nil
}

// settle reports lost output and returns the final exit code. A reader that
// left early, as head does, had what it wanted, so the code stands.
func (o *output) settle(code int, stderr io.Writer) int {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	switch {
	case o.failed == nil:
		return code
	case errors.Is(o.failed, syscall.EPIPE):
		fmt.Fprintln(stderr, "standard output was closed before the result was written in full")
		return code
	}
	fmt.Fprintln(stderr, "the result was not written in full:", o.failed)
	if code == exitPass {
		return exitBadInput
	}
	return code
}

// printJSON writes a command's result for --json.
func (a *app) printJSON(result any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
