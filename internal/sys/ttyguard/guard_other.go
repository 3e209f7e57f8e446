//go:build !unix

package ttyguard

import (
	"errors"
	"os"
)

// Start needs a Unix system.
func Start(*os.File) (release func(), err error) { return nil, errors.ErrUnsupported }

// InForeground reports whether this process may take a terminal over.
func InForeground(*os.File) bool { return true }
