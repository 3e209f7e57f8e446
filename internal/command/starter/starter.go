// Package starter holds the small games that `simulate init` writes. It knows
// nothing of running them.
package starter

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game/extern"
	"simulate.example/simulate/internal/game/wasm"
)

// The underscore keeps the Go starter out of this module's build.
//
//go:embed ts/* _go/* c/*
var templates embed.FS

// Files are contents by file name.
type Files map[string][]byte

// TypeScript returns a scenario, a world and its type declarations.
func TypeScript() Files {
	files := template("ts")
	// With this line an editor finds the types, and the user's project needs no tsconfig.json from us.
	files["world.ts"] = append([]byte(`/// <reference path="./simulate.d.ts" />`+"\n"), files["world.ts"]...)
	files["simulate.d.ts"] = []byte(extern.Declarations)
	return files
}

// C returns a scenario, a world that builds as WebAssembly and as a program, and the header that it needs.
func C() Files {
	files := template("c")
	files["simulate.h"] = wasm.Header
	return files
}

func template(folder string) Files {
	files := Files{}
	names, _ := fs.Glob(templates, folder+"/*") // the pattern is valid
	for _, name := range names {
		files[path.Base(name)], _ = templates.ReadFile(name) // it was just listed
	}
	return files
}

// Write makes every file in a folder, or none, and returns their paths.
func (files Files) Write(dir string) (written []string, err error) {
	names := slices.Sorted(maps.Keys(files))
	var taken []string
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			taken = append(taken, filepath.Join(dir, name))
		}
	}
	if len(taken) > 0 {
		return nil, fmt.Errorf("nothing was written, because it would overwrite %s; name an empty folder", strings.Join(taken, ", "))
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for _, name := range names {
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			written = append(written, file.Name())
			_, err = file.Write(files[name])
			err = errors.Join(err, file.Close())
		}
		if err != nil {
			for _, made := range written {
				err = errors.Join(err, os.Remove(made))
			}
			return nil, err
		}
	}
	return written, nil
}
