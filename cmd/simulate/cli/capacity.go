package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/capacity"
	"simulate.example/simulate/internal/figure"
	"simulate.example/simulate/report"
)

// trialLength is the longest that a trial measures, unless the command line says otherwise.
const trialLength = 8 * time.Second

func (a *app) capacityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capacity SCENARIO",
		Short: "Find the most bots that the server holds",
		Long: `Find the most bots that hold the scenario's thresholds, by live trials on fresh
servers: doubling, then bisecting, then repeating both ends of the bracket.

Unless the scenario limits them itself, a trial also needs under 1% of its ticks
to overrun, its ticks less than one period late at p99, and its snapshots under
100 ms older at p99 than the slowest round trip. A trial measures for at most 8s,
unless --duration is given. With server.room_size, the search adds whole rooms.`,
		Example: `  simulate capacity arena
  simulate capacity scenario.yaml --min 50 --max 2000 --out tonight`,
	}
	flags := takeScenario(cmd)
	var options capacity.Options
	cmd.Flags().IntVar(&options.Min, "min", 1, "try no fewer than `N` bots")
	cmd.Flags().IntVar(&options.Max, "max", 10_000, "try no more than `N` bots")
	cmd.Flags().DurationVar(&options.Stall, "stall", 100*time.Millisecond, "time the recovery from a stall of this `TIME` at the capacity; 0 skips it")
	out := cmd.Flags().String("out", "", "keep the result in `DIR`: its reports and page")
	remote, watching := takeRemoteFlags(cmd), takeWatchFlags(cmd)
	remote.takeAdapterFlags(cmd)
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
		if !remote.TellsTicks() {
			notes = append(notes, "With no probe, only the age of snapshots and the scenario's own thresholds limit a trial.")
		}
		if remote.Foreign() && options.Stall > 0 {
			options.Stall, notes = 0, append(notes, "Recovery was not measured: a server with its own loop cannot be stalled.")
		}
		if !remote.allowsStalls && options.Stall > 0 {
			options.Stall, notes = 0, append(notes, "Recovery was not measured: the server was not started with --allow-stalls.")
		}
		options.Run.Log, options.Stall = a.stderr, max(0, options.Stall)
		if !watching.dashboard(flags.json) {
			options.Done = func(t report.Trial) {
				a.notef("%s", figure.Clean(strings.TrimSpace(fmt.Sprintf("trial of %d bots: %s %s", t.Bots, t.Verdict, t.LimitedBy))))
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
		// What meeting a remote server turned up holds for every trial.
		for _, note := range notes {
			if remote.Address != "" && !slices.Contains(rep.Notes, note) {
				rep.Notes = append(rep.Notes, note)
			}
		}
		return a.conclude(rep, flags.json, *out)
	}
	return cmd
}
