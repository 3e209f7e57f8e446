package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/command/sweep"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/output/rundir"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/report"
)

func (a *app) sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep SCENARIO --vary KEY=A,B,C",
		Short: "Run each value of a setting, and show the results in one table",
		Long: `Run a scenario in virtual time once for each combination of the values given,
and show in one table what each gains and costs. Exits 0 if any combination passes.

With an adapter, the runs are live and against your own server.`,
		Example: `  simulate sweep runner --set network=mobile --vary prediction.input_margin=0,1,2,4
  simulate sweep arena --bots 50 --vary network=lan,mobile --vary seed=1,2,3`,
	}
	plan := sweep.Plan{Progress: a.stderr}
	cmd.Flags().Func("vary", "run each of `KEY=A,B,C`; repeat it for every combination", func(text string) error {
		axis, err := sweep.ParseAxis(text)
		plan.Axes = append(plan.Axes, axis)
		return err
	})
	cmd.Flags().StringArrayVar(&plan.Show, "show", nil, "add a column for the report's figure at `PATH`; repeatable")
	flags := addScenarioFlags(cmd)
	virtual := cmd.Flags().Bool("virtual", true, "run in virtual time, even if the scenario has an adapter")
	strict := addStrictFlag(cmd)
	remote := addRemoteFlags(cmd)
	remote.addAdapterFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("virtual", "server")
	cmd.MarkFlagsMutuallyExclusive("virtual", "adapter")
	out := cmd.Flags().String("out", "", "keep each run's reports in `DIR`/1, DIR/2 and so on")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(plan.Axes) == 0 {
			return errors.New("say what to vary, such as --vary prediction.input_margin=0,2,4")
		}
		live := func(g *game.Game) bool {
			adapted := remote.Adapter != nil || g.Scenario.Adapter.String() != ""
			return adapted && (!*virtual || !cmd.Flags().Changed("virtual"))
		}
		play := func(ctx context.Context, g *game.Game) (_ *report.Report, err error) {
			options := run.Options{Virtual: !live(g)}
			if live(g) {
				if g, options.Server, err = a.meetServer(ctx, g, remote); err != nil {
					return nil, err
				}
			}
			rep, err := run.New(g, options).Run(ctx)
			if err == nil && *strict {
				verdict.Strict(rep)
			}
			return rep, err
		}
		plan.Load = func(ctx context.Context, overrides ...string) (*game.Game, error) {
			g, err := a.loadGame(ctx, args[0], flags, overrides...)
			if err == nil && !live(g) && (!*virtual || remote.Remote != target.Remote{}) {
				err = errors.New("with no adapter, a sweep runs only in virtual time; for live figures, run each value and use simulate compare")
			}
			return g, err
		}
		runs := 0
		plan.Run = func(ctx context.Context, g *game.Game) (*report.Report, error) {
			if runs++; *out == "" {
				return play(ctx, g)
			}
			dir := filepath.Join(*out, strconv.Itoa(runs))
			if err := rundir.Prepare(dir); err != nil {
				return nil, err
			}
			rep, err := play(ctx, g)
			if err == nil {
				err = rundir.Save(dir, rep)
			}
			return rep, err
		}
		result, err := plan.Execute(cmd.Context())
		switch {
		case result == nil:
			return err
		case flags.json:
			err = errors.Join(err, a.printJSON(result))
		default:
			err = errors.Join(err, result.WriteText(a.stdout))
		}
		return cmp.Or(err, exitWith(result.Verdict.ExitCode(), nil))
	}
	return cmd
}
