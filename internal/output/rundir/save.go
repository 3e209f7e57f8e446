// Package rundir keeps a run's report in a folder, and reads it back. It does
// not know what the figures mean.
package rundir

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"simulate.example/simulate/internal/output/html"
	"simulate.example/simulate/internal/sys/atomicfile"
	"simulate.example/simulate/report"
)

const reportName = "report.json"

// File is one file of a folder, and what writes it.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// filesOf ends with report.json, so that a folder which has the new one has the rest too.
func filesOf(rep *report.Report, episodes ...html.Episode) []File {
	return []File{
		{html.FileName, func(w io.Writer) error { return html.Write(w, rep, episodes...) }},
		{"report.md", rep.WriteMarkdown},
		{"junit.xml", rep.WriteJUnit},
		{"histograms.hlog", func(w io.Writer) error { return writeHistogramLog(w, rep) }},
		{reportName, rep.WriteJSON},
	}
}

// Prepare makes a folder and proves that a run can be saved in it.
func Prepare(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return unwritable(dir, err)
	}
	for _, file := range filesOf(nil) {
		if info, err := os.Lstat(filepath.Join(dir, file.Name)); err == nil && info.IsDir() {
			return unwritable(dir, fmt.Errorf("%s in it is a folder; move that, or give --out another folder", file.Name))
		}
	}
	probe, err := draftOf(dir, File{"probe", func(w io.Writer) error { _, err := io.WriteString(w, "\n"); return err }})
	if err != nil {
		return unwritable(dir, err)
	}
	probe.Discard()
	return nil
}

// Save writes a report's files into a folder, which becomes its Dir if it has none. The episodes are for its page.
func Save(dir string, rep *report.Report, episodes ...html.Episode) error {
	earlier := rep.Dir
	rep.Dir = cmp.Or(earlier, dir)
	err := Write(dir, filesOf(rep, episodes...)...)
	if err != nil {
		rep.Dir = earlier
	}
	return err
}

// Write puts files in a folder. It replaces none until all are safely on disk,
// so a full disk spares what was there.
func Write(dir string, files ...File) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return unwritable(dir, err)
	}
	var drafts []*atomicfile.File
	for _, file := range files {
		written, err := draftOf(dir, file)
		if err != nil {
			return unwritable(filepath.Join(dir, file.Name), err)
		}
		defer written.Discard()
		drafts = append(drafts, written)
	}
	for i, file := range files {
		if err := drafts[i].Keep(); err != nil {
			return unwritable(filepath.Join(dir, file.Name), err)
		}
	}
	return nil
}

// draftOf writes a whole draft, and leaves nothing if it fails.
func draftOf(dir string, file File) (*atomicfile.File, error) {
	out, err := atomicfile.Create(filepath.Join(dir, file.Name))
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewWriter(out)
	if err := cmp.Or(file.Write(buffered), buffered.Flush(), out.Seal()); err != nil {
		out.Discard()
		return nil, err
	}
	return out, nil
}

func unwritable(path string, err error) error {
	if refusal, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write to %s: %w; give --out another folder", path, refusal.Err)
	}
	return fmt.Errorf("cannot write to %s: %w", path, err)
}

// withoutPath drops the system call and the path, which our own message gives.
func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
