// Package rundir keeps a run's report in a folder, and reads it back. It does
// not know what the figures mean.
package rundir

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"simulate.example/simulate/internal/page"
	"simulate.example/simulate/report"
)

const reportName = "report.json"

// File is one file of a folder, and what writes it.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// filesOf ends with report.json, so that a folder which has the new one has the rest too.
func filesOf(rep *report.Report) []File {
	return []File{
		{"report.html", func(w io.Writer) error { return page.Write(w, rep) }},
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
	probe, err := draft(dir, File{"probe", func(w io.Writer) error { _, err := io.WriteString(w, "\n"); return err }})
	if err != nil {
		return unwritable(dir, err)
	}
	return os.Remove(probe)
}

// Save writes a report's files into a folder, which becomes its Dir if it has none.
func Save(dir string, rep *report.Report) error {
	earlier := rep.Dir
	rep.Dir = cmp.Or(earlier, dir)
	err := Write(dir, filesOf(rep)...)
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
	var drafts []string
	defer func() {
		for _, path := range drafts {
			_ = os.Remove(path) // Those that were renamed are gone already.
		}
	}()
	for _, file := range files {
		path, err := draft(dir, file)
		if err != nil {
			return unwritable(filepath.Join(dir, file.Name), err)
		}
		drafts = append(drafts, path)
	}
	for i, file := range files {
		if err := os.Rename(drafts[i], filepath.Join(dir, file.Name)); err != nil {
			return unwritable(filepath.Join(dir, file.Name), err)
		}
	}
	return nil
}

// draft writes a file under a hidden name, and leaves nothing if it fails.
func draft(dir string, file File) (string, error) {
	path := filepath.Join(dir, "."+file.Name+"."+rand.Text())
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriter(out)
	if err := errors.Join(file.Write(buffered), buffered.Flush(), out.Sync(), out.Close()); err != nil {
		_ = os.Remove(path) // The failure to write is the one to tell.
		return "", err
	}
	return path, nil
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
