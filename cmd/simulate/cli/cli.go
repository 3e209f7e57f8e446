// Package cli is the simulate command line. It turns flags into calls and
// results into exit codes, and knows nothing of how a run works.
package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/world"
)

// app is what every command works with.
type app struct {
	// worlds are those compiled into this program, beside the built-in ones.
	worlds         []world.Definition
	stdout, stderr io.Writer
}

// commands lists the subcommands, in the order that help shows them.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.checkCommand(),
		a.initCommand(),
		a.capacityCommand(),
		a.explainCommand(),
		a.cureCommand(),
		a.replayCommand(),
		a.compareCommand(),
		a.reportCommand(),
		a.sweepCommand(),
		a.analyzeCommand(),
		a.serveCommand(),
		a.kubeCommand(),
		a.kubeShardCommand(),
		a.driveCommand(),
		a.settingsCommand(),
		a.childCommand(),
		a.schemaCommand(),
	}
}

// Main runs the command that the program's arguments name, and exits. A
// scenario's `world:` key can name any of the given worlds. What they print
// goes to standard error.
func Main(worlds ...world.Definition) {
	if os.Getenv(onlyStart) != "" {
		os.Exit(exitPass)
	}
	ctx := watchSignals()
	stdout := &output{file: standardOutput}
	os.Stdout = os.Stderr
	a := &app{worlds: worlds, stdout: stdout, stderr: os.Stderr}
	a.nameEarlyOutput(ctx)
	err := a.root().ExecuteContext(ctx)
	os.Exit(stdout.settle(a.finish(ctx, err), a.stderr))
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = ""
	root := a.runCommand()
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(a.commands()...)
	completeFlags(root)
	root.SetUsageTemplate(root.UsageTemplate() + "{{if not .HasParent}}\n" + exitCodesHelp + "{{end}}")
	return root
}

// release is set by the linker in a release build.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		// An install from a git URL replaces the module, and only the replacement has a true version.
		return cmp.Or(info.Main.Replace, &info.Main).Version
	}
	return "(devel)"
}

// notef tells the user something beside the result.
func (a *app) notef(format string, args ...any) {
	fmt.Fprintln(a.stderr, figure.CleanLines(fmt.Sprintf(format, args...)))
}
