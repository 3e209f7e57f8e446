package bundle

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Shipped is a bundle as it travels to another machine, which then needs no sources or configs.
type Shipped struct {
	Modules []string `json:"modules"`
	Bundle
}

// adopted holds a *Bundle for each folder and list of modules that is not to be built here.
var adopted sync.Map

func adoptedKey(dir string, modules []string) string { return fmt.Sprintf("%q %q", dir, modules) }

// Ship returns the bundle for [Shipped.Adopt].
func (b *Bundle) Ship() Shipped { return Shipped{b.modules, *b} }

// Adopt makes [Build] return this bundle for its modules in a folder. It finds the bundle's packages on this machine.
func (s Shipped) Adopt(dir string) (*Bundle, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	b := s.Bundle
	b.dir, b.modules, b.Packages = dir, s.Modules, maps.Clone(s.Packages)
	for _, key := range slices.Sorted(maps.Keys(b.Packages)) {
		start := strings.LastIndex("/"+key, modulesFolder)
		if start < 0 { // one of Node's own
			continue
		}
		// Another installer may have hoisted it.
		path := filepath.Join(dir, key)
		if !isFile(path) {
			path = findUp(dir, key[start:])
		}
		if b.Packages[key], err = filepath.EvalSymlinks(path); path == "" || err != nil {
			return nil, fmt.Errorf("the package %q is not installed, or lacks %s", packageName(key[start+len(modulesFolder)-1:]), key[start:])
		}
	}
	adopted.Store(adoptedKey(dir, s.Modules), &b)
	return &b, nil
}
