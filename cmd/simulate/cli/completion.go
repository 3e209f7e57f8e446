package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"simulate.example/simulate/scenarios"
)

// completeScenario offers the built-ins and what is in this folder. The shell offers
// files itself only when nothing else fits, and the names of commands often do.
func completeScenario(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	names := scenarios.Builtins()
	entries, _ := os.ReadDir(".") // then there is nothing to offer
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."):
		case entry.IsDir():
			names = append(names, name+"/")
		case filepath.Ext(name) == ".yaml" || filepath.Ext(name) == ".yml" || filepath.Ext(name) == ".wasm" || scenarios.IsModule(name) || scenarios.IsLua(name):
			names = append(names, name)
		}
	}
	// Inside a folder, the shell takes over.
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) || strings.Contains(typed, "/") })
	if len(names) == 1 && strings.HasSuffix(names[0], "/") {
		return names, cobra.ShellCompDirectiveNoSpace
	}
	return names, cobra.ShellCompDirectiveDefault
}

// completeFlags has each flag offer what its help says that it takes.
func completeFlags(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		complete := cobra.NoFileCompletions
		switch takes, _ := pflag.UnquoteUsage(flag); takes {
		case "", "FILE", "DIR", "PATH":
			return
		case "SCENARIO":
			complete = func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
				return completeScenario(cmd, nil, typed)
			}
		case "CAUSE":
			complete = cobra.FixedCompletions(causeNames(), cobra.ShellCompDirectiveNoFileComp)
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // the flag exists, and has none
	})
	for _, sub := range cmd.Commands() {
		completeFlags(sub)
	}
}
