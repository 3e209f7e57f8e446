package extern

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/extern/bundle"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/internal/sys/subprocess"
	"simulate.example/simulate/scenarios"
)

// nodePatience is for a hang that the host's own watchdog, which also finds the line, cannot interrupt.
const nodePatience = 7 * time.Second

//go:embed node/*.ts
var hostFiles embed.FS

var hostScript = sync.OnceValues(func() (string, error) { return bundle.Embedded(hostFiles, "node", "main.ts") })

// bootstrap runs the host script, which comes first down the pipe, so that no file is left behind.
const bootstrap = `const code = Buffer.alloc(%d);
for (let at = 0, got; at < code.length; at += got)
  if (!(got = require('fs').readSync(+process.argv[1], code, at, code.length - at))) process.exit();
eval(code + '\n//# sourceURL=simulate-host');`

// nodeProgram is the Program message. Each module is an index into the bundle's.
type nodeProgram struct {
	*bundle.Bundle
	// Names are the paths of the modules as users are shown them. The world's is first, and empty if it is no module.
	Names     []string       `json:"names"`
	Room      int            `json:"room,omitempty"`
	Behaviors map[string]int `json:"behaviors"`
	// Shared is the world module beside a room that is named alone.
	Shared int `json:"shared,omitempty"`
	// RoomHasWorld says that a room config builds the server's stepper.
	RoomHasWorld bool `json:"roomHasWorld,omitempty"`
	// Plain is the plan of a plain game.
	Plain json.RawMessage `json:"plain,omitempty"`
}

func prepareModule(ctx context.Context, scenario *scenarios.Scenario) (*program, error) {
	key, name := firstModule(scenario)
	node, err := exec.LookPath("node")
	if err != nil {
		return nil, fmt.Errorf("%s: %s runs in Node, which is not on PATH; install Node 20 or later", scenario.Where(key), name)
	}
	version, err := nodeVersion(ctx, node)
	if err != nil {
		return nil, err
	}
	modules, err := bundleModules(scenario)
	if err != nil {
		return nil, err
	}
	message, err := json.Marshal(modules)
	if err != nil {
		return nil, err
	}
	if len(message) > frame.MaxSize/2 {
		return nil, fmt.Errorf("%s: with its imports it is %d MB, where the limit is %d MB; read large data from a file instead",
			name, len(message)>>20, frame.MaxSize>>21)
	}
	script, err := hostScript()
	if err != nil {
		return nil, err
	}
	p := &program{
		source: game.Source{Name: name, Runtime: "node " + version, Predicts: true, Notes: configNotes(modules.Bundle)},
		// Node's version counts, since the results of Math differ between versions.
		build: func(loaded []string) string {
			hash := sha256.Sum256([]byte(modules.Hash(loaded...) + version))
			return fmt.Sprintf("%x", hash[:8])
		},
		data: modules.Data,
		options: subprocess.Options{
			Path: node, Args: []string{"-e", fmt.Sprintf(bootstrap, len(script))}, SidePipes: true, Patience: nodePatience,
		},
		introduce: func(h *host, probing bool) {
			_, _ = h.process.Write([]byte(script)) // the greeting finds out why it failed
			h.inspects = true
			h.begin(frame.Program).Bool(probing).Text(string(message))
		},
		keep: func(found *description) (err error) {
			if found.Plain != nil {
				modules.Plain = found.Plain.Plan
			}
			modules.RoomHasWorld = found.Room != nil && found.Room.HasWorld
			message, err = json.Marshal(modules)
			return err
		},
	}
	if scenario.Room != "" {
		p.source.NewRules = newRules
	}
	return p, nil
}

func configNotes(b *bundle.Bundle) (notes []string) {
	for _, warning := range b.Warnings {
		notes = append(notes, figure.Clean(warning)+". The world may not be compiled as your game is.")
	}
	return notes
}

// firstModule is the one that messages about all of a scenario's modules name.
func firstModule(scenario *scenarios.Scenario) (key, path string) {
	switch {
	case scenario.World.Module != "":
		return "world", scenario.World.Module
	case scenario.Room != "":
		return "room", scenario.Room
	}
	named := scripts(scenario)
	return "behavior", named[slices.IndexFunc(named, scenarios.IsModule)]
}

func nodeVersion(ctx context.Context, node string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, node, "--version")
	command.WaitDelay = time.Second
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("cannot run %s --version: %w", node, err)
	}
	version := figure.CleanLines(strings.TrimSpace(string(output)))
	var major int
	if _, err := fmt.Sscanf(version, "v%d.", &major); err != nil || major < 20 {
		return "", fmt.Errorf("%s is version %s; install Node 20 or later", node, version)
	}
	return version, nil
}

// Bundle returns a scenario's TypeScript or JavaScript modules as Node would be given them.
func Bundle(scenario *scenarios.Scenario) (*bundle.Bundle, error) {
	modules, err := bundleModules(scenario)
	return modules.Bundle, err
}

func bundleModules(scenario *scenarios.Scenario) (modules nodeProgram, err error) {
	var paths []string
	var mistakes []error
	add := func(key, path string) int {
		file := scenario.Path(path)
		mistakes = append(mistakes, findModule(scenario, key, path))
		paths, modules.Names = append(paths, path), append(modules.Names, bundle.Shown(file))
		return len(paths) - 1
	}
	if scenario.World.Module != "" {
		add("world", scenario.World.Module)
	} else {
		paths, modules.Names = []string{""}, []string{""}
	}
	if scenario.Room != "" {
		modules.Room = add("room", scenario.Room)
	}
	modules.Behaviors = map[string]int{}
	for _, script := range scripts(scenario) {
		if scenarios.IsModule(script) {
			modules.Behaviors[script] = add("behavior", script)
		}
	}
	if err = errors.Join(mistakes...); err == nil {
		modules.Bundle, err = bundle.Build(scenario.Dir, paths)
	}
	if err != nil || paths[0] == "" {
		return modules, err
	}
	if shared := sharedModule(scenario.Path(paths[0]), modules.Bundle); shared != "" {
		modules.Shared = add("world", filepath.Join(filepath.Dir(paths[0]), shared))
		modules.Bundle, err = bundle.Build(scenario.Dir, paths)
	}
	return modules, err
}

// findModule says so if the file that a key names is not there.
func findModule(scenario *scenarios.Scenario, key, path string) error {
	file := scenario.Path(path)
	if info, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: there is no file %s; paths start from the scenario's folder", scenario.Where(key), bundle.Shown(file))
	}
	return nil
}

// scripts lists the user-written behaviours that a scenario names.
func scripts(scenario *scenarios.Scenario) []string {
	named := []string{scenario.Behavior.Script}
	for _, cohort := range scenario.Cohorts {
		named = append(named, cohort.Behavior.Script)
	}
	slices.Sort(named)
	return slices.DeleteFunc(slices.Compact(named), func(name string) bool { return name == "" })
}
