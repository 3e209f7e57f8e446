package bundle

import (
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Shown returns a path as users are shown it: from the working directory if it lies under it.
func Shown(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// unescape turns one of a source map's relative URLs into a path.
func unescape(source string) string {
	if path, err := url.PathUnescape(source); err == nil {
		return path
	}
	return source
}

// portable names a file in the code, whose hash must not depend on where the project lies.
func portable(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		return filepath.ToSlash(relative)
	}
	return path
}

const modulesFolder = "/node_modules/"

// isInstalled is false for the real path of a linked workspace package, which is the user's own code.
func isInstalled(path string) bool { return strings.Contains(filepath.ToSlash(path), modulesFolder) }

// ancestors yields a folder, and then each one above it.
func ancestors(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for below := ""; dir != below && yield(dir); {
			dir, below = filepath.Dir(dir), dir
		}
	}
}

// findUp returns what has a name in a folder or in the closest one above it, or "".
func findUp(from, name string) string {
	for dir := range ancestors(from) {
		if path := filepath.Join(dir, name); exists(path) {
			return path
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
