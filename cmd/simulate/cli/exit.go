package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"simulate.example/simulate/internal/model/fault"
)

// The exit codes; a verdict has its own ExitCode. A signal gives 128 plus its number.
const (
	exitPass         = 0
	exitFail         = 1
	exitBadInput     = 2
	exitWorldFault   = 3
	exitInconclusive = 4
	exitUnreachable  = 5
)

const exitCodesHelp = `Exit codes:
  0 pass   1 fail   2 bad flags or input   3 world fault
  4 inconclusive   5 server unreachable   129, 130, 143 interrupted
`

const raiseFileLimit = "raise the limit on open files, as with: ulimit -n 4096"

// exitError ends the program with a code. With no err, the command has already said why.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string {
	if e.err == nil {
		return fmt.Sprint("exit ", e.code)
	}
	return e.err.Error()
}

func (e *exitError) Unwrap() error { return e.err }

// exitWith is what a command returns to end with a code. err may be nil.
// Any other error is bad input, unless it holds a world's fault.
func exitWith(code int, err error) error { return &exitError{code, err} }

// finish prints a command's error and returns the exit code.
func (a *app) finish(ctx context.Context, err error) int {
	code := exitPass
	if err != nil {
		code = exitBadInput
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		code, err = exit.code, exit.err
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = context.Cause(ctx)
	}
	if err != nil {
		a.notef("%v", err)
	}
	if errors.Is(err, syscall.EMFILE) {
		a.notef("%s", raiseFileLimit)
	}
	if fault, ok := errors.AsType[*fault.Fault](err); ok {
		code = exitWorldFault
		if fault.Stack != "" {
			a.notef("%s", strings.TrimRight(fault.Stack, "\n"))
		}
	}
	if signal, ok := errors.AsType[interruption](context.Cause(ctx)); ok {
		return signal.exitCode()
	}
	return code
}
