package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

// runCommand is the root command.
func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate SCENARIO",
		Short: "Measure how far a multiplayer game mispredicts, why, and how many players a server holds",
		Long: `Play a game with bots that predict as its real clients do, and report how far
they mispredict, why, and how the server's tick holds up.

SCENARIO is a YAML file or the name of a built-in one.`,
		Example: `  simulate arena
  simulate --bots 200 scenario.yaml
  simulate arena --set network=mobile --json`,
	}
	flags := takeScenario(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := a.loadGame(cmd.Context(), args[0], flags); err != nil {
			return err
		}
		return errors.New("this build cannot run a scenario")
	}
	return cmd
}
