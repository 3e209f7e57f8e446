package cli

import (
	"io"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/command/replay"
	"simulate.example/simulate/report"
)

func (a *app) replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay RUN",
		Short: "Run a recording again on the current code, and say where it first differs",
		Long: `Run a recording's steps again on the world as it is today. The exit code is 0 if
every body matches bit for bit, and 1 with the first step, body and field that do not.

RUN is a folder that --out wrote. It may also be an episode that explain --save
wrote, which fails for as long as the game mispredicts in it, or the .inputs file
of a hunt, which fails for as long as the check finds the same fault on its inputs.`,
		Example: `  simulate replay run
  simulate replay run --set world=./rewrite.ts
  simulate replay ledge.episode
  simulate replay random-3fa9c2.inputs`,
	}
	kept := addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if isTrail(args[0]) {
			return a.replayTrail(cmd.Context(), args[0], kept)
		}
		defer kept.close()
		if err := kept.open(args[0]); err != nil {
			return err
		}
		g, err := a.today(cmd.Context(), kept)
		if err != nil {
			return err
		}
		result, err := replay.Run(cmd.Context(), g, kept.Recording)
		if err != nil {
			return err
		}
		return a.concludeReplay(result, result.Verdict, kept.json)
	}
	return cmd
}

// concludeReplay prints the result of a replay, and ends with its verdict.
func (a *app) concludeReplay(result interface{ WriteText(io.Writer) error }, verdict report.Verdict, asJSON bool) (err error) {
	if asJSON {
		err = a.printJSON(result)
	} else {
		err = result.WriteText(a.stdout)
	}
	if err != nil {
		return err
	}
	return exitWith(verdict.ExitCode(), nil)
}
