package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/command/compare"
	"simulate.example/simulate/internal/output/html"
	"simulate.example/simulate/internal/output/rundir"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/report"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report RUN...",
		Short: "Render a kept run again, merge its shards, or show a trend",
		Long: `Print a run that --out kept. Given the shards of one run, merge them first.
Given several whole runs, show their trend.

RUN is a run's folder, its report.json, or a folder of such folders.
The exit code is that of the run's verdict; a trend's is 0.`,
		Example: `  simulate report run
  simulate report shard0 shard1 --out merged
  simulate report nights --out trend`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a run: a folder that --out wrote\nSee: " + cmd.CommandPath() + " --help")
			}
			return nil
		},
	}
	out := cmd.Flags().String("out", "", "write the report's files, or trend.html, into `DIR`")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON, and nothing else, on standard output")
	trend := cmd.Flags().Bool("trend", false, "show a trend even of one run, or of an empty folder, as on a nightly job's first night")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *trend {
			if args = slices.DeleteFunc(args, rundir.IsEmpty); len(args) == 0 {
				a.notef("there are no runs yet, so there is no trend")
				return a.showTrend(nil, "", *asJSON)
			}
		}
		runs, err := rundir.OpenAll(args...)
		if err != nil {
			return err
		}
		rep, shards := runs[0], slices.ContainsFunc(runs, func(run *report.Report) bool { return run.Shard != nil })
		if shards {
			if rep, err = collect.Merge(runs); err != nil {
				return err
			}
			runs = []*report.Report{rep}
		}
		if len(runs) > 1 || *trend {
			return a.showTrend(runs, *out, *asJSON)
		}
		return a.conclude(rep, *asJSON, *out)
	}
	return cmd
}

func (a *app) showTrend(runs []*report.Report, out string, asJSON bool) error {
	slices.SortStableFunc(runs, func(a, b *report.Report) int { return a.Started.Compare(b.Started) })
	if out != "" {
		if err := rundir.Write(out, rundir.File{Name: "trend.html", Write: func(w io.Writer) error { return html.WriteTrend(w, runs, out) }}); err != nil {
			return err
		}
		a.notef("wrote trend.html in %s", out)
	}
	trend := compare.TrendOf(runs)
	if asJSON {
		return a.printJSON(trend)
	}
	return trend.WriteText(a.stdout)
}
