package game

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// FromGo makes a source of a world that is compiled into this program.
func FromGo(definition *world.Definition, params map[string]any) Source {
	source := Source{
		Name: definition.Name, Runtime: runtime.Version(), Build: executableHash(),
		Schema: definition.Schema, Tuning: definition.Tuning, Params: definition.Params, Predicts: definition.New != nil,
		Behaviors: slices.Sorted(maps.Keys(definition.Behaviors)),
		Solver:    definition.Solver, LacksSaves: func() string { return lacksGoSaves(definition, params) },
		NewHost: func(schema *layout.Schema) (engine.Host, error) {
			return engine.Native(definition, schema, params), nil
		},
	}
	if definition.Inferred != nil {
		source.adoptPlain(definition.Inferred, params)
	}
	if definition.Rules != nil {
		source.NewRules = func(_ engine.Host, _ engine.World, context world.Context) (rules Rules, err error) {
			defer func() {
				if value := recover(); value != nil {
					err = engine.Panicked(value)
				}
			}()
			return Rules{Rules: definition.Rules(context)}, nil
		}
	}
	return source
}

// executableHash is empty when the program's file cannot be read.
var executableHash = sync.OnceValue(func() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // only read
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
})
