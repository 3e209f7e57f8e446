package sweep

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/output/view"
	"simulate.example/simulate/report"
)

type column struct {
	title string
	cell  func(*report.Report) string
}

// columns set what a setting buys beside what it costs.
var columns = []column{
	{"verdict", func(r *report.Report) string { return string(r.Verdict) }},
	{"mispredictions", at("mispredictions.count", figure.Number)},
	{"rate", at("mispredictions.rate", figure.Percent)},
	{"p99 distance", at("mispredictions.distance.p99", figure.Number)},
	{"late inputs", at("network.late_input_rate", figure.Percent)},
	{"delay", delay},
	{"kB/s up", at("network.bytes_up_per_bot_second", kilo)},
	{"kB/s down", at("network.bytes_down_per_bot_second", kilo)},
	{"main cause", mainCause},
}

func at(path string, format func(float64) string) func(*report.Report) string {
	return func(r *report.Report) string {
		if value, measured := r.Figure(path); measured {
			return format(value)
		}
		return figure.Missing
	}
}

func kilo(bytes float64) string { return figure.Number(bytes / 1000) }

// delay is how long a bot waits for the server's word on an input: the steps by
// which its present leads its latest snapshot.
func delay(r *report.Report) string {
	return at("network.lead_steps", func(steps float64) string { return figure.Millis(steps * r.World.PeriodMs) })(r)
}

// mainCause is the commonest cause, with its share of those examined.
func mainCause(r *report.Report) string {
	if count, measured := r.Figure("mispredictions.count"); !measured {
		return figure.Missing
	} else if count == 0 {
		return "none"
	}
	ranked := cause.Rank(r.Mispredictions.Causes, cause.Setting{})
	if len(ranked) == 0 || ranked[0].Share == nil {
		return string(cause.Unexamined)
	}
	return string(ranked[0].Name) + " " + figure.Percent(*ranked[0].Share)
}

// WriteText writes the verdict, the table, and why each row that did not pass did not.
func (r *Result) WriteText(w io.Writer) error {
	var text strings.Builder
	var passed int
	var remarks []string
	for _, row := range r.Rows {
		if row.Report.Verdict == report.Pass {
			passed++
		} else if reasons := row.Report.Reasons; len(reasons) > 0 {
			remarks = append(remarks, label(row.Values)+": "+figure.Clean(reasons[0]))
		}
	}
	mode := "in virtual time"
	if slices.ContainsFunc(r.Rows, func(row Row) bool { return row.Report.Mode == report.Live }) {
		mode = "live"
	}
	fmt.Fprintf(&text, "%s  %d of %s passed, %s", strings.ToUpper(string(r.Verdict)), passed, figure.Plural(len(r.Rows), "run"), mode)
	if left := r.Planned - len(r.Rows); left > 0 {
		fmt.Fprintf(&text, "; %d more did not run", left)
	}
	if i := slices.IndexFunc(r.Rows, func(row Row) bool { return len(row.Report.Thresholds) > 0 && row.Report.Ungated() != "" }); i >= 0 {
		text.WriteString("; " + r.Rows[i].Report.Ungated())
	}
	text.WriteString("\n\n")
	r.writeTable(&text)
	if remarks = append(remarks, r.notes()...); len(remarks) > 0 {
		fmt.Fprintf(&text, "\n%s\n", strings.Join(remarks, "\n"))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (r *Result) writeTable(text *strings.Builder) {
	shown := slices.Clone(columns)
	if slices.ContainsFunc(r.Rows, func(row Row) bool { m := row.Report.Mispredictions; return m != nil && m.Others.Judged > 0 }) {
		shown = append(shown, column{"other bodies", at("mispredictions.others.rate", figure.Percent)})
	}
	for _, path := range r.show {
		shown = append(shown, column{path, at(path, view.Format(path))})
	}
	titles := slices.Clone(r.Keys)
	for _, c := range shown {
		titles = append(titles, c.title)
	}
	rows := [][]string{titles}
	for _, row := range r.Rows {
		var cells []string
		for _, key := range r.Keys {
			cells = append(cells, row.Values[key])
		}
		for _, c := range shown {
			cells = append(cells, c.cell(row.Report))
		}
		rows = append(rows, cells)
	}
	for _, line := range figure.Table(rows, 0) {
		fmt.Fprintln(text, line)
	}
}

// notes are those of the runs, each said once.
func (r *Result) notes() (notes []string) {
	alike := len(r.Rows) > 1
	for _, row := range r.Rows {
		alike = alike && row.Report.Digest != "" && row.Report.Digest == r.Rows[0].Report.Digest
		for _, note := range row.Report.Notes {
			if note = figure.Clean(note); !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	if alike {
		notes = append(notes, "Every run gave exactly the same result, so these values change nothing that was simulated. Check that the world reads the key.")
	}
	return notes
}
