package extern

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/extern/bundle"
	"simulate.example/simulate/scenarios"
)

// roomConfig is what the Node host found in the default export of a room module.
type roomConfig struct {
	File string `json:"file"`
	// Schema is in the form of a scenario's.
	Schema   json.RawMessage `json:"schema"`
	Timestep float64         `json:"timestep"`
	History  int             `json:"history"`
	// HasWorld says that it builds the server's stepper.
	HasWorld bool `json:"hasWorld"`
}

func (c *roomConfig) adopt(source *game.Source) error {
	source.Room = game.RoomConfig{Name: c.File, Timestep: c.Timestep, History: c.History, HasWorld: c.HasWorld}
	source.NewRules = newRules
	if c.Schema == nil {
		return nil
	}
	parsed, err := scenarios.Parse(c.File, fmt.Appendf(nil, `{"world": "room", "schema": %s}`, c.Schema))
	if err != nil {
		// The line is that of our JSON, and not of the user's file.
		return errors.New(strings.ReplaceAll(err.Error(), c.File+":1:", c.File+":"))
	}
	source.Schema = parsed.Schema
	return nil
}

// sharedModule finds the `world` module that lies beside a room and that the room imports.
// A room that is named alone takes its clients' tuning and behaviours from there.
func sharedModule(room string, built *bundle.Bundle) string {
	if !strings.Contains(built.Code, "physics") {
		return "" // it is no room config with a world
	}
	room, err := filepath.EvalSymlinks(room) // as the bundler does
	at := slices.IndexFunc(built.Inputs, func(path string) bool {
		return scenarios.IsModule(path) && path != room && path == filepath.Join(filepath.Dir(room), "world"+filepath.Ext(path))
	})
	if err != nil || at < 0 {
		return ""
	}
	return filepath.Base(built.Inputs[at])
}
