package recording

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
)

// Draft is a recording on its way to a file, under a hidden name. If a write
// fails it removes itself at once, to leave the disk's room to the report.
type Draft struct {
	*Writer
	path string
	file *os.File
}

// Create begins a draft of the file at a path.
func Create(path string, header Header) (*Draft, error) {
	dir, name := filepath.Split(path)
	file, err := os.OpenFile(filepath.Join(dir, "."+name+"."+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	d := &Draft{path: path, file: file}
	d.Writer = NewWriter(d, header)
	return d, nil
}

func (d *Draft) Write(data []byte) (int, error) {
	n, err := d.file.Write(data)
	if err != nil {
		d.Discard()
	}
	return n, err
}

// Keep follows Finish, and gives the draft its name.
func (d *Draft) Keep() error {
	defer d.Discard()
	if err := cmp.Or(d.err, d.file.Sync(), d.file.Close()); err != nil {
		return err
	}
	return os.Rename(d.file.Name(), d.path)
}

// Discard removes the draft, unless it was kept.
func (d *Draft) Discard() {
	_, _ = d.file.Close(), os.Remove(d.file.Name()) // either may have been done already
}
