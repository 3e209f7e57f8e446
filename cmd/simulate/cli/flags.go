package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/scenarios"
)

// scenarioFlags are shared by the commands that take a SCENARIO.
type scenarioFlags struct {
	// overrides are "key=value", in the order given, from --set and its short forms.
	overrides []string
	json      bool
}

// addScenarioFlags makes a command take one SCENARIO and the shared flags.
func addScenarioFlags(cmd *cobra.Command) *scenarioFlags {
	f := &scenarioFlags{}
	override := func(prefix string) func(string) error {
		return func(value string) error {
			if strings.TrimSpace(value) == "" {
				return errors.New("it needs a value")
			}
			f.overrides = append(f.overrides, prefix+value)
			return nil
		}
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Func("bots", "play with `N` bots", override("bots="))
	flags.Func("duration", "measure for this `TIME`, such as 30s", override("duration="))
	flags.Func("seed", "seed the run with `N`", override("seed="))
	flags.Func("set", "override any `KEY=VALUE` by its dotted path, such as network.rtt=150ms; repeatable", override(""))
	flags.BoolVar(&f.json, "json", false, "print the result as JSON, and nothing else, on standard output")
	cmd.Args = oneScenario
	cmd.ValidArgsFunction = completeScenario
	return f
}

// loadGame reads a scenario under the flags and any further overrides, and loads its world.
func (a *app) loadGame(ctx context.Context, name string, f *scenarioFlags, more ...string) (*game.Game, error) {
	if err := checkFileLimit(); err != nil {
		return nil, err
	}
	scenario, err := scenarios.Load(name, slices.Concat(f.overrides, more)...)
	if err != nil {
		return nil, err
	}
	return load.Game(ctx, scenario, a.worlds)
}

func oneScenario(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 1:
		return nil
	case len(args) == 0:
		return fmt.Errorf("name a scenario: a YAML file, a game's .ts or .js file, or one of %s\nSee: %s --help", strings.Join(scenarios.Builtins(), ", "), cmd.CommandPath())
	case cmd.HasSubCommands() && !strings.ContainsAny(args[0], `./\`) && !slices.Contains(scenarios.Builtins(), args[0]):
		var names []string
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				names = append(names, sub.Name())
			}
		}
		return errors.New(suggest.Unknown("command", args[0], names))
	}
	return fmt.Errorf("unexpected argument %q after the scenario; quote a path or value that has spaces\nSee: %s --help", args[1], cmd.CommandPath())
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				names = append(names, flag.Name)
			}
		})
		if nearest := suggest.Nearest(unknown.GetSpecifiedName(), names); nearest != "" {
			return fmt.Errorf("%w; did you mean --%s?", err, nearest)
		}
	}
	return fmt.Errorf("%w\nSee: %s --help", err, cmd.CommandPath())
}
