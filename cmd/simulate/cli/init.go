package cli

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/command/drive"
	"simulate.example/simulate/internal/command/starter"
	"simulate.example/simulate/internal/run/target/probe"
)

func (a *app) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init ts|go|c|probe|test [DIR]",
		Short: "Write a small working game and its scenario, to start from",
		Long: `Write a small game and its scenario into DIR, or the current folder.
If any of the files exists, nothing is written.

The Go starter is a module that builds against a checkout of simulate: the one
given by --source, else the one around this folder, else the one that this
program was built from.

The C starter builds as WebAssembly with ` + "`make`" + `, and as a program with ` + "`make world`" + `.

probe writes no game, but the module with which a Node server reports its ticks.
test writes the module with which your own tests in Node step a room by hand.`,
		Example: `  simulate init ts my-game
  simulate init go my-game --source ~/src/simulate`,
		ValidArgs: []cobra.Completion{"ts", "go", "c", "probe", "test"},
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) > 2 || !slices.Contains(cmd.ValidArgs, args[0]) {
				return fmt.Errorf("name a language, ts, go or c, or else probe or test, and at most one folder\nSee: %s --help", cmd.CommandPath())
			}
			return nil
		},
	}
	source := cmd.Flags().String("source", "", "build the Go starter against the checkout of simulate in `DIR`")
	asJSON := cmd.Flags().Bool("json", false, "print the files written as JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		dir, files, program := ".", starter.TypeScript(), "simulate"
		if len(args) == 2 {
			dir = args[1]
		}
		if args[0] == "go" {
			if files, err = starter.Go(*source); err != nil {
				return err
			}
			program = "go run ."
		}
		next := "  %[1]s check scenario.yaml\n  %[1]s scenario.yaml\n"
		if args[0] == "c" {
			files, next = starter.C(), "  make\n"+next
		}
		if args[0] == "probe" {
			files, program = starter.Files{probe.FileName: []byte(probe.Source)}, probe.FileName
			next = "  import { startProbe } from './%s';\n  setInterval(startProbe().wrap(tick), 1000 / 60);\n"
		}
		if args[0] == "test" {
			files, program = starter.Files{drive.ClientFile: []byte(drive.Client)}, drive.ClientFile
			next = "  import { openRoom } from './%s';\n  const t = openRoom('room.ts');\n"
		}
		written, err := files.Write(dir)
		if err != nil {
			return err
		}
		if *asJSON {
			return a.printJSON(map[string][]string{"files": written})
		}
		for _, path := range written {
			fmt.Fprintln(a.stdout, "wrote", figure.Clean(path))
		}
		fmt.Fprintf(a.stdout, "\nNext, in %s:\n", figure.Clean(filepath.Clean(dir)+string(filepath.Separator)))
		fmt.Fprintf(a.stdout, next, program)
		return nil
	}
	return cmd
}
