package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var rewriteReference = flag.Bool("reference", false, "rewrite docs/reference/commands.md from the commands")

func TestTheReferenceListsEveryCommandAndFlag(t *testing.T) {
	const path = "../../../docs/reference/commands.md"
	const marker = "<!-- The rest is written by `make reference`. -->\n"
	page, err := os.ReadFile(path)
	opening, got, found := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), marker)
	if !found {
		t.Fatalf("the page has no marker: %v", err)
	}
	root := (&app{}).root()
	want := reference(root, root)
	if *rewriteReference {
		if err := os.WriteFile(path, []byte(opening+marker+want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("docs/reference/commands.md is out of date; run `make reference`:\n%s", diff)
	}
}

// reference describes a command and those under it. A flag that is the same as a run's is only named.
func reference(root, cmd *cobra.Command) string {
	var rows, shared []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		switch ofRun := root.Flags().Lookup(f.Name); {
		case f.Hidden:
		case cmd != root && ofRun != nil && flagRow(ofRun) == flagRow(f):
			shared = append(shared, "`--"+f.Name+"`")
		default:
			rows = append(rows, flagRow(f))
		}
	})
	text := fmt.Sprintf("\n## %s\n\n%s.\n\n```text\n%s\n```\n", cmd.CommandPath(), cmd.Short, cmd.UseLine())
	if len(rows) > 0 {
		text += "\n| Flag | Meaning |\n|---|---|\n" + strings.Join(rows, "")
	}
	if len(shared) > 0 {
		text += "\nAs for [a run](#simulate): " + strings.Join(shared, ", ") + ".\n"
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			text += reference(root, sub)
		}
	}
	return text
}

func flagRow(f *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(f)
	switch f.DefValue {
	case "", "0", "0s", "-1", "false", "[]":
	default:
		usage += " (default " + f.DefValue + ")"
	}
	row := fmt.Sprintf("`%s`\t%s", strings.TrimSpace("--"+f.Name+" "+value), usage)
	return "| " + strings.NewReplacer("|", `\|`, "\t", " | ").Replace(row) + " |\n"
}
