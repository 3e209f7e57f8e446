package game

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// checkNames finds each intent, epsilon key, behaviour or cohort that is named and does not exist.
func (g *Game) checkNames() error {
	if g.Layout == nil {
		return nil
	}
	s := g.Scenario
	mistakes := g.checkPlay("", s.Play, scenarios.Play{})
	for _, c := range s.Cohorts {
		mistakes = append(mistakes, g.checkPlay("cohorts."+c.Name+".", c.Play, s.Play)...)
	}
	return errors.Join(append(mistakes, append(g.checkThresholds(), g.checkInputModel())...)...)
}

// checkPlay skips what is inherited, which has been checked where it was written.
func (g *Game) checkPlay(prefix string, play, inherited scenarios.Play) (mistakes []error) {
	var intents []string
	for _, field := range g.Layout.Input {
		intents = append(intents, field.Name)
	}
	for _, name := range strangers(play.Behavior.Intents, inherited.Behavior.Intents, intents) {
		mistakes = append(mistakes, g.mistake(prefix+"behavior."+name, "%s", suggest.Unknown("intent", name, intents)))
	}
	for _, field := range g.Layout.Input {
		words := play.Behavior.Intents[field.Name].Words
		if maps.Equal(words, inherited.Behavior.Intents[field.Name].Words) {
			continue
		}
		for _, i := range slices.Sorted(maps.Keys(words)) {
			if _, err := fieldtype.Of(string(field.Type)).Lookup(words[i]); err != nil {
				key := prefix + "behavior." + field.Name
				mistakes = append(mistakes, g.mistake(key, "%s: %v", key, err))
			}
		}
	}
	judged := g.epsilonKeys()
	for _, name := range strangers(play.Prediction.Epsilon, inherited.Prediction.Epsilon, slices.Concat(judged, layout.ChannelNames[:])) {
		mistakes = append(mistakes, g.mistake(prefix+"prediction.epsilon."+name, "%s", suggest.Unknown("epsilon key", name, judged)))
	}
	switch script := play.Behavior.Script; {
	case script == "" || script == inherited.Behavior.Script || slices.Contains(g.Behaviors, script):
	case !scenarios.IsModule(script):
		mistakes = append(mistakes, g.mistake(prefix+"behavior", "%s", suggest.Unknown("behavior", script, g.Behaviors)))
	}
	return mistakes
}

// checkThresholds spares a run that would end inconclusive over a mistyped name.
func (g *Game) checkThresholds() (mistakes []error) {
	cohorts := []string{"default"}
	for _, c := range g.Scenario.Cohorts {
		cohorts = append(cohorts, c.Name)
	}
	for i, text := range g.Scenario.Thresholds {
		key := "thresholds." + strconv.Itoa(i)
		threshold, err := report.ParseThreshold(text)
		if err != nil {
			mistakes = append(mistakes, g.mistake(key, "%v", err))
		} else if rest, ok := strings.CutPrefix(threshold.Path, "cohorts."); ok {
			if name, _, _ := strings.Cut(rest, "."); !slices.Contains(cohorts, name) {
				mistakes = append(mistakes, g.mistake(key, "%s", suggest.Unknown("cohort", name, cohorts)))
			}
		}
	}
	return mistakes
}

// strangers returns the keys that are neither inherited nor known, sorted.
func strangers[T any](written, inherited map[string]T, known []string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(written)), func(name string) bool {
		_, isInherited := inherited[name]
		return isInherited || slices.Contains(known, name)
	})
}

// epsilonKeys lists the fields that are judged.
func (g *Game) epsilonKeys() []string {
	keys := []string{"default"}
	for _, c := range g.Layout.Collections {
		for _, binding := range c.Bindings {
			if name := c.Fields[binding.Field].Name; !slices.Contains(keys, name) {
				keys = append(keys, name)
			}
		}
	}
	return keys
}
