package replay

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/report"
)

// Result is the outcome of a replay.
type Result struct {
	Format  int            `json:"format"`
	Verdict report.Verdict `json:"verdict"`
	World   string         `json:"world"`
	// Steps counts those that matched, over all Rooms, or those of an episode.
	Steps int64 `json:"steps"`
	Rooms int   `json:"rooms"`
	// Hash is of every body after each step that matched.
	Hash string `json:"hash,omitempty"`
	// Incomplete says that the recording does not hold the whole run.
	Incomplete bool        `json:"incomplete"`
	Difference *Difference `json:"difference"`
	Episode    *Episode    `json:"episode,omitempty"`
	Notes      []string    `json:"notes"`
}

// Difference is the first value that is not as it should be.
type Difference struct {
	Room  int    `json:"room"`
	Step  int64  `json:"step"`
	Body  string `json:"body"`
	Field string `json:"field"`
	// Expected is the recorded value and Actual today's. In an episode they are the server's and the client's.
	Expected Value `json:"expected"`
	Actual   Value `json:"actual"`
	// Bodies counts those that differ in the step.
	Bodies int `json:"bodies"`

	// collection is today's, which spells the values that are names.
	collection *layout.Collection
}

// spell gives a value of the field as the game has it.
func (d *Difference) spell(value Value) string {
	if c := d.collection; c != nil && c.Field(d.Field) >= 0 {
		return cmp.Or(c.Word(c.Field(d.Field), float64(value)), value.String())
	}
	return value.String()
}

// Episode says which saved episode was replayed.
type Episode struct {
	Bot   int        `json:"bot"`
	Step  int64      `json:"step"`
	Body  string     `json:"body"`
	Cause cause.Kind `json:"cause"`
	// Reproduces is false for a cause that the replay takes away, such as a late input.
	Reproduces bool `json:"reproduces"`
}

// Value is a number that may not be finite, in which case its JSON is a string.
type Value float64

func (v Value) String() string { return strconv.FormatFloat(float64(v), 'g', -1, 64) }

// MarshalJSON implements [encoding/json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
		return strconv.AppendQuote(nil, v.String()), nil
	}
	return []byte(v.String()), nil
}

// WriteText writes the result for a person.
func (r *Result) WriteText(to io.Writer) error {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintln(&text, figure.Clean(fmt.Sprintf(format, args...))) }
	verdict := strings.ToUpper(string(r.Verdict))
	switch d, e := r.Difference, r.Episode; {
	case e != nil && d != nil:
		line("%s  today's client mispredicts %s at step %d (bot %d, saved as %s)", verdict, d.Body, e.Step, e.Bot, e.Cause)
		line("  field      %s", d.Field)
		line("  predicted  %s", d.spell(d.Actual))
		line("  server     %s", d.spell(d.Expected))
	case e != nil:
		line("%s  today's client agrees with the server on %s at step %d (bot %d, saved as %s)", verdict, e.Body, e.Step, e.Bot, e.Cause)
	case d != nil:
		line("%s  %s first differs from the recording at step %d, in room %d", verdict, r.World, d.Step, d.Room)
		line("  body      %s", d.Body)
		line("  field     %s", d.Field)
		line("  recorded  %s", d.spell(d.Expected))
		line("  today     %s", d.spell(d.Actual))
		line("Bodies that differ in that step: %s. Steps that matched before it: %s.", figure.Count(d.Bodies), figure.Count(r.Steps))
	case r.Steps == 0:
		line("%s  the recording has no steps to replay", verdict)
	default:
		line("%s  %s matches the recording bit for bit: %s in %s, state hash %s", verdict, r.World, figure.Plural(r.Steps, "step"), figure.Plural(r.Rooms, "room"), r.Hash)
	}
	for _, note := range r.Notes {
		line("%s", note)
	}
	_, err := io.WriteString(to, text.String())
	return err
}
