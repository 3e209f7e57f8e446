package kube

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"simulate.example/simulate/internal/game/extern"
	"simulate.example/simulate/internal/game/extern/bundle"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/scenarios"
)

// fileList is what a run reads, by absolute path.
type fileList struct {
	// root holds all the files. It stands for the pod's working directory.
	root string
	// files must be sent. The wanted are sent if they fit, and must otherwise be in the image.
	files, wanted []string
	// links lead from node_modules to the folders of workspace packages.
	links   map[string]string
	bundles []*bundle.Bundle
	// dir is the scenario's folder, and scenario its file, which a built-in one lacks.
	dir, scenario string
	// data is a WebAssembly world's folder, which must be there even if it is empty.
	data string
}

func listFiles(scenario *scenarios.Scenario, read, include []string) (*fileList, error) {
	dir, err := filepath.EvalSymlinks(scenario.Dir) // as the bundler does
	if err != nil {
		return nil, err
	}
	list := &fileList{root: dir, dir: dir, links: map[string]string{}}
	if isFile(scenario.File) {
		list.scenario = filepath.Join(dir, filepath.Base(scenario.File))
		list.add(&list.files, list.scenario)
	} else if !slices.Contains(scenarios.Builtins(), scenario.File) {
		return nil, fmt.Errorf("%s cannot be read again to send it to the pods; save it as a file", scenario.File)
	}
	if err := list.addNamed(scenario); err != nil {
		return nil, err
	}
	if err := list.addBundles(scenario); err != nil {
		return nil, err
	}
	// A world that is in the image alone was not loaded, and so has not listed its scripts.
	if scripts, err := luavm.Scripts(scenario); err != nil {
		return nil, err
	} else if scripts != nil {
		read = slices.Concat(read, scripts.Paths())
	}
	for _, path := range read {
		list.addData(scenario, path)
	}
	for _, path := range include {
		if err := list.addTree(path); err != nil {
			return nil, fmt.Errorf("--include: %w", err)
		}
	}
	return list, nil
}

func (l *fileList) add(to *[]string, path string) {
	*to = append(*to, path)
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

// namesCode matches the keys whose value may be the path of a world, a script or an adapter.
var namesCode = regexp.MustCompile(`^(world(\..+)?|room|adapter|scripts\.\d+|(cohorts\..+\.)?behavior)$`)

// addNamed adds the files that the scenario names. An exec world's program is sent only
// if it is a script, since one that was compiled here may not run in the image.
func (l *fileList) addNamed(scenario *scenarios.Scenario) error {
	settings := scenario.Settings()
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		name, argument := settings[key], strings.HasPrefix(key, "world.exec.")
		switch path := filepath.Join(l.dir, strings.ReplaceAll(name, `\`, "/")); {
		case key == "world.data" && name != "" && !filepath.IsAbs(name):
			l.data = path
			l.reach(path)
		case key == "world.data" && name != "":
			return notInPods(scenario, key, name)
		case !namesCode.MatchString(key) || !isFile(scenario.Path(name)) || !argument && filepath.Ext(name) == "":
		case filepath.IsAbs(name) && !argument:
			return notInPods(scenario, key, name)
		case !filepath.IsAbs(name) && (key != "world.exec.0" || isScript(path)):
			l.add(&l.wanted, path)
		}
	}
	return nil
}

func notInPods(scenario *scenarios.Scenario, key, path string) error {
	return fmt.Errorf("%s: the pods have no %s; write the path from the scenario's folder", scenario.Where(key), path)
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	var start [2]byte
	_, _ = file.Read(start[:]) // what cannot be read is no script
	return string(start[:]) == "#!"
}

func (l *fileList) addBundles(scenario *scenarios.Scenario) error {
	if extern.HasModules(scenario) {
		if err := l.addBundle(extern.Bundle(scenario)); err != nil {
			return err
		}
	}
	// A Colyseus client comes with the image, as other packages do.
	const client = "node_modules/@colyseus/sdk/package.json"
	if found := nearest(l.dir, client); found != "" && scenario.Adapter.Colyseus != nil {
		l.reach(filepath.Clean(strings.TrimSuffix(found, filepath.FromSlash(client))))
	}
	if scenario.Adapter.Module == "" {
		return nil
	}
	return l.addBundle(extern.BundleAdapter(scenario))
}

// addBundle also makes the root hold the whole project, so that what comes with the image lies where it does here.
func (l *fileList) addBundle(b *bundle.Bundle, err error) error {
	if err != nil {
		return err
	}
	l.bundles = append(l.bundles, b)
	for _, path := range slices.AppendSeq(slices.Clone(b.Inputs), maps.Values(b.Packages)) {
		if project, _, installed := strings.Cut(filepath.ToSlash(path), "/node_modules/"); installed {
			l.reach(filepath.FromSlash(project))
		} else if filepath.IsAbs(path) {
			for _, mark := range []string{path, nearest(filepath.Dir(path), "package.json"), nearest(filepath.Dir(path), "tsconfig.json")} {
				if mark != "" {
					l.reach(filepath.Dir(mark))
				}
			}
		}
	}
	return nil
}

// addData adds a file that the world was seen to read, and the way to it if that is through a workspace package.
func (l *fileList) addData(scenario *scenarios.Scenario, path string) {
	if relative, err := filepath.Rel(scenario.Dir, path); err == nil && filepath.IsLocal(relative) {
		path = filepath.Join(l.dir, relative)
	}
	l.add(&l.wanted, path)
	for _, b := range l.bundles {
		if link, folder := b.WorkspaceLink(path); link != "" {
			l.links[link] = folder
			l.add(&l.files, filepath.Join(folder, "package.json"))
			l.reach(filepath.Dir(link))
		}
	}
}

// hiddenInData is true of a file such as .env that a data folder happens to hold.
func (l *fileList) hiddenInData(path string) bool {
	relative, err := filepath.Rel(l.data, path)
	return err == nil && filepath.IsLocal(relative) && strings.Contains("/"+filepath.ToSlash(relative), "/.")
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// nearest returns the file of a name in a folder or the closest one above it, or "".
func nearest(dir, name string) string {
	for below := ""; dir != below; dir, below = filepath.Dir(dir), dir {
		if isFile(filepath.Join(dir, name)) {
			return filepath.Join(dir, name)
		}
	}
	return ""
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
		if !isFile(path) {
			return fmt.Errorf("%s is not a plain file or folder", path)
		}
		l.add(&l.files, path)
		return nil
	})
}
