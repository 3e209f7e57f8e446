package hunt

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

// Replayed is the outcome of a saved trail on today's world.
type Replayed struct {
	Format   int              `json:"format"`
	Verdict  report.Verdict   `json:"verdict"`
	World    string           `json:"world"`
	Steps    int              `json:"steps"`
	Kind     string           `json:"kind"`
	Findings []report.Finding `json:"findings"`
}

// Replay plays a trail and runs its trials. It fails on a finding of the trail's kind, or of one
// that stops a run. Other warnings are left to the check, so that a test is of one fault.
func Replay(ctx context.Context, g *game.Game, trail Trail) (*Replayed, error) {
	for _, c := range trail.Inputs {
		if !slices.ContainsFunc(g.Layout.Input, func(field world.Field) bool { return field.Name == c.Intent }) {
			return nil, fmt.Errorf("the inputs set %q, which is not an intent of today's schema; rename it in the file", figure.Clip(c.Intent, 64))
		}
	}
	findings, err := examine(ctx, lookingFor(g, trail.Kind), trail)
	r := &Replayed{Format: format, Verdict: report.Pass, World: g.Name, Steps: trail.Steps, Kind: trail.Kind, Findings: []report.Finding{}}
	if len(findings) > 0 {
		r.Verdict, r.Findings = report.Fail, findings
	}
	return r, err
}

// lookingFor is the game with every warning allowed but one kind.
func lookingFor(g *game.Game, kind string) *game.Game {
	others := slices.DeleteFunc(check.Warnings(), func(other string) bool { return other == kind })
	return allowing(g, append(others, g.Scenario.Check.Allow...))
}

// WriteText writes the outcome for a person.
func (r *Replayed) WriteText(to io.Writer) error {
	outcome := "no longer finds"
	if r.Verdict == report.Fail {
		outcome = "fails on the inputs that found"
	}
	text := figure.Clean(fmt.Sprintf("%s  the check of %s %s %s, in %s", strings.ToUpper(string(r.Verdict)), r.World, outcome, figure.Clip(r.Kind, 40), figure.Plural(r.Steps, "step"))) + "\n"
	for _, f := range r.Findings {
		text += "\n" + check.Text(f) + "\n"
	}
	_, err := io.WriteString(to, text)
	return err
}
