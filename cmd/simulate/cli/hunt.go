package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/command/hunt"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/report"
)

// parseHunt reads the value of --hunt: a time, or a bare count of steps.
func parseHunt(text string) (*hunt.Options, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	if steps, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(word, "steps")), 64); err == nil && steps >= 1 && steps <= 1e15 && steps == float64(int64(steps)) {
		return &hunt.Options{Steps: int64(steps)}, nil
	}
	if length, err := time.ParseDuration(word); err == nil && length > 0 {
		return &hunt.Options{Time: length}, nil
	}
	return nil, fmt.Errorf("--hunt is %q; give a time such as 20s or 5m, or a count of steps such as 200000", figure.Clip(text, 40))
}

// huntLines are the inputs that lead to what a hunt found, or else the values that it reached.
type huntLines struct {
	found bool
	lines []string
}

// hunt adds a hunt to a check's result, and saves in a folder the inputs that lead to its finding.
func (a *app) hunt(ctx context.Context, g *game.Game, options hunt.Options, checked *report.Check, dir string) (huntLines, error) {
	if slices.ContainsFunc(checked.Findings, func(f report.Finding) bool { return f.Stops }) {
		checked.Notes = append(checked.Notes, "The hunt did not start, since the world fails near its spawn. Mend that first.")
		return huntLines{}, nil
	}
	began, due := time.Now(), 2*time.Second
	options.Known = checked.Findings
	options.Progress = func(steps int64, places int) {
		if spent := time.Since(began); spent >= due {
			a.notef("hunting: %v, %s, %s", spent.Truncate(time.Second), figure.Plural(steps, "step"), figure.Plural(places, "place"))
			due = spent.Truncate(time.Second) + min(max(spent/4, 2*time.Second), time.Minute)
		}
	}
	options.Shrinking = func(steps int) {
		a.notef("hunting: found a fault after %v; shrinking its %s", time.Since(began).Round(100*time.Millisecond), figure.Plural(steps, "step"))
	}
	result, err := hunt.Run(ctx, g, options)
	checked.Hunt, checked.Notes = &result.Covered, append(checked.Notes, result.Notes...)
	checked.Findings = append(result.Findings, checked.Findings...)
	if result.Trail == nil {
		if err == nil && result.Covered.Plays <= 1 {
			checked.Notes = append(checked.Notes, "The hunt ended before it had searched beyond the spawn, so it shows no more than the check does. Give --hunt more time or steps.")
		}
		return huntLines{lines: reached(g.Layout, result.Covered.Reached)}, err
	}
	var unsaved error
	if checked.Hunt.Inputs, unsaved = hunt.Save(cmp.Or(dir, "."), g, result.Trail); unsaved != nil {
		checked.Hunt.Inputs, checked.Notes = "", append(checked.Notes, fmt.Sprintf("The hunt's inputs were not saved: %v. Give --out another folder.", unsaved))
	}
	return huntLines{true, result.Trail.Lines(g)}, err
}

// reached gives each field's range. Of values that have no order, such as names, it gives two.
func reached(schema *layout.Schema, extents []report.Extent) (lines []string) {
	for _, extent := range extents {
		c := schema.Find(extent.Collection)
		first, last := c.Word(c.Field(extent.Field), extent.Min), c.Word(c.Field(extent.Field), extent.Max)
		least, greatest := cmp.Or(first, figure.Number(extent.Min)), cmp.Or(last, figure.Number(extent.Max))
		span := least + " to " + greatest
		if extent.Min == extent.Max {
			span = "always " + least
		} else if first != "" || last != "" {
			span = "includes " + least + " and " + greatest
		}
		lines = append(lines, extent.Collection+"."+extent.Field+" "+span)
	}
	return lines
}

// printHunt says what led to a finding, or else what was covered.
func printHunt(w io.Writer, h *report.Hunt, told huntLines) {
	const mostLines, mostPlaces = 16, 8
	line := func(label, format string, args ...any) {
		fmt.Fprintln(w, figure.Clean(fmt.Sprintf("%-12s", label)+fmt.Sprintf(format, args...)))
	}
	list := func(label string, lines []string) {
		for _, text := range lines[:min(len(lines), mostLines)] {
			line(label, "%s", text)
			label = ""
		}
		if len(lines) > mostLines {
			line("", "and %s more", figure.Count(len(lines)-mostLines))
		}
	}
	places := ""
	if h.Places > 0 { // the first play only measures how wide one is
		places = fmt.Sprintf("; %s, each %s wide", figure.Plural(h.Places, "place"), figure.Number(h.PlaceSize))
	}
	line("hunt", "%s in %s, the longest of %s%s", figure.Plural(h.Steps, "step"), figure.Plural(h.Plays, "play"), figure.Plural(h.LongestSteps, "step"), places)
	if told.found {
		if list("inputs", told.lines); len(told.lines) == 0 {
			line("inputs", "none: the players need only wait")
		}
		return
	}
	list("reached", told.lines)
	switch {
	case h.NotRun == nil:
		line("code", "not measured: branches are seen only in TypeScript and JavaScript")
	case len(h.NotRun) == 0:
		line("code", "every branch ran")
	case len(h.NotRun) <= mostPlaces:
		line("never ran", "%s", strings.Join(h.NotRun, ", "))
	default:
		line("never ran", "%s, and %s more that --json lists", strings.Join(h.NotRun[:mostPlaces], ", "), figure.Count(len(h.NotRun)-mostPlaces))
	}
}

func isTrail(path string) bool { return strings.EqualFold(filepath.Ext(path), hunt.Extension) }

// replayTrail runs the inputs that a hunt saved as a test.
func (a *app) replayTrail(ctx context.Context, path string, flags *keptRun) error {
	file, err := hunt.Open(path)
	if err != nil {
		return err
	}
	scenario, err := file.Origin.Load(filepath.Dir(path), flags.scenario, flags.overrides)
	if err != nil {
		return err
	}
	g, err := load.Game(ctx, scenario, a.worlds)
	if err != nil {
		return err
	}
	result, err := hunt.Replay(ctx, g, file.Trail)
	if err != nil {
		return err
	}
	return a.concludeReplay(result, result.Verdict, flags.json)
}
