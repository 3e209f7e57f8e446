package cli

import (
	"errors"
	"io"

	"simulate.example/simulate/internal/output/rundir"
	"simulate.example/simulate/report"
)

// prepare finds out before the work, not after it, that the folder out cannot be written.
func prepare(out string) error {
	if out == "" {
		return nil
	}
	return rundir.Prepare(out)
}

// conclude keeps a report in the folder out, if one is named, prints it, and ends
// with its verdict. A report that could not be saved is still printed.
func (a *app) conclude(rep *report.Report, asJSON bool, out string) error {
	return a.concludeAs(rep.WriteText, rep, asJSON, out)
}

// concludeAs is conclude for a command with a text of its own.
func (a *app) concludeAs(write func(io.Writer) error, rep *report.Report, asJSON bool, out string) (err error) {
	if out != "" {
		err = rundir.Save(out, rep, episodesBeside(rep)...)
	}
	if asJSON {
		write = rep.WriteJSON
	}
	if err := errors.Join(write(a.stdout), err); err != nil {
		return err
	}
	return exitWith(rep.Verdict.ExitCode(), nil)
}
