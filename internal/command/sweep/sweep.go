// Package sweep runs a scenario once for each combination of some settings, and
// sets the results side by side. It does not know how a run is carried out.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/report"
)

// format is the version of a Result's JSON.
const format = 1

// Plan is a sweep that has not run.
type Plan struct {
	Axes []Axis
	// Show are paths of the report to add as columns.
	Show []string
	// Load resolves the scenario under some overrides, and Run plays it.
	Load func(ctx context.Context, overrides ...string) (*game.Game, error)
	Run  func(ctx context.Context, g *game.Game) (*report.Report, error)
	// Progress gets a line as each run starts.
	Progress io.Writer
}

// Result is a sweep's table.
type Result struct {
	Format int `json:"format"`
	// Verdict is a pass if any row passes, as a search that found an answer.
	Verdict report.Verdict `json:"verdict"`
	// Keys are those varied, in the order given.
	Keys []string `json:"keys"`
	// Planned is more than the number of Rows if the sweep was cut short.
	Planned int   `json:"planned"`
	Rows    []Row `json:"rows"`

	show []string
}

// Row is one run.
type Row struct {
	// Values has each varied key's value, as it was given.
	Values map[string]string `json:"values"`
	Report *report.Report    `json:"report"`
}

// Execute checks every combination and then runs each in turn. With an error, the
// result is nil if nothing ran, and otherwise holds the rows that did.
func (p Plan) Execute(ctx context.Context) (*Result, error) {
	combinations, err := p.check(ctx)
	if err != nil {
		return nil, err
	}
	result := &Result{Format: format, Planned: len(combinations), show: p.Show}
	for _, axis := range p.Axes {
		result.Keys = append(result.Keys, axis.Key)
	}
	for i, values := range combinations {
		fmt.Fprintf(p.Progress, "run %d of %d: %s\n", i+1, len(combinations), label(values))
		var r *report.Report
		if r, err = p.play(ctx, values); r != nil {
			result.Rows = append(result.Rows, Row{values, r})
		}
		if err != nil || ctx.Err() != nil {
			break
		}
	}
	if len(result.Rows) == 0 {
		return nil, err
	}
	result.Verdict = result.judge(ctx.Err() != nil)
	return result, err
}

// check finds a bad value before the runs ahead of it have taken their time.
func (p Plan) check(ctx context.Context) ([]map[string]string, error) {
	for _, path := range p.Show {
		if _, err := report.ParseThreshold(path + " > 0"); err != nil {
			return nil, fmt.Errorf("--show %s: %w", figure.Clean(path), cmp.Or(errors.Unwrap(err), errors.New("give a path of the report, such as queries.truncated")))
		}
	}
	combinations, err := combine(p.Axes)
	if err != nil {
		return nil, err
	}
	for _, values := range combinations {
		if _, err := p.Load(ctx, overrides(values)...); err != nil {
			return nil, err
		}
	}
	return combinations, nil
}

func (p Plan) play(ctx context.Context, values map[string]string) (*report.Report, error) {
	g, err := p.Load(ctx, overrides(values)...)
	if err != nil {
		return nil, err
	}
	return p.Run(ctx, g)
}

func (r *Result) judge(interrupted bool) report.Verdict {
	has := func(verdict report.Verdict) bool {
		return slices.ContainsFunc(r.Rows, func(row Row) bool { return row.Report.Verdict == verdict })
	}
	switch {
	case interrupted:
		return report.Interrupted
	case has(report.WorldFault):
		return report.WorldFault
	case has(report.Unreachable):
		return report.Unreachable
	case len(r.Rows) < r.Planned:
		return report.Inconclusive
	case has(report.Pass):
		return report.Pass
	case has(report.Inconclusive):
		return report.Inconclusive
	}
	return report.Fail
}

func label(values map[string]string) string {
	return figure.Clean(strings.Join(overrides(values), " "))
}
