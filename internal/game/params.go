package game

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/base/suggest"
)

// checkParams holds a scenario's params to those that its world declares, if it does.
func (g *Game) checkParams() error {
	if g.Params == nil {
		return nil
	}
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(g.Scenario.Params)) {
		given := g.Scenario.Params[name]
		span, known := g.Params[name]
		value, err := strconv.ParseFloat(strings.TrimSpace(fmt.Sprint(given)), 64)
		if !known {
			mistakes = append(mistakes, g.mistake("params."+name, "%s", suggest.Unknown("param", name, slices.Sorted(maps.Keys(g.Params)))))
		} else if usable := err == nil && value >= span.Min && value <= span.Max; given != nil && !usable {
			mistakes = append(mistakes, g.mistake("params."+name, "params.%s is %.60q; use a number from %v to %v", name, fmt.Sprint(given), span.Min, span.Max))
		}
	}
	return errors.Join(mistakes...)
}

// noteQuotedParams is for worlds in other languages, where "40" + 1 may be "401".
// The quotes may be meant, so the value is left as it is.
func (g *Game) noteQuotedParams() {
	if g.Scenario.World.Name != "" {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(g.Scenario.Params)) {
		text, _ := g.Scenario.Params[name].(string)
		if value, err := strconv.ParseFloat(text, 64); err == nil && strconv.FormatFloat(value, 'f', -1, 64) == text {
			g.note("The param %q is in quotes, so the world gets the text %q and not a number.", name, text)
		}
	}
}
