package cli

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/command/analyze"
)

func (a *app) analyzeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "analyze CLIENT SERVER",
		Short: "Report the mispredictions in traces that any engine wrote",
		Long: `Judge what a client predicted against what its server did. Each file is CSV
with a header, or has one JSON object a line:

  {"step": 812, "body": "p7", "x": 1.5, "y": 0, "z": -2, "input": {"steer": 1}}

Any pose channel or state field may appear, and input is optional. If each player
numbers its own inputs, write seq in place of step, and ack on the server. For an
exact count, have the client write each step again when it replays it.`,
		Example: `  simulate analyze client.jsonl server.jsonl
  simulate analyze client.csv server.csv --world game.ts
  simulate analyze client.jsonl server.jsonl --set prediction.epsilon=0.05 --out run
  simulate analyze client.jsonl server.jsonl --set 'thresholds=[mispredictions.rate < 1%]'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("name two traces: the client's, then the server's\nSee: " + cmd.CommandPath() + " --help")
			}
			return nil
		},
	}
	var options analyze.Options
	flags := cmd.Flags()
	flags.StringArrayVar(&options.Overrides, "set", nil, "set prediction.epsilon, server.tick_rate or thresholds, as `KEY=VALUE`; repeatable")
	flags.StringSliceVar(&options.Ignore, "ignore", nil, "skip this `KEY` on every line, such as a timestamp; repeatable")
	flags.StringArrayVar(&options.Types, "type", nil, "compare a field as a type, as `FIELD=TYPE`, such as yaw=degrees; repeatable")
	flags.StringVar(&options.World, "world", "", "prove causes with the step in this `FILE`, a module or a scenario")
	out := flags.String("out", "", "write the report's files into `DIR`")
	asJSON := flags.Bool("json", false, "print the result as JSON, and nothing else, on standard output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var files [2]analyze.File
		for i, name := range args {
			file, err := os.Open(name)
			if err != nil {
				return err
			}
			defer file.Close() //nolint:errcheck // only read
			files[i] = analyze.File{Name: name, Content: file}
		}
		if err := prepare(*out); err != nil {
			return err
		}
		options.Worlds = a.worlds
		started := time.Now()
		rep, err := analyze.Analyze(cmd.Context(), files[0], files[1], options)
		if err != nil {
			return err
		}
		rep.Started = started
		return a.conclude(rep, *asJSON, *out)
	}
	return cmd
}
