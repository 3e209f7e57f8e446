// Package bundle turns TypeScript and JavaScript modules into one script that
// Node compiles once and evaluates many times. It knows nothing of worlds.
package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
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
	// Packages maps a key in the code to what Node must load for it, once.
	Packages map[string]string `json:"packages"`
	// Preloaded says that the packages must be loaded before the code runs.
	Preloaded bool `json:"preloaded"`
	// Inputs are the absolute paths of all the files that were bundled, even those that left no code,
	// and of the configs that `references` led to.
	Inputs []string `json:"-"`
	// Warnings tell of configs that could not be followed, so that the code may not be compiled as the game's is.
	Warnings []string `json:"-"`

	dir     string
	modules []string
}

// Build bundles modules, whose paths are relative to dir. An empty path stands for a module
// with no exports. Its error lists the mistakes in them by file and line.
func Build(dir string, modules []string) (*Bundle, error) {
	dir, err := filepath.EvalSymlinks(dir) // esbuild reports real paths
	if err != nil {
		return nil, err
	}
	if b, shipped := adopted.Load(adoptedKey(dir, modules)); shipped {
		return b.(*Bundle), nil
	}
	var entry strings.Builder
	for _, module := range modules {
		if module == "" {
			entry.WriteString("__modules.push(async () => ({}));\n")
			continue
		}
		if !filepath.IsAbs(module) {
			module = "./" + module
		}
		fmt.Fprintf(&entry, "__modules.push(() => import(%s));\n", quote(filepath.ToSlash(module)))
	}
	references := &references{solutions: map[string][]*tsconfig{}}
	packages := &packages{dir: dir, references: references, found: map[string]string{}}
	options := forNode(dir)
	options.Stdin = &api.StdinOptions{Contents: entry.String(), ResolveDir: dir}
	options.Outfile, options.Bundle, options.Metafile, options.Format = "bundle.js", true, true, api.FormatESModule
	options.Define = metaNames
	options.Sourcemap, options.SourcesContent = api.SourceMapExternal, api.SourcesContentExclude
	options.Banner = map[string]string{"js": `(function (__host, require) { "use strict"; const __modules = [];`}
	options.Footer = map[string]string{"js": "return __modules; })"}
	options.Plugins = []api.Plugin{packages.plugin(), sources(dir, references)}
	result := api.Build(options)
	// A require() cannot wait for a package to load, and esbuild refuses only some that would have to.
	if len(result.Errors) > 0 || requiresAsync(string(output(result, "bundle.js"))) {
		packages.preloaded = true
		options.Plugins[0] = packages.plugin()
		result = api.Build(options)
	}
	// A config that cannot be followed is only a warning, but explains each alias that is not found.
	causes := slices.DeleteFunc(result.Warnings, func(m api.Message) bool { return m.ID != "tsconfig.json" && m.ID != "package.json" })
	if len(result.Errors) > 0 {
		return nil, errors.Join(append(references.unread, mistakes(dir, append(causes, result.Errors...)))...)
	}
	b := &Bundle{Packages: packages.found, Preloaded: packages.preloaded, Files: map[string]string{}, Inputs: references.files(), dir: dir, modules: modules}
	if warned := errors.Join(append(references.unread, mistakes(dir, causes))...); warned != nil {
		b.Warnings = strings.Split(warned.Error(), "\n")
	}
	b.Code, b.SourceMap = allowCycles(awaitReexports(string(output(result, "bundle.js")))), output(result, "bundle.js.map")
	return b, errors.Join(b.findFiles(dir), b.findInputs(dir, result.Metafile))
}

func forNode(dir string) api.BuildOptions {
	return api.BuildOptions{
		AbsWorkingDir: dir, Platform: api.PlatformNode, Engines: []api.Engine{{Name: api.EngineNode, Version: "20"}},
		// Node loads the packages, so leave out esbuild's "module" condition, which picks files that only bundlers can.
		Conditions: []string{"node-addons"},
	}
}

func output(result api.BuildResult, name string) []byte {
	for _, file := range result.OutputFiles {
		if filepath.Base(file.Path) == name {
			return file.Contents
		}
	}
	return nil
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

var codeInCapitals = regexp.MustCompile(`^No loader is configured for "\.(?i:[cm]?[jt]sx?|json)"`)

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
		if strings.HasPrefix(text, `No loader is configured for ".wasm"`) {
			text += "; read the file with readFileSync(new URL('./name.wasm', import.meta.url)), and pass it to WebAssembly.instantiate"
		} else if text == `Unexpected "\xff"` || text == `Unexpected "\xfe"` {
			text += "; the file seems to be UTF-16, which Node cannot read, so save it as UTF-8"
		} else if codeInCapitals.MatchString(text) {
			text += "; write the file's extension in lower case"
		} else if strings.HasPrefix(text, "No loader is configured") {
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
