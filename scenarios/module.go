package scenarios

import (
	"encoding/json"
	"fmt"
	"path/filepath"
)

// parseModule gives a TypeScript or JavaScript file the scenario that it has when it is
// named alone. That is small and short, since a game's first run is on a developer's own machine.
func parseModule(path string, overrides []string) (*Scenario, error) {
	name, _ := json.Marshal("./" + filepath.Base(path)) // a string always encodes
	s, err := Parse(path, fmt.Appendf(nil, "world: %s\nbots: 20\nduration: 10s\n", name), overrides...)
	if err != nil {
		return nil, err
	}
	// These are no lines of the user's file.
	for key, at := range s.places {
		if at.source == path {
			delete(s.places, key)
		}
	}
	return s, nil
}
