package scenarios

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/suggest"
)

//go:embed *.yaml
var builtins embed.FS

// Builtins returns the names of the built-in scenarios.
func Builtins() []string {
	files, _ := fs.Glob(builtins, "*.yaml") // the pattern is valid
	for i, file := range files {
		files[i] = strings.TrimSuffix(file, ".yaml")
	}
	return files
}

// Load reads a scenario from a file or, if there is no such file, takes the
// built-in of that name. A TypeScript, JavaScript or WebAssembly file is the world
// of a scenario with 20 bots and 10 seconds. See [Parse] for overrides and errors.
func Load(nameOrPath string, overrides ...string) (*Scenario, error) {
	info, err := os.Stat(nameOrPath)
	if name := strings.ToLower(nameOrPath); (err != nil || info.IsDir()) && slices.Contains(Builtins(), name) {
		data, err := builtins.ReadFile(name + ".yaml")
		if err != nil {
			return nil, err
		}
		return Parse(name, data, overrides...)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, notFound(nameOrPath)
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name the scenario's YAML file", nameOrPath)
	case IsModule(nameOrPath), IsLua(nameOrPath), isWasm(nameOrPath):
		return parseModule(nameOrPath, overrides)
	}
	file, err := os.Open(nameOrPath)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(nameOrPath, data, overrides...)
}

func notFound(name string) error {
	known := Builtins()
	neighbors, _ := os.ReadDir(filepath.Dir(name)) // only for the hint
	for _, entry := range neighbors {
		if ext := filepath.Ext(entry.Name()); ext == ".yaml" || ext == ".yml" || IsModule(ext) || IsLua(ext) || isWasm(ext) {
			known = append(known, entry.Name())
		}
	}
	nearest := suggest.Nearest(filepath.Base(name), known)
	if nearest == "" {
		return fmt.Errorf("%s: no such file; name a YAML file or a built-in scenario: %s", name, strings.Join(Builtins(), ", "))
	}
	if filepath.Ext(nearest) != "" {
		nearest = filepath.Join(filepath.Dir(name), nearest)
	}
	return fmt.Errorf("%s: no such file or built-in scenario; did you mean %q?", name, nearest)
}

// Parse reads a scenario. The file names it in errors, and its paths are
// relative to that file's folder.
//
// Each override is "dotted.key=value", with the value in YAML; null restores
// the default. The error has one line for each mistake, each led by its place.
func Parse(file string, data []byte, overrides ...string) (*Scenario, error) {
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	doc := &document{}
	s := defaults()
	s.File, s.Dir, s.places, s.source, s.overrides = file, dir, map[string]place{}, data, overrides
	if root := doc.parseFile(file, data); root != nil {
		for _, override := range overrides {
			root.override(override)
		}
		s.shape().read(root)
		root.notePlaces(s.places)
	}
	doc.blameSpaces(file, data)
	if err := doc.err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Settings lists every setting in effect, defaults included, by its dotted key.
// Those left to the world are absent.
func (s *Scenario) Settings() map[string]string {
	settings := map[string]string{}
	s.shape().show("", settings)
	return settings
}

// Where returns the place, such as "arena.yaml:12", at which a dotted key was
// written, or else that of the nearest section around it. A cohort goes by its
// name, and other items of a list by their index.
func (s *Scenario) Where(key string) string {
	for key != "" {
		if at, ok := s.places[key]; ok {
			return at.String()
		}
		key = key[:max(strings.LastIndexByte(key, '.'), 0)]
	}
	return s.File
}

// JSONSchema describes the scenario file to editors. It is stricter than
// [Parse], which also takes quoted numbers and other letter case.
func JSONSchema() json.RawMessage {
	described := defaults().shape().schema()
	described["$schema"] = "http://json-schema.org/draft-07/schema#"
	described["title"] = "simulate scenario"
	encoded, _ := json.Marshal(described) // it holds only plain values
	return encoded
}
