package cure

import (
	"fmt"
	"io"
	"math"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/base/shell"
)

// WriteText leads with the best cure, and ends with the command that runs it. scenario is as it would be typed.
func (r *Result) WriteText(w io.Writer, scenario string) error {
	var text strings.Builder
	say := func(format string, args ...any) { fmt.Fprintln(&text, figure.Clean(fmt.Sprintf(format, args...))) }
	verdict := strings.ToUpper(string(r.Verdict))
	switch {
	case len(r.Cures) > 0 && r.Cures[0].Confirmed != nil:
		best := r.Cures[0]
		say("%s  %s", verdict, best.Change)
		say("  On fresh seeds, that took the misprediction rate from %s to %s. Change %s.",
			figure.Percent(best.Confirmed.Before), figure.Percent(best.Confirmed.After), best.Location)
	case r.Rate != nil && *r.Rate == 0:
		say("%s  nothing was mispredicted, so there is nothing to cure", verdict)
	default:
		say("%s  %s", verdict, strings.Join(r.Reasons, "; "))
	}
	if len(r.Cures) > 0 {
		fmt.Fprintf(&text, "\n%s\n", strings.Join(r.table(), "\n"))
	}
	for _, group := range []struct {
		title   string
		changes []Rejection
	}{{"Did not help", r.Rejected}, {"Not tried", r.Untried}} {
		if len(group.changes) > 0 {
			fmt.Fprintf(&text, "\n%s:\n", group.title)
		}
		for _, change := range group.changes {
			say("  %s (%s)", change.Change, change.Reason)
		}
	}
	if len(r.Cures) > 0 && len(r.Cures[0].Set) > 0 {
		for _, override := range r.Cures[0].Set {
			scenario += " --set " + shell.Word(override)
		}
		fmt.Fprintf(&text, "\nNext: simulate %s\n", scenario)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (r *Result) table() []string {
	rows := [][]string{{"before", "after", "B/s a bot", "delay", "CPU", "where", "change"}}
	for _, c := range r.Cures {
		cpu := "in noise"
		if c.Cost.CPU != nil {
			cpu = signed(*c.Cost.CPU*100) + "%"
		}
		rows = append(rows, []string{
			figure.Percent(c.Before), figure.Percent(c.After), signed(c.Cost.Bytes), signed(c.Cost.DelayMs) + " ms", cpu, c.Location, c.Change,
		})
	}
	return figure.Table(rows, 0)
}

func signed(value float64) string {
	if whole := int64(math.Round(value)); whole > 0 {
		return "+" + figure.Count(whole)
	}
	return figure.Count(int64(math.Round(value)))
}
