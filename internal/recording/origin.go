package recording

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"simulate.example/simulate/internal/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/scenarios"
)

// Origin is how a recording finds its scenario again.
type Origin struct {
	// Builtin names a built-in scenario. Otherwise File leads to one from the recording's folder.
	Builtin   string   `json:"builtin,omitempty"`
	File      string   `json:"file,omitempty"`
	Overrides []string `json:"overrides,omitempty"`
	// Remote is what a remote server decided, in place of the scenario.
	Remote *Remote `json:"remote,omitempty"`
	// Copy is the scenario as it ran, for when its file is gone. A saved episode has none.
	Copy *scenarios.Scenario `json:"copy,omitempty"`
}

// Remote is the part of a remote server's scenario that bears on a step.
type Remote struct {
	Params   map[string]any `json:"params"`
	QueryCap int            `json:"query_cap"`
}

// Describe makes the header of a recording that will lie in a folder.
func Describe(g *game.Game, dir string, remote bool) Header {
	s := g.Scenario
	origin := Origin{Overrides: s.Overrides(), Copy: s}
	if remote {
		origin.Remote = &Remote{s.Params, s.Server.QueryCap}
	}
	if path := s.Path(filepath.Base(s.File)); isFile(path) {
		origin.File = relative(dir, path)
	} else if slices.Contains(scenarios.Builtins(), s.File) {
		origin.Builtin = s.File
	}
	return Header{World: g.Name, Build: g.Build, Schema: g.Layout.Source, Timestep: float64(g.Timestep), Origin: origin, Settings: stepSettings(g)}
}

func stepSettings(g *game.Game) map[string]string {
	settings := g.Settings()
	maps.DeleteFunc(settings, func(key, _ string) bool {
		return !strings.HasPrefix(key, "params.") && key != "server.tick_rate" && key != "server.query_cap"
	})
	return settings
}

// Changes lists in sentences what differs between today's game and the recorded one, beside its code.
func (h *Header) Changes(today *game.Game) (notes []string) {
	now := stepSettings(today)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(h.Settings))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if was, is := h.Settings[key], now[key]; was != is {
			notes = append(notes, fmt.Sprintf("%s was %q, and is %q today.", figure.Clip(key, 80), figure.Clip(was, 40), figure.Clip(is, 40)))
		}
	}
	if h.Schema.Hash() != today.Layout.Source.Hash() {
		notes = append(notes, "The schema has changed, so fields were matched by name.")
	}
	return notes
}

// Load reads the scenario as it is today, for a recording in a folder. If
// instead names another, that is read. The run's overrides apply to either, and then more.
func (o *Origin) Load(dir, instead string, more []string) (*scenarios.Scenario, error) {
	name := instead
	if name == "" {
		name = o.find(dir)
	}
	switch {
	case name != "":
	case o.Copy != nil && len(more) == 0:
		return o.Copy, nil
	default:
		return nil, fmt.Errorf("the scenario %s is gone; name it with --scenario", figure.Clean(filepath.Join(dir, o.File)))
	}
	overrides := slices.Clone(o.Overrides)
	if o.Remote != nil {
		params, _ := json.Marshal(o.Remote.Params) // they came from JSON
		overrides = append(overrides, "params="+string(params), fmt.Sprint("server.query_cap=", o.Remote.QueryCap))
	}
	return scenarios.Load(name, append(overrides, more...)...)
}

// find prefers the relative path, so that a checkout which was moved or copied finds its own scenario.
func (o *Origin) find(dir string) string {
	if o.File == "" {
		return o.Builtin
	}
	paths := []string{filepath.FromSlash(o.File)}
	if !filepath.IsAbs(paths[0]) {
		paths[0] = filepath.Join(resolved(dir), paths[0])
	}
	if o.Copy != nil {
		paths = append(paths, o.Copy.Path(filepath.Base(o.Copy.File)))
	}
	if i := slices.IndexFunc(paths, isFile); i >= 0 {
		return paths[i]
	}
	return ""
}

// moved is the origin of an episode that is saved from one folder to another.
func (o Origin) moved(from, to string) Origin {
	if path := o.find(from); o.File != "" && path != "" {
		o.File = relative(to, path)
	}
	o.Copy = nil
	return o
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// resolved is a folder's absolute path with no links in it, since ".." does not lead back through one.
func resolved(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	return dir
}

// relative leaves the path absolute where none leads from the folder, as between drives.
func relative(dir, path string) string {
	if short, err := filepath.Rel(resolved(dir), filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))); err == nil {
		path = short
	}
	return filepath.ToSlash(path)
}
