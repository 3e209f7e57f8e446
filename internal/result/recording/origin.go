package recording

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/scenarios"
)

// Origin is how a recording finds its scenario again. It holds only what a user
// could have typed, since every later release reads that, whatever becomes of our types.
type Origin struct {
	// Builtin names a built-in scenario. Otherwise File leads to one from the
	// recording's folder, and Path is where it was during the run.
	Builtin string `json:"builtin,omitempty"`
	File    string `json:"file,omitempty"`
	Path    string `json:"path,omitempty"`
	// Source is the scenario as it was read, for when its file is gone or the built-in has changed.
	Source []byte `json:"source,omitempty"`
	// Overrides end with what a remote server decided.
	Overrides []string `json:"overrides,omitempty"`
}

// Describe makes the header of a recording that will lie in a folder.
func Describe(g *game.Game, dir string, remote bool) Header {
	s := g.Scenario
	origin := Origin{Path: s.Path(filepath.Base(s.File)), Source: s.Source(), Overrides: s.Overrides()}
	if remote {
		params, _ := json.Marshal(s.Params) // they came from JSON
		origin.Overrides = append(slices.Clone(origin.Overrides), "params="+string(params), fmt.Sprint("server.query_cap=", s.Server.QueryCap))
	}
	if isFile(origin.Path) {
		origin.File = relative(dir, origin.Path)
	} else if slices.Contains(scenarios.Builtins(), s.File) {
		origin.Builtin, origin.Path = s.File, ""
	}
	return Header{World: g.Name, Build: g.Build, Runtime: g.Runtime, Schema: g.Layout.Source, Legend: g.Layout.Legend, Timestep: float64(g.Timestep), Origin: origin, Settings: stepSettings(g), Solver: g.Solver}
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
	if h.Runtime != "" && h.Runtime != today.Runtime {
		notes = append(notes, fmt.Sprintf("The runtime was %s, and is %s today. Functions such as sin and pow may round otherwise in another.", figure.Clip(h.Runtime, 40), figure.Clip(today.Runtime, 40)))
	}
	if was, is := h.Solver.Workers, today.Solver.Workers; was != is && was != 0 && is != 0 {
		notes = append(notes, fmt.Sprintf("The engine had %s, and has %d today. Some engines give other results with another number.", figure.Plural(was, "worker"), is))
	}
	if was, is := h.Solver.Precision, today.Solver.Precision; was != is && was != "" && is != "" {
		notes = append(notes, fmt.Sprintf("The engine had %s precision, and has %s today, so it rounds otherwise.", figure.Clip(was, 40), is))
	}
	if h.Schema.Hash() != today.Layout.Source.Hash() {
		notes = append(notes, "The schema has changed, so fields were matched by name.")
	}
	return notes
}

// Load reads the scenario as it is today, for a recording in a folder. If
// instead names another, that is read. The run's overrides apply to either, and then more.
func (o *Origin) Load(dir, instead string, more []string) (*scenarios.Scenario, error) {
	overrides := slices.Concat(o.Overrides, more)
	switch name := cmp.Or(instead, o.find(dir)); {
	case name != "":
		return scenarios.Load(name, overrides...)
	case o.Source != nil:
		return scenarios.Parse(cmp.Or(o.Builtin, o.Path), o.Source, overrides...)
	case o.Builtin != "":
		return scenarios.Load(o.Builtin, overrides...)
	}
	return nil, fmt.Errorf("the scenario %s is gone; name it with --scenario", figure.Clean(filepath.Join(dir, o.File)))
}

// DiagnosisOff reports whether the run was told to examine nothing.
func (o *Origin) DiagnosisOff() bool {
	s, err := scenarios.Parse(o.Path, o.Source, o.Overrides...)
	return err == nil && s.Diagnosis.Off
}

// Numbered reports whether the run's inputs are known to have named their steps.
func (o *Origin) Numbered() bool {
	s, err := scenarios.Parse(o.Path, o.Source, o.Overrides...)
	return err == nil && !s.Server.Acknowledges()
}

// find prefers the relative path, so that a checkout which was moved or copied finds its own scenario.
func (o *Origin) find(dir string) string {
	near := filepath.FromSlash(o.File)
	if !filepath.IsAbs(near) {
		near = filepath.Join(resolved(dir), near)
	}
	for _, path := range []string{near, o.Path} {
		if o.File != "" && isFile(path) {
			return path
		}
	}
	return ""
}

// moved is the origin of an episode that is saved from one folder to another.
// One that tests a file must fail when that is gone, and so keeps no copy of it.
func (o Origin) moved(from, to string) Origin {
	path := o.find(from)
	if o.File = ""; path != "" {
		o.File, o.Path, o.Source = relative(to, path), "", nil
	}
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
