package cli

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
)

func (a *app) settingsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "settings SCENARIO",
		Short: "Validate a scenario and list its settings, without running it",
		Long: `Validate a scenario against its world and list every setting in effect,
defaults included, by the dotted key that --set and --vary take.`,
		Example: "  simulate settings runner --set network=mobile",
	}
	flags := addScenarioFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		g, err := a.loadGame(cmd.Context(), args[0], flags)
		if err != nil {
			return err
		}
		for _, note := range g.Notes {
			a.notef("%s", note)
		}
		settings := g.Settings()
		if flags.json {
			return a.printJSON(settings)
		}
		for _, key := range slices.Sorted(maps.Keys(settings)) {
			line := key + "=" + settings[key]
			if slices.ContainsFunc([]rune(line), func(r rune) bool { return !strconv.IsPrint(r) }) {
				line = strconv.Quote(line)
			}
			fmt.Fprintln(a.stdout, line)
		}
		return nil
	}
	return cmd
}
