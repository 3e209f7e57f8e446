package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/output/jsonschema"
	"simulate.example/simulate/scenarios"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "schema scenario|report",
		Short:     "Print the JSON Schema of scenario files or of report.json",
		Example:   "  simulate schema scenario > scenario.schema.json",
		ValidArgs: []cobra.Completion{"scenario", "report"},
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case slices.Equal(args, []string{"scenario"}):
				return a.printJSON(scenarios.JSONSchema())
			case slices.Equal(args, []string{"report"}):
				schema, err := jsonschema.Report()
				if err != nil {
					return err
				}
				return a.printJSON(schema)
			}
			return errors.New("name one schema: scenario or report")
		},
	}
}
