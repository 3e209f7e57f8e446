package cli

import (
	"os"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/command/drive"
	"simulate.example/simulate/internal/game"
)

// driveCommand is the other end of the module that `simulate init test` writes.
func (a *app) driveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: drive.Command, Hidden: true}
	flags := addScenarioFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return drive.Serve(func() (*game.Game, error) { return a.loadGame(cmd.Context(), args[0], flags) }, os.Stdin, a.stdout)
	}
	return cmd
}
