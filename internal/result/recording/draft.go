package recording

import "simulate.example/simulate/internal/sys/atomicfile"

// Draft is a recording on its way to a file.
type Draft struct {
	*Writer
	file *atomicfile.File
}

// Create begins a draft of the file at a path.
func Create(path string, header Header) (*Draft, error) {
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	return &Draft{NewWriter(file, header), file}, nil
}

// Keep follows Finish, and gives the draft its name.
func (d *Draft) Keep() error {
	if d.err != nil {
		d.Discard()
		return d.err
	}
	return d.file.Keep()
}

// Discard removes the draft, unless it was kept.
func (d *Draft) Discard() { d.file.Discard() }
