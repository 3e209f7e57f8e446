package wasm

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"simulate.example/simulate/scenarios"
)

// Limits on the data folder, all of which is read for the build's hash.
const maxDataEntries, maxDataBytes = 10_000, 1 << 30

// mountData lets instances read the data folder. It adds the folder's files to a hash, and returns their paths.
func (m *module) mountData(scenario *scenarios.Scenario, hash io.Writer) (files []string, err error) {
	// wazero's own mounts let a path or a link lead out of the folder. A Root does not, and its FS only reads.
	dir := scenario.Path(scenario.World.Data)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("%w; name a folder, by its path from the scenario's", err)
	}
	// The game opens a file by the path that its exec build would.
	mount, err := filepath.Rel(scenario.Dir, dir)
	if err != nil || !filepath.IsLocal(mount) {
		mount = filepath.Base(dir)
	}
	m.files = m.files.WithFSMount(root.FS(), filepath.ToSlash(filepath.Join("/", mount)))

	var entries, bytes int64
	err = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, unreachable := root.Stat(name) // such as a link that leads out
		isFile := unreachable == nil && info.Mode().IsRegular()
		if entries++; isFile {
			bytes += info.Size()
		}
		if entries > maxDataEntries || bytes > maxDataBytes {
			return fmt.Errorf("%s holds over %d files or %d MB; name a folder with only what the world reads", scenario.World.Data, maxDataEntries, maxDataBytes>>20)
		}
		if !isFile {
			return nil
		}
		file, err := root.Open(name)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // only read
		fmt.Fprintf(hash, "%q %d\n", name, info.Size())
		files = append(files, filepath.Join(dir, name))
		_, err = io.Copy(hash, file)
		return err
	})
	return files, err
}
