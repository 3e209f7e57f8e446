package rundir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/report"
)

// Open reads a run's folder, or a report's JSON file. The report's Dir is the
// folder, if it is one that [Save] wrote.
func Open(path string) (*report.Report, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, reportName)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: no such run; give a folder that --out wrote, or a report's JSON file", path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, withoutPath(err))
	}
	defer file.Close() //nolint:errcheck // It was only read.
	rep, err := readWhole(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, withoutPath(err))
	}
	if filepath.Base(path) == reportName {
		rep.Dir = filepath.Dir(path)
		_, missing := os.Stat(filepath.Join(rep.Dir, recording.FileName))
		rep.Recorded = missing == nil
	}
	return rep, nil
}

// OpenAll reads runs in order. A folder that holds run folders stands for all of them, by name.
func OpenAll(paths ...string) ([]*report.Report, error) {
	var reports []*report.Report
	for _, path := range paths {
		for _, run := range runsIn(path) {
			rep, err := Open(run)
			if err != nil {
				return nil, err
			}
			reports = append(reports, rep)
		}
	}
	return reports, nil
}

func runsIn(path string) (runs []string) {
	if !isRun(path) {
		entries, _ := os.ReadDir(path) // Open says what is wrong with a path that is no folder.
		for _, entry := range entries {
			if run := filepath.Join(path, entry.Name()); isRun(run) {
				runs = append(runs, run)
			}
		}
	}
	if runs == nil {
		return []string{path}
	}
	return runs
}

// IsEmpty reports whether a path is a folder with no file in it, at any depth.
func IsEmpty(path string) bool {
	entries, err := os.ReadDir(path)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return !entry.IsDir() || !IsEmpty(filepath.Join(path, entry.Name()))
	})
}

func isRun(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, reportName))
	return err == nil
}
