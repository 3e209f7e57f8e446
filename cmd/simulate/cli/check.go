package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/base/shell"
	"simulate.example/simulate/internal/command/hunt"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check SCENARIO",
		Short: "Test that a world is deterministic and has no hidden state",
		Long: `Test a scenario's world, with no network. The same inputs must always give the same
numbers, and a rebase must restore everything that the world remembers. Each finding
says where the fault is and how to fix it.

It prints a state hash. Put that in the scenario as check.hash, and the check fails
whenever the simulation changes. Any finding that check.allow does not list exits 3.

With --hunt it goes on to search the game, with its room code, for places, values and
branches that random play does not reach, and runs the same trials there. It shrinks
a finding to a few inputs, and saves them for simulate replay to run as a test.`,
		Example: `  simulate check scenario.yaml
  simulate check arena --json
  simulate check scenario.yaml --hunt 20s`,
	}
	flags := addScenarioFlags(cmd)
	quick := cmd.Flags().Bool("quick", false, "run only the shorter check that every run starts with")
	length := cmd.Flags().String("hunt", "", "then search for faults for this `TIME`, such as 20s, or for a count of steps, which repeats exactly")
	out := cmd.Flags().String("out", "", "write the report's files, and a hunt's inputs, into `DIR`")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var search *hunt.Options
		if cmd.Flags().Changed("hunt") {
			if search, err = parseHunt(*length); err != nil {
				return err
			}
		}
		rep, hunted, err := a.check(cmd.Context(), args[0], flags, check.Options{Quick: *quick}, search, *out)
		if err != nil {
			return err
		}
		return a.concludeAs(func(w io.Writer) error { printCheck(w, rep, hunted); return nil }, rep, flags.json, *out)
	}
	return cmd
}

// check returns a report even for a world that fails as it loads. With it comes what a hunt has to tell.
func (a *app) check(ctx context.Context, name string, flags *scenarioFlags, options check.Options, search *hunt.Options, out string) (rep *report.Report, hunted huntLines, err error) {
	g, err := a.loadGame(ctx, name, flags)
	if fault, ok := errors.AsType[*fault.Fault](err); ok {
		rep := &report.Report{Scenario: name, Check: &report.Check{Findings: []report.Finding{check.FromFault(fault)}}}
		verdict.Judge(rep, verdict.Outcome{Interrupted: ctx.Err() != nil})
		return rep, hunted, nil
	} else if err != nil {
		return nil, hunted, err
	}
	if err := prepare(out); err != nil {
		return nil, hunted, err
	}
	result, err := check.Run(ctx, g, options)
	if err == nil && search != nil {
		hunted, err = a.hunt(ctx, g, *search, &result, out)
	}
	if err != nil && ctx.Err() == nil {
		return nil, hunted, err
	}
	rep = collect.Describe(g)
	rep.Check = &result
	verdict.Judge(rep, verdict.Outcome{Interrupted: ctx.Err() != nil})
	return rep, hunted, nil
}

func printCheck(w io.Writer, rep *report.Report, hunted huntLines) {
	line := func(format string, args ...any) { fmt.Fprintln(w, figure.Clean(fmt.Sprintf(format, args...))) }
	outcome := figure.Plural(len(rep.Check.Findings), "finding")
	if rep.Verdict == report.Interrupted {
		outcome = "the check did not finish"
	}
	line("%s  %s: %s", strings.ToUpper(string(rep.Verdict)), rep.Scenario, outcome)
	if rep.World.Name != "" {
		line("world       %s (%s)", rep.World.Name, rep.World.Runtime)
	}
	if rep.Check.Hash != "" {
		line("state hash  %s", rep.Check.Hash)
	}
	if rep.Check.Rollback != nil {
		line("rollback    %s", rep.Check.Rollback)
	}
	if rep.Check.Hunt != nil {
		printHunt(w, rep.Check.Hunt, hunted)
	}
	for _, finding := range rep.Check.Findings {
		fmt.Fprintf(w, "\n%s\n", check.Text(finding))
	}
	for _, note := range append(rep.Notes, rep.Check.Notes...) {
		line("")
		line("note: %s", note)
	}
	if rep.Verdict == report.Pass {
		line("")
		line("Next: simulate %s", shell.Scenario(rep.Scenario, rep.Overrides))
	} else if h := rep.Check.Hunt; h != nil && h.Inputs != "" {
		line("")
		line("Next: simulate replay %s", shell.Word(h.Inputs))
	}
}
