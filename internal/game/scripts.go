package game

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/scenarios"
)

// addScripts compiles a scenario's scripts, unless the source already has them.
func (s *Source) addScripts(scenario *scenarios.Scenario) (err error) {
	if s.Scripts != nil {
		return nil
	}
	if s.Scripts, err = luavm.Scripts(scenario); s.Scripts == nil {
		return err
	}
	if s.Build != "" {
		sum := sha256.Sum256([]byte(s.Build + s.Scripts.Build))
		s.Build = fmt.Sprintf("%x", sum[:8])
	}
	s.Files = slices.Concat(s.Files, s.Scripts.Paths())
	return nil
}

// nameEventTables takes those that the scenario lists, and those that the scripts read as if it did.
func (g *Game) nameEventTables() {
	for _, table := range g.Scenario.EventTables {
		g.EventTables = append(g.EventTables, table.Name)
	}
	if g.Scripts == nil {
		return
	}
	for _, name := range g.Scripts.CountedGlobals() {
		if !slices.Contains(g.EventTables, name) {
			g.EventTables = append(g.EventTables, name)
			g.note("The scripts read %s as an event table, which only a behavior can fill. To have the bots send its events, list it under event_tables.", name)
		}
	}
}

func (g *Game) checkShapes() error {
	if g.Layout == nil {
		return nil
	}
	var mistakes []error
	var known []string
	for _, c := range g.Layout.Collections {
		known = append(known, c.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(g.Scenario.Shapes)) {
		if c := g.Layout.Find(name); c == nil {
			mistakes = append(mistakes, g.mistake("shapes."+name, "%s", suggest.Unknown("collection", name, known)))
		} else if problem := c.ShapeProblem(new(g.Scenario.Shapes[name])); problem != "" {
			mistakes = append(mistakes, g.mistake("shapes."+name, "shapes.%s %s", name, problem))
		}
	}
	return errors.Join(mistakes...)
}
