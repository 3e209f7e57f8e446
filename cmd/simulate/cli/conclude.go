package cli

import (
	"errors"

	"simulate.example/simulate/internal/rundir"
	"simulate.example/simulate/report"
)

// conclude keeps a report in the folder out, if one is named, prints it, and ends
// with its verdict. A report that could not be saved is still printed.
func (a *app) conclude(rep *report.Report, asJSON bool, out string) (err error) {
	if out != "" {
		err = rundir.Save(out, rep)
	}
	write := rep.WriteText
	if asJSON {
		write = rep.WriteJSON
	}
	if err := errors.Join(write(a.stdout), err); err != nil {
		return err
	}
	return exitWith(rep.Verdict.ExitCode(), nil)
}
