package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/command/capacity"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/report"
)

// trialLength is the longest that a trial measures, unless the command line says otherwise.
const trialLength = 8 * time.Second

func (a *app) capacityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capacity SCENARIO",
		Short: "Find the most bots that the server holds",
		Long: `Find the most bots with which the server still passes the scenario's thresholds.
Each trial is a live run on a fresh server. The search doubles the bots until a
trial fails, bisects, and then repeats the trials on each side of the limit.

A trial must also meet these limits, unless the scenario sets its own for them:
  - Under 1% of its ticks overrun.
  - At p99, a tick starts less than one period late.
  - At p99, a snapshot's age is under the slowest round trip plus 100 ms.

A trial measures for at most 8s, unless --duration is given. If the scenario sets
server.room_size, the search adds whole rooms.`,
		Example: `  simulate capacity arena
  simulate capacity scenario.yaml --min 50 --max 2000 --out tonight`,
	}
	flags := addScenarioFlags(cmd)
	var options capacity.Options
	cmd.Flags().IntVar(&options.Min, "min", 1, "try no fewer than `N` bots")
	cmd.Flags().IntVar(&options.Max, "max", 10_000, "try no more than `N` bots")
	cmd.Flags().DurationVar(&options.Stall, "stall", 100*time.Millisecond, "at the capacity, stall the server for this `TIME` and measure its recovery; 0 skips this")
	out := cmd.Flags().String("out", "", "keep the result in `DIR`: its reports and page")
	remote, watching := addRemoteFlags(cmd), addWatchFlags(cmd)
	remote.addAdapterFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		g, err := a.loadGame(cmd.Context(), args[0], flags)
		timed := slices.ContainsFunc(flags.overrides, func(override string) bool { return strings.HasPrefix(override, "duration=") })
		if err == nil && !timed && g.Scenario.Duration > trialLength {
			g, err = a.loadGame(cmd.Context(), args[0], flags, "duration="+trialLength.String())
		}
		if err == nil {
			err = prepare(*out)
		}
		if err == nil {
			g, options.Run.Server, err = a.meetServer(cmd.Context(), g, remote)
		}
		if err != nil {
			return err
		}
		notes := g.Notes
		if why := options.Run.Server.Lacks(target.Control); why != "" && options.Stall > 0 {
			options.Stall, notes = 0, append(notes, "Recovery was not measured: "+why+".")
		}
		options.Stall = max(0, options.Stall)
		if !watching.dashboard(flags.json) {
			options.Done = func(t report.Trial) {
				line := fmt.Sprintf("trial of %d bots: %s", t.Bots, t.Verdict)
				if t.LimitedBy != "" {
					line += ", limited by " + string(t.LimitedBy)
				}
				a.notef("%s", figure.Clean(line))
			}
		}
		search, err := capacity.New(g, options)
		if err != nil {
			return err
		}
		var rep *report.Report
		err = a.watch(cmd.Context(), watching, flags.json, search, func(ctx context.Context) (err error) {
			rep, err = search.Run(ctx)
			return err
		})
		if err != nil {
			return err
		}
		if options.Run.Server.Lacks(target.Ticks) != "" {
			notes = append(notes, "Without a probe the server's ticks are not measured, so each trial was judged only on what the bots saw: the server's pace, how late its answers came, and the scenario's own thresholds.")
		}
		// What meeting a remote server turned up holds for every trial.
		for _, note := range notes {
			if _, ours := options.Run.Server.(target.Embedded); !ours && !slices.Contains(rep.Notes, note) {
				rep.Notes = append(rep.Notes, note)
			}
		}
		return a.conclude(rep, flags.json, *out)
	}
	return cmd
}
