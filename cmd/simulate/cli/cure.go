package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/base/shell"
	"simulate.example/simulate/internal/command/cure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

func (a *app) cureCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cure SCENARIO",
		Short: "Try the changes that may cure the mispredictions, and rank those that do",
		Long: `Find what a game's mispredictions come from, try each change that may help in
virtual time, and list those that do, with what they cost. The best is confirmed
on seeds that did not choose it. None of your files is changed.

Exits 0 if there is a cure or nothing to cure, 1 if nothing helps, and 4 if it cannot tell.`,
		Example: `  simulate cure scenario.yaml
  simulate cure arena --bots 50 --set network=mobile --json`,
	}
	flags := addScenarioFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := cure.Plan{
			Read: func(overrides ...string) (*scenarios.Scenario, error) {
				return scenarios.Load(args[0], slices.Concat(flags.overrides, overrides)...)
			},
			Load: func(ctx context.Context, s *scenarios.Scenario) (*game.Game, error) {
				return load.Game(ctx, s, a.worlds)
			},
			Run: func(ctx context.Context, g *game.Game, checked *report.Check) (*report.Report, error) {
				return run.Virtual(ctx, g, run.Options{Checked: checked})
			},
			Progress: a.stderr,
		}.Execute(cmd.Context())
		switch {
		case err != nil:
			return err
		case flags.json:
			err = a.printJSON(result)
		default:
			err = result.WriteText(a.stdout, shell.Scenario(args[0], flags.overrides))
		}
		return cmp.Or(err, exitWith(result.Verdict.ExitCode(), nil))
	}
	return cmd
}
