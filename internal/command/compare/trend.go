package compare

import (
	"cmp"
	"io"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// Trend is the main figures of several runs.
type Trend struct {
	Format int        `json:"format"`
	Runs   []TrendRun `json:"runs"`
}

// TrendRun is one run of a trend. Figures are by their path in a report.
type TrendRun struct {
	Run     string              `json:"run"`
	Started time.Time           `json:"started,omitzero"`
	Verdict report.Verdict      `json:"verdict"`
	Figures map[string]*float64 `json:"figures"`
	// AtLeast says that the capacity is only a floor.
	AtLeast bool `json:"at_least,omitempty"`
	// FewerThan is the bots of a search's smallest trial, if even that failed.
	FewerThan int `json:"fewer_than,omitempty"`

	held string
}

var trendColumns = []struct {
	title, path string
	format      func(float64) string
}{
	{"Bots", "bots.joined", figure.Number},
	{"Capacity", "capacity.bots", figure.Number},
	{"Mispredicted", "mispredictions.rate", figure.Percent},
	{"Distance p99", "mispredictions.distance.p99", figure.Number},
	{"Tick p99", "tick.work_ms.p99", figure.Millis},
	{"Overruns", "tick.overrun_rate", figure.Percent},
	{"Truncated", "queries.truncated", figure.Number},
}

// TrendOf keeps the runs in the order given.
func TrendOf(runs []*report.Report) *Trend {
	trend := &Trend{Format: 1, Runs: []TrendRun{}}
	for _, run := range runs {
		row := TrendRun{Run: cmp.Or(run.Dir, run.Scenario), Started: run.Started, Verdict: run.Verdict, Figures: map[string]*float64{}}
		for _, column := range trendColumns {
			row.Figures[column.path] = nil
			if value, measured := run.Figure(column.path); measured {
				row.Figures[column.path] = &value
			}
		}
		if c := run.Capacity; c != nil {
			row.AtLeast, row.FewerThan, row.held = c.AtLeast, c.FewerThan(), c.Held()
		}
		trend.Runs = append(trend.Runs, row)
	}
	return trend
}

// WriteText writes one line for each run.
func (t *Trend) WriteText(w io.Writer) error {
	rows := [][]string{{"Run", "Started (UTC)", "Verdict"}}
	for _, column := range trendColumns {
		rows[0] = append(rows[0], column.title)
	}
	for _, run := range t.Runs {
		row := []string{run.Run, figure.Missing, string(run.Verdict)}
		if !run.Started.IsZero() {
			row[1] = run.Started.UTC().Format("2006-01-02 15:04")
		}
		for _, column := range trendColumns {
			cell := figure.Or(run.Figures[column.path], column.format)
			if column.path == "capacity.bots" && run.held != "" {
				cell = run.held
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	_, err := io.WriteString(w, aligned(rows))
	return err
}
