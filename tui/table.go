package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"simulate.example/simulate/internal/output/view"
)

const (
	columnGap = 2
	// A name is cut to shortestName before a column is dropped for it.
	shortestName, shortestBar = 14, 6
)

// table lays a table out under its title and headings.
func table(t view.Table, width int) block {
	return titled(t.Title, "", width, rows(t, width, true))
}

// brief lays a table out with no headings, in at most some rows under its title.
func brief(t view.Table, width, most int) block {
	var remark string
	if len(t.Rows) > most {
		remark, t.Rows = fmt.Sprintf("%d of %d", most, len(t.Rows)), t.Rows[:most]
	}
	return titled(t.Title, remark, width, rows(t, width, false))
}

func rows(t view.Table, width int, headed bool) block {
	if len(t.Rows) == 0 {
		return block{faint.Render(t.Empty)}
	}
	all := t.Rows
	if headed {
		headings := make([]view.Cell, len(t.Columns))
		for i, column := range t.Columns {
			headings[i] = view.Cell{Text: column.Name, Tone: view.Faint}
		}
		all = slices.Insert(slices.Clone(all), 0, headings)
	}
	widths := columnWidths(t.Columns, all, width)
	drawn := make(block, len(all))
	for n, row := range all {
		cells := make([]string, len(widths))
		for i, width := range widths {
			cells[i] = drawCell(row[i], t.Columns[i].Kind, width)
		}
		drawn[n] = strings.Join(cells, spaces(columnGap))
	}
	return drawn
}

// columnWidths keeps as many of the first columns as fit. It never cuts a number.
func columnWidths(columns []view.Column, rows [][]view.Cell, width int) []int {
	var widths, wanted []int
	spare := width + columnGap
	for i, column := range columns {
		want := 0
		for _, row := range rows {
			want = max(want, ansi.StringWidth(cellText(row[i])))
		}
		least := want
		switch column.Kind {
		case view.Words:
			least = min(want, shortestName)
		case view.Bars:
			least = shortestBar
		}
		if least+columnGap > spare || want == 0 && i == len(columns)-1 {
			break
		}
		widths, wanted, spare = append(widths, least), append(wanted, want), spare-least-columnGap
	}
	for i := range widths {
		more := clamp(wanted[i]-widths[i], spare)
		widths[i], spare = widths[i]+more, spare-more
	}
	if i := slices.IndexFunc(columns[:len(widths)], func(c view.Column) bool { return c.Kind == view.Bars }); i >= 0 {
		widths[i] += spare
	}
	return widths
}

func cellText(cell view.Cell) string {
	if cell.Nested {
		return "  " + cell.Text
	}
	return cell.Text
}

func drawCell(cell view.Cell, kind view.Kind, width int) string {
	switch kind {
	case view.Numbers:
		return spaces(width-ansi.StringWidth(cell.Text)) + paint(cell.Tone, cell.Text)
	case view.Bars:
		if cell.Tone == "" {
			cell.Tone = charted
		}
		return fill(paint(cell.Tone, bar(cell.Bar*float64(width))), width)
	default:
		return paint(cell.Tone, fill(shorten(cellText(cell), width), width))
	}
}

// shorten cuts the middle out of a text, so that a threshold keeps its limit whole.
func shorten(text string, width int) string {
	over := ansi.StringWidth(text) - width
	if over <= 0 {
		return text
	}
	head := width / 3
	return ansi.Truncate(text, head, "") + ansi.TruncateLeft(text, head+over+1, "…")
}

// bar is some cells long, to the nearest half. However short, it shows unless it is zero.
func bar(length float64) string {
	if length <= 0 {
		return ""
	}
	halves := max(int(2*length+0.5), 1)
	return strings.Repeat("━", halves/2) + strings.Repeat("╸", halves%2)
}
