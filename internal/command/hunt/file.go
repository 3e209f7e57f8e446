package hunt

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/result/recording"
	"simulate.example/simulate/internal/sys/atomicfile"
)

// Extension ends the name of a saved trail.
const Extension = ".inputs"

const (
	format       = 1
	maxFileBytes = 64 << 20
)

// File is a saved trail, and the way to its scenario.
type File struct {
	Format int              `json:"format"`
	Origin recording.Origin `json:"origin"`
	Trail
}

// Save writes a trail into a folder, and returns its path. The name follows from
// the inputs, so that one finding never replaces another.
func Save(dir string, g *game.Game, trail *Trail) (string, error) {
	origin := recording.Describe(g, dir, false).Origin
	// A test of a file must fail when that is gone, and one of a built-in follows today's.
	if origin.File != "" || origin.Builtin != "" {
		origin.Path, origin.Source = "", nil
	}
	text, err := json.MarshalIndent(File{format, origin, *trail}, "", "  ")
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(text)
	path := filepath.Join(dir, fmt.Sprintf("%s-%x%s", trail.Kind, sum[:3], Extension))
	draft, err := atomicfile.Create(path)
	if err != nil {
		return "", err
	}
	defer draft.Discard()
	if _, err := draft.Write(append(text, '\n')); err != nil {
		return "", err
	}
	return path, draft.Keep()
}

// Open reads a saved trail.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Open for the text of a file.
func Parse(path string, text []byte) (*File, error) {
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MB; give a file that check --hunt wrote", path, maxFileBytes>>20)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	f := &File{}
	err := json.Unmarshal(text, f)
	if f.Format > format {
		return nil, fmt.Errorf("%s is in format %d, and this simulate reads up to format %d; upgrade it", path, f.Format, format)
	}
	if err != nil {
		var offset int64
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = syntax.Offset
		} else if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			offset = mistyped.Offset
		}
		return nil, fmt.Errorf("%s:%d: %w; give a file that check --hunt wrote", path, 1+bytes.Count(text[:offset], []byte("\n")), err)
	}
	if mistake := f.mistake(); mistake != "" {
		return nil, fmt.Errorf("%s: %s", path, mistake)
	}
	slices.SortStableFunc(f.Inputs, func(a, b Change) int { return cmp.Compare(a.Step, b.Step) })
	return f, nil
}

func (f *File) mistake() string {
	distinct := slices.Compact(slices.Sorted(slices.Values(f.Players)))
	switch {
	case f.Format != format || f.Kind == "":
		return `it has no "format" or no "kind"; give a file that check --hunt wrote`
	case f.Steps < 1 || f.Steps > mostSteps:
		return fmt.Sprintf(`"steps" is %d; give 1 to %d`, f.Steps, mostSteps)
	case f.From < 0 || f.From >= f.Steps:
		return fmt.Sprintf(`"from" is %d; give 0 to %d, the last step but one`, f.From, f.Steps-1)
	case len(distinct) == 0 || len(distinct) < len(f.Players) || distinct[0] < 0 || distinct[len(distinct)-1] >= mostPlayers:
		return fmt.Sprintf(`"players" must list some of the numbers 0 to %d, each once`, mostPlayers-1)
	}
	for i, c := range f.Inputs {
		if c.Step < 1 || c.Step > f.Steps || !slices.Contains(f.Players, c.Player) {
			return fmt.Sprintf(`input %d is for player %d at step %d; give one of "players", and a step from 1 to %d`, i+1, c.Player, c.Step, f.Steps)
		}
	}
	return ""
}
