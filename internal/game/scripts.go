package game

import (
	"crypto/sha256"
	"fmt"
	"slices"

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
