// Package atomicfile writes a file under a hidden name, and gives it its own only
// once it is whole. It does not know what the file holds.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// File is on its way to a path. If a write fails it removes itself at once, to
// leave the disk's room to other files.
type File struct {
	path   string
	hidden *os.File
	sealed bool
}

// Create begins a draft of the file at a path, and removes any that a killed process left.
func Create(path string) (*File, error) {
	dir, name := filepath.Split(path)
	prefix := "." + name + ".draft-"
	removeAbandoned(filepath.Clean(dir), prefix)
	hidden, err := os.OpenFile(filepath.Join(dir, fmt.Sprint(prefix, os.Getpid(), "-", rand.Text())), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &File{path: path, hidden: hidden}, nil
}

func removeAbandoned(dir, prefix string) {
	entries, _ := os.ReadDir(dir) // creating the draft says what is wrong with the folder
	for _, entry := range entries {
		rest, isDraft := strings.CutPrefix(entry.Name(), prefix)
		if !isDraft {
			continue
		}
		var pid int32
		if _, err := fmt.Sscanf(rest, "%d-", &pid); err != nil {
			continue
		}
		if running, err := process.PidExists(pid); err == nil && !running {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // it only takes up room
		}
	}
}

func (f *File) Write(data []byte) (int, error) {
	n, err := f.hidden.Write(data)
	if err != nil {
		f.Discard()
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		failed.Path = f.path // the hidden name means nothing to the user
	}
	return n, err
}

// Seal puts what was written safely on disk, still under the hidden name.
func (f *File) Seal() error {
	if f.sealed {
		return nil
	}
	err := cmp.Or(f.hidden.Sync(), f.hidden.Close())
	f.sealed = err == nil
	return err
}

// Keep seals the draft and gives it its name.
func (f *File) Keep() error {
	defer f.Discard()
	if err := f.Seal(); err != nil {
		return err
	}
	return os.Rename(f.hidden.Name(), f.path)
}

// Discard removes the draft, unless it was kept.
func (f *File) Discard() {
	_, _ = f.hidden.Close(), os.Remove(f.hidden.Name()) // either may have been done already
}
