// Package bundle turns TypeScript and JavaScript modules into one script that
// Node compiles once and evaluates many times. It knows nothing of worlds.
package bundle

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// Bundle is some modules and all that they import, except packages.
type Bundle struct {
	// Code is an expression: a function of (host, require), with the Host of
	// node/program.ts. Each call makes a fresh copy of the modules, and returns a
	// function for each that evaluates it and resolves to its exports.
	Code      string          `json:"code"`
	SourceMap json.RawMessage `json:"sourceMap"`
	// Files maps each of the source map's sources that is a file to the path that users are shown.
	Files map[string]string `json:"files"`
	// Packages maps a key of `packages` to what Node must load for it, once.
	Packages map[string]string `json:"packages"`
	// Hash changes with the code, and with the entry file of any package.
	Hash string `json:"-"`
	// Inputs are the absolute paths of all the files that were bundled, even those that left no code.
	Inputs []string `json:"-"`
}

// Build bundles modules, whose paths are relative to dir. Its error lists the
// mistakes in them by file and line.
func Build(dir string, modules []string) (*Bundle, error) {
	dir, err := filepath.EvalSymlinks(dir) // esbuild reports real paths
	if err != nil {
		return nil, err
	}
	var entry strings.Builder
	for _, module := range modules {
		if !filepath.IsAbs(module) {
			module = "./" + module
		}
		fmt.Fprintf(&entry, "__modules.push(() => import(%s));\n", quote(filepath.ToSlash(module)))
	}
	packages := &packages{dir: dir, found: map[string]string{}}
	result := api.Build(api.BuildOptions{
		Stdin:         &api.StdinOptions{Contents: entry.String(), ResolveDir: dir},
		AbsWorkingDir: dir, Outfile: "bundle.js", Bundle: true, Metafile: true,
		Platform: api.PlatformNode, Format: api.FormatESModule,
		// Node loads the packages, so leave out esbuild's "module" condition, which picks files that only bundlers can.
		Conditions: []string{},
		Define:     metaNames,
		Engines:    []api.Engine{{Name: api.EngineNode, Version: "20"}},
		Sourcemap:  api.SourceMapExternal, SourcesContent: api.SourcesContentExclude,
		Banner:  map[string]string{"js": `(function (__host, require) { "use strict"; const __modules = [];`},
		Footer:  map[string]string{"js": "return __modules; })"},
		Plugins: []api.Plugin{packages.plugin(), declareMeta(dir)},
	})
	if len(result.Errors) > 0 {
		// A tsconfig.json that cannot be followed is only a warning, but explains each alias that is not found.
		causes := slices.DeleteFunc(result.Warnings, func(m api.Message) bool { return m.ID != "tsconfig.json" })
		return nil, mistakes(dir, append(causes, result.Errors...))
	}
	b := &Bundle{Packages: packages.found, Files: map[string]string{}}
	for _, file := range result.OutputFiles {
		switch filepath.Ext(file.Path) {
		case ".js":
			b.Code = allowCycles(string(file.Contents))
		case ".map":
			b.SourceMap = file.Contents
		}
	}
	hash := sha256.New()
	fmt.Fprint(hash, b.Code)
	packages.hash(hash)
	b.Hash = fmt.Sprintf("%x", hash.Sum(nil)[:8])
	return b, errors.Join(b.findFiles(dir), b.findInputs(dir, result.Metafile))
}

// allowCycles passes esbuild's lazy modules through the host. Left alone, files that
// import each other wait for each other for ever, once any has a top-level await below it.
func allowCycles(code string) string {
	return strings.Replace(code, "\nvar __esm = ", "\nvar __esm = (file) => __host.reentrant(__esbuildLazy(file)), __esbuildLazy = ", 1)
}

func (b *Bundle) findInputs(dir, metafile string) error {
	var built struct{ Inputs map[string]struct{} }
	err := json.Unmarshal([]byte(metafile), &built)
	for input := range built.Inputs {
		if path := absolute(dir, input); exists(path) {
			b.Inputs = append(b.Inputs, path)
		}
	}
	return err
}

func (b *Bundle) findFiles(dir string) error {
	var sourceMap struct{ Sources []string }
	if err := json.Unmarshal(b.SourceMap, &sourceMap); err != nil {
		return err
	}
	for _, source := range sourceMap.Sources {
		if path := absolute(dir, unescape(source)); exists(path) {
			b.Files[source] = Shown(path)
		}
	}
	return nil
}

func mistakes(dir string, messages []api.Message) error {
	const most = 10
	var found []error
	seen := map[string]bool{}
	for _, message := range messages {
		text := message.Text
		if seen[text] || len(found) == most {
			continue
		}
		seen[text] = true
		if strings.HasPrefix(text, "No loader is configured") {
			text += "; only code, JSON and text can be imported, so keep assets out of the files that the world imports"
		}
		if at := message.Location; at != nil && at.File != "<stdin>" {
			text = fmt.Sprintf("%s:%d: %s", Shown(absolute(dir, at.File)), at.Line, text)
		}
		found = append(found, errors.New(text))
	}
	return errors.Join(found...)
}

// quote returns a JavaScript string literal.
func quote(text string) string {
	literal, _ := json.Marshal(text) // a string always encodes
	return string(literal)
}
