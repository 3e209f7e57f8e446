package bundle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// tsconfig is what a config says of which files are its own. esbuild reads the rest.
type tsconfig struct {
	path string
	// files, include and exclude hold absolute patterns, and are nil where no config gives them.
	files, include, exclude []string
	references              []string
	// sources are its own path, and those of the configs that it extends.
	sources []string
}

// tsconfigText is a config as it is written.
type tsconfigText struct {
	Extends                 oneOrMany
	Files, Include, Exclude []string
	References              []struct{ Path string }
}

type oneOrMany []string

func (o *oneOrMany) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]string)(o))
}

func readTSConfig(path string) (*tsconfig, error) {
	c := &tsconfig{path: path}
	if err := c.read(path); err != nil {
		return nil, err
	}
	if c.files == nil && c.include == nil {
		c.include = []string{filepath.Dir(path)}
	}
	return c, nil
}

// read lays a file over what has been read, after the files that it extends.
func (c *tsconfig) read(path string) error {
	if slices.Contains(c.sources, path) {
		return nil
	}
	c.sources = append(c.sources, path)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var written tsconfigText
	if text, err = hujson.Standardize(append(bytes.TrimPrefix(text, []byte("\uFEFF")), '\n')); err == nil {
		err = json.Unmarshal(text, &written)
	}
	if err != nil {
		return fmt.Errorf("%s: %s", Shown(path), strings.TrimPrefix(err.Error(), "hujson: "))
	}
	dir := filepath.Dir(path)
	for _, name := range written.Extends {
		if base := findBase(dir, name); base != "" { // esbuild warns of a missing one
			if err := c.read(base); err != nil {
				return err
			}
		}
	}
	c.lay(&c.files, dir, written.Files)
	c.lay(&c.include, dir, written.Include)
	c.lay(&c.exclude, dir, written.Exclude)
	if path == c.path { // references are not inherited
		for _, reference := range written.References {
			target := absolute(dir, reference.Path)
			if !isFile(target) {
				target = filepath.Join(target, "tsconfig.json")
			}
			c.references = append(c.references, target)
		}
	}
	return nil
}

func (c *tsconfig) lay(into *[]string, dir string, patterns []string) {
	if patterns == nil {
		return
	}
	*into = []string{}
	for _, pattern := range patterns {
		*into = append(*into, filepath.Clean(absolute(dir, strings.Replace(pattern, "${configDir}", filepath.Dir(c.path), 1))))
	}
}

// findBase returns the file that an `extends` names, or "".
func findBase(from, name string) string {
	places := []string{absolute(from, name)}
	for dir := range ancestors(from) {
		places = append(places, filepath.Join(dir, "node_modules", name))
	}
	for _, place := range places {
		for _, path := range []string{place, place + ".json", filepath.Join(place, "tsconfig.json")} {
			if isFile(path) {
				return path
			}
		}
	}
	return ""
}

func (c *tsconfig) holds(file string) bool {
	return slices.Contains(c.files, file) || matchesAny(c.include, file) && !matchesAny(c.exclude, file)
}

var wildcards = strings.NewReplacer(`/\*\*`, `(/.*)?`, `\*`, `[^/]*`, `\?`, `[^/]`)

// matchesAny reports whether a pattern matches the file, or a folder that it lies in.
func matchesAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// It compiles, since all but the wildcards is quoted.
		matched, _ := regexp.MatchString("^"+wildcards.Replace(regexp.QuoteMeta(filepath.ToSlash(pattern)))+"(/|$)", filepath.ToSlash(file))
		return matched
	})
}
