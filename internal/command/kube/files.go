package kube

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game/extern"
	"simulate.example/simulate/internal/game/extern/bundle"
	"simulate.example/simulate/scenarios"
)

// fileList is what a run reads, by absolute path.
type fileList struct {
	// root holds all the files. It stands for the pod's working directory.
	root  string
	files []string
	// scenario is empty for a built-in one.
	scenario string
}

func listFiles(scenario *scenarios.Scenario, include []string) (*fileList, error) {
	dir, err := filepath.EvalSymlinks(scenario.Dir) // as the bundler does
	if err != nil {
		return nil, err
	}
	list := &fileList{root: dir}
	if info, err := os.Stat(scenario.File); err == nil && info.Mode().IsRegular() {
		list.scenario = filepath.Join(dir, filepath.Base(scenario.File))
		list.add(list.scenario)
	} else if !slices.Contains(scenarios.Builtins(), scenario.File) {
		return nil, fmt.Errorf("%s cannot be read again to send it to the pods; save it as a file", scenario.File)
	}
	if scenario.World.Module != "" {
		if err := list.addModules(scenario, extern.Bundle); err != nil {
			return nil, err
		}
	}
	if scenario.Adapter.Module != "" {
		if err := list.addModules(scenario, extern.BundleAdapter); err != nil {
			return nil, err
		}
	}
	// A Colyseus client comes with the image, as other packages do.
	const client = "node_modules/@colyseus/sdk/package.json"
	if found := nearest(dir, client); found != "" && scenario.Adapter.Colyseus != nil {
		list.reach(filepath.Clean(strings.TrimSuffix(found, filepath.FromSlash(client))))
	}
	for _, path := range include {
		if err := list.addTree(path); err != nil {
			return nil, fmt.Errorf("--include: %w", err)
		}
	}
	return list, nil
}

func (l *fileList) add(path string) {
	l.files = append(l.files, path)
	l.reach(filepath.Dir(path))
}

// reach moves the root up until it holds a folder.
func (l *fileList) reach(dir string) {
	for ; l.root != filepath.Dir(l.root); l.root = filepath.Dir(l.root) {
		if relative, err := filepath.Rel(l.root, dir); err == nil && filepath.IsLocal(relative) {
			return
		}
	}
}

func (l *fileList) name(path string) string {
	relative, _ := filepath.Rel(l.root, path) // the root holds every file
	return filepath.ToSlash(relative)
}

func (l *fileList) addModules(scenario *scenarios.Scenario, build func(*scenarios.Scenario) (*bundle.Bundle, error)) error {
	for key, path := range scenario.Settings() {
		if scenarios.IsModule(path) && filepath.IsAbs(path) && !strings.HasPrefix(key, "params.") && !strings.HasPrefix(key, "server.command.") {
			return fmt.Errorf("%s: the pods have no %s; write the path from the scenario's folder", scenario.Where(key), path)
		}
	}
	modules, err := build(scenario)
	if err != nil {
		return err
	}
	for _, path := range modules.Inputs {
		l.add(path)
		// These two change how a source is compiled.
		l.addConfig(nearest(filepath.Dir(path), "tsconfig.json"))
		l.addConfig(nearest(filepath.Dir(path), "package.json"))
	}
	// Packages come with the image, and must lie where they do here, seen from the sources.
	for _, path := range modules.Packages {
		if project, _, ok := strings.Cut(filepath.ToSlash(path), "/node_modules/"); ok {
			l.reach(filepath.FromSlash(project))
		}
	}
	return nil
}

// nearest returns the file of a name in a folder or the closest one above it, or "".
func nearest(dir, name string) string {
	for below := ""; dir != below; dir, below = filepath.Dir(dir), dir {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// The bundler does not say which tsconfig files it read. One in a package comes with the image.
var (
	extendsKey   = regexp.MustCompile(`"extends"\s*:\s*("[^"]*"|\[[^]]*])`)
	relativePath = regexp.MustCompile(`"(\.\.?/[^"]*)"`)
)

// addConfig adds a JSON file, if there is one, and those that it extends.
func (l *fileList) addConfig(path string) {
	if slices.Contains(l.files, path) {
		return
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return
	}
	l.add(path)
	for _, extends := range extendsKey.FindAll(text, -1) {
		for _, base := range relativePath.FindAllSubmatch(extends, -1) {
			l.addConfig(filepath.Join(filepath.Dir(path), strings.TrimSuffix(string(base[1]), ".json")+".json"))
		}
	}
}

// addTree leaves out hidden files, such as .env and .git, unless one is what was named.
func (l *fileList) addTree(named string) error {
	top, err := filepath.Abs(named)
	if err != nil {
		return err
	}
	parent, err := filepath.EvalSymlinks(filepath.Dir(top))
	if err != nil {
		return err
	}
	top = filepath.Join(parent, filepath.Base(top))
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := path != top && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		} else if hidden || entry.IsDir() {
			return nil
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a plain file or folder", path)
		}
		l.add(path)
		return nil
	})
}
