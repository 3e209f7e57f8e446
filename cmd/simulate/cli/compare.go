package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/command/compare"
	"simulate.example/simulate/internal/output/rundir"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/report"
)

func (a *app) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare BASE NEW",
		Short: "Compare two runs, and say whether a difference is a regression or noise",
		Long: `Compare two kept runs, with an interval for each change, and exit 1 on a regression.

BASE and NEW are each a run's folder, its report.json, or a folder of repeats.
Wall-clock figures are compared only between runs on one kind of machine.`,
		Example: `  simulate compare main branch
  simulate compare main branch --tolerance 25% --markdown`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("name two runs; for repeats, put each side's runs in one folder\nSee: " + cmd.CommandPath() + " --help")
			}
			return nil
		},
	}
	tolerance := compare.DefaultTolerance
	cmd.Flags().Func("tolerance", fmt.Sprintf("accept a change smaller than this `PERCENT` of the base (default %g%%)", tolerance*100), func(text string) error {
		number, isPercent := strings.CutSuffix(text, "%")
		percent, err := strconv.ParseFloat(number, 64)
		if tolerance = percent / 100; err != nil || !isPercent || !(percent >= 0 && percent <= 1000) {
			return errors.New("write a percentage from 0% to 1000%")
		}
		return nil
	})
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON, and nothing else, on standard output")
	asMarkdown := cmd.Flags().Bool("markdown", false, "print the result as Markdown, for a pull request")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		base, err := openSide(args[0])
		if err != nil {
			return err
		}
		next, err := openSide(args[1])
		if err != nil {
			return err
		}
		result := compare.Runs(base, next, tolerance)
		switch {
		case *asJSON:
			err = a.printJSON(result)
		case *asMarkdown:
			err = result.WriteMarkdown(a.stdout)
		default:
			err = result.WriteText(a.stdout)
		}
		if err != nil {
			return err
		}
		return exitWith(result.Verdict.ExitCode(), nil)
	}
	return cmd
}

// openSide reads one side of a comparison. Shards are one run, not repeats.
func openSide(path string) ([]*report.Report, error) {
	runs, err := rundir.OpenAll(path)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if run.Shard != nil {
			merged, err := collect.Merge(runs)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			return []*report.Report{merged}, nil
		}
	}
	return runs, nil
}
