package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes is several times the largest report that a run writes.
const maxBytes = 32 << 20

// WriteJSON writes the report in its stored format.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// Read reads what [Report.WriteJSON] wrote. It refuses damaged JSON, a report
// over 32 MiB, and one of a newer format. A field that is left out is zero.
func Read(from io.Reader) (*Report, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("too large for a report: the limit is %d MiB", maxBytes>>20)
	}
	// A newer format may have changed any field's type, so its number is read alone.
	var header struct{ Format int }
	switch err := json.Unmarshal(data, &header); {
	case err != nil:
		return nil, damaged(data, err)
	case header.Format > Format:
		return nil, fmt.Errorf("the report has format %d, and this version reads format %d; upgrade simulate", header.Format, Format)
	case header.Format != Format:
		return nil, errors.New(`not a report: it has no "format"; give a folder that --out wrote, or its report.json`)
	}
	var r Report
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, damaged(data, err)
	}
	if problem := r.inconsistency(); problem != "" {
		return nil, fmt.Errorf("the report is damaged: %s; run the scenario again", problem)
	}
	// Before there was a list, only an adapter or a probe showed a team's own server.
	if m := r.Machine; r.ServerLacks == nil && m != nil && m.Adapter+m.Probe != "" {
		r.ServerLacks = []string{"truth", "journal", "control", "shards"}
		if m.Probe == "" {
			r.ServerLacks = append([]string{"ticks"}, r.ServerLacks...)
		}
	}
	return &r, nil
}

func damaged(data []byte, err error) error {
	offset := int64(len(data))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = min(syntax.Offset, offset)
	} else if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, err = min(mistyped.Offset, offset), fmt.Errorf("%q cannot be a JSON %s", mistyped.Field, mistyped.Value)
	}
	line := 1
	for _, b := range data[:offset] {
		if b == '\n' {
			line++
		}
	}
	return fmt.Errorf("the report is damaged at line %d: %w; run the scenario again", line, err)
}

// inconsistency finds what no run writes, and what a reader would trip over.
func (r *Report) inconsistency() string {
	if !slices.Contains([]Verdict{Pass, Fail, WorldFault, Inconclusive, Unreachable, Interrupted, Running}, r.Verdict) {
		return fmt.Sprintf("%.40q is not a verdict", r.Verdict)
	}
	if s := r.Shard; s != nil && (s.Index < 0 || s.Index >= s.Count) {
		return fmt.Sprintf("there is no shard %d of %d", s.Index, s.Count)
	}
	if m := r.Mispredictions; m != nil && (m.Count < 0 || m.Judged < 0) {
		return "it counts fewer than no mispredictions"
	}
	for name, cohort := range r.Cohorts {
		if cohort == nil {
			return fmt.Sprintf("cohort %.40q is null", name)
		}
	}
	return ""
}
