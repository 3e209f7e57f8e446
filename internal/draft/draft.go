// Package draft writes a file under a hidden name, and gives it its own only
// once it is whole. It does not know what the file holds.
package draft

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
)

// File is on its way to a path. If a write fails it removes itself at once, to
// leave the disk's room to other files.
type File struct {
	path   string
	hidden *os.File
	sealed bool
}

// Create begins a draft of the file at a path.
func Create(path string) (*File, error) {
	dir, name := filepath.Split(path)
	hidden, err := os.OpenFile(filepath.Join(dir, "."+name+"."+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &File{path: path, hidden: hidden}, nil
}

func (f *File) Write(data []byte) (int, error) {
	n, err := f.hidden.Write(data)
	if err != nil {
		f.Discard()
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
