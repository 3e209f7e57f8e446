// Package wasm runs a world that is a WebAssembly module in this process, on wazero. Each
// world is one instance, which it presents to the engine as it would a Go stepper.
// It knows nothing of prediction, networks or reports.
package wasm

import (
	"context"
	"crypto/sha256"
	"debug/dwarf"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/sys/subprocess"
	"simulate.example/simulate/scenarios"
)

// Header is simulate.h, with which a game in C or C++ builds as a module or as a program.
//
//go:embed simulate.h
var Header []byte

const (
	maxFileBytes    = 256 << 20
	defaultMemoryMB = 256
	// patience is how long one call may take. It is under the engine's, since we know the line.
	patience = engine.Patience - time.Second
)

// module is a compiled file, and what a scenario gives each of its instances. Hosts share it.
type module struct {
	*rewritten
	name     string
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	// has says which hooks the game filled in.
	has [hookCount]bool
	// hasStack says that the first global is a stack pointer, which may fall as far as stackFloor.
	hasStack   bool
	stackFloor int32

	params      map[string]any
	paramsJSON  []byte
	files       wazero.FSConfig
	memoryLimit uint64
	patience    time.Duration
	printer     *subprocess.Printer

	// dwarf is nil for a module without it.
	dwarf *dwarf.Data
	// framesAt has the []frame of each offset that has been looked up.
	framesAt sync.Map
	symbols  func() *symbols
}

// Load compiles a scenario's module, and asks it what it exports. Its error is
// a mistake in the user's input, or a [*fault.Fault].
func Load(ctx context.Context, scenario *scenarios.Scenario) (game.Source, error) {
	return load(ctx, scenario, patience)
}

func load(ctx context.Context, scenario *scenarios.Scenario, patience time.Duration) (game.Source, error) {
	m, err := configure(scenario)
	if err != nil {
		return game.Source{}, err
	}
	m.patience = patience
	file, err := read(scenario.Path(m.name))
	if err == nil {
		err = m.compile(ctx, file)
	}
	if err != nil {
		return game.Source{}, fmt.Errorf("%s: cannot use %s: %w", scenario.Where("world"), m.name, err)
	}
	source, hash := game.Source{Name: m.name, Files: []string{scenario.Path(m.name)}, Predicts: true}, sha256.New()
	hash.Write(file)
	if scenario.World.Data != "" {
		data, err := m.mountData(scenario, hash)
		if err != nil {
			return source, fmt.Errorf("%s: %w", scenario.Where("world.data"), err)
		}
		source.Files = append(source.Files, data...)
	}
	source.Build = fmt.Sprintf("%x", hash.Sum(nil)[:8])
	source.NewHost = func(schema *layout.Schema) (engine.Host, error) { return m.newHost(schema), nil }
	description, err := m.probe()
	if _, failed := errors.AsType[*fault.Fault](err); failed && len(scenario.Schema) > 0 {
		// The first world fails in the same way, and then gets a report like any other fault.
		description, err = []byte("{}"), nil
	}
	if err == nil {
		err = extern.Adopt(description, scenario, &source)
	}
	source.LacksSaves = nil // whatever it describes, we can save it
	if source.LacksSettings = ""; !m.has[configureWorld] {
		source.LacksSettings = "fill in .configure of sim_game, or export sim_configure"
	}
	source.Runtime = strings.TrimPrefix(source.Runtime+", WebAssembly", ", ")
	if m.dwarf == nil {
		source.Notes = append(source.Notes, fmt.Sprintf("%s has no debug information, so no line or variable can be named. Build it with -g, which costs no speed.", m.name))
	}
	if m.stackFloor > 0 && m.dwarf == nil {
		source.Notes = append(source.Notes, fmt.Sprintf("If %s fills its stack, it overwrites its own variables and the figures are wrong. Link it with -Wl,--stack-first, which makes that a fault.", m.name))
	}
	return source, err
}

func configure(scenario *scenarios.Scenario) (m *module, err error) {
	w := scenario.World
	m = &module{
		name: w.Wasm, params: scenario.Params, paramsJSON: []byte("{}"), files: wazero.NewFSConfig(),
		memoryLimit: defaultMemoryMB << 20, printer: &subprocess.Printer{To: os.Stderr},
	}
	if w.MemoryMB != 0 {
		m.memoryLimit = uint64(w.MemoryMB) << 20
	}
	if scenario.Params != nil {
		if m.paramsJSON, err = json.Marshal(scenario.Params); err != nil {
			return nil, fmt.Errorf("%s: %w", scenario.Where("params"), err)
		}
	}
	return m, nil
}

func read(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist), err == nil && !info.Mode().IsRegular():
		return nil, errors.New("there is no such file; build it first, and write its path from the scenario's folder")
	case err == nil && info.Size() > maxFileBytes:
		return nil, fmt.Errorf("it is %d MB, where the limit is %d MB", info.Size()>>20, maxFileBytes>>20)
	}
	return os.ReadFile(path)
}
