package atomicfile

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheDraftsOfADeadProcessAreCleared(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "notes")
	abandoned, stranger := filepath.Join(dir, fmt.Sprint(".notes.draft-", math.MaxInt32-3, "-A")), filepath.Join(dir, ".notes.draft-mine")
	first, err := Create(path)
	if err := errors.Join(err, os.WriteFile(abandoned, nil, 0o666), os.WriteFile(stranger, nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	second, err := Create(path)
	if err != nil {
		t.Fatal(err)
	}
	second.Discard()
	if err := first.Keep(); err != nil {
		t.Error(err)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) != 2 || left[0] != stranger || left[1] != path {
		t.Error(left)
	}
}
