package cli

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/run/target"
	"simulate.example/simulate/internal/sys/tune"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// earlierCheck is set by tests that start many runs of one world.
var earlierCheck *report.Check

// runCommand is the root command.
func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate SCENARIO",
		Short: "Measure how far a multiplayer game mispredicts, why, and how many players a server holds",
		Long: `Play a game with bots that predict as its real clients do, and report how far
they mispredict, why, and how the server's tick holds up.

SCENARIO is a YAML file, the name of a built-in one, or a TypeScript or
JavaScript file that exports the functions spawn and step.`,
		Example: `  simulate arena
  simulate game.ts
  simulate --bots 200 scenario.yaml
  simulate arena --set network=mobile --json`,
	}
	flags := addScenarioFlags(cmd)
	options := run.Options{Checked: earlierCheck}
	cmd.Flags().BoolVar(&options.Virtual, "virtual", false, "run in virtual time: repeatable and fast, with no wall-clock figures")
	strict := addStrictFlag(cmd)
	remote := addRemoteFlags(cmd)
	remote.addAdapterFlags(cmd)
	addShardFlags(cmd, &options.Shard)
	cmd.MarkFlagsMutuallyExclusive("virtual", "adapter")
	cmd.MarkFlagsMutuallyExclusive("virtual", "server")
	var out string
	cmd.Flags().StringVar(&out, "out", "", "keep the run in `DIR`: its reports, page and recording")
	watching := addWatchFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		g, err := a.loadGame(cmd.Context(), args[0], flags)
		if err != nil {
			return err
		}
		running := remote.Address != "" || !options.Virtual && g.Scenario.ServerURL != "" && len(g.Scenario.ServerCommand) == 0
		if err := options.Shard.Check(g.Scenario.Bots, running); err != nil {
			return err
		}
		if err := prepare(out); err != nil {
			return err
		}
		if options.Virtual && remote.Remote == (target.Remote{}) {
			options.Server = target.Embedded{}
		} else if g, options.Server, err = a.meetServer(cmd.Context(), g, remote); err != nil {
			return err
		}
		draft, err := startRecording(g, &options, out, options.Server.Lacks(target.Journal) != "" || running)
		if err != nil {
			return err
		}
		if draft != nil {
			defer draft.Discard()
		}
		if options.Virtual {
			tune.HeapForBots() // here, since a virtual run may also be part of a user's test
		}
		session := run.New(g, options)
		var rep *report.Report
		err = a.watch(cmd.Context(), watching, flags.json, session, func(ctx context.Context) (err error) {
			rep, err = session.Run(ctx)
			return err
		})
		if err != nil {
			return err
		}
		if *strict {
			verdict.Strict(rep)
		}
		if draft != nil {
			return a.concludeRecorded(rep, flags.json, out, g, draft, recording.EpisodesOf(g, session.Worst()))
		}
		return a.conclude(rep, flags.json, out)
	}
	return cmd
}

func addStrictFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("strict", false, "be inconclusive if a threshold is skipped, as those on wall-clock figures are in virtual time")
}

// childGrace is how long the embedded server outlives a signal. Ctrl-C reaches the
// whole process group, and the parent still wants the end of the server's account.
const childGrace = 2 * time.Second

// childCommand is the embedded server, which a live run starts.
func (a *app) childCommand() *cobra.Command {
	return &cobra.Command{
		Use: target.ChildCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			context.AfterFunc(cmd.Context(), func() {
				time.Sleep(childGrace)
				os.Exit(a.finish(cmd.Context(), nil))
			})
			return target.ServeChild(os.Stdin, a.stdout, func(ctx context.Context, s *scenarios.Scenario) (*game.Game, error) {
				return load.Game(ctx, s, a.worlds)
			})
		},
	}
}
