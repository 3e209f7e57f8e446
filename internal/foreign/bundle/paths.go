package bundle

import (
	"net/url"
	"os"
	"path/filepath"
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

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
