package view

import (
	"cmp"
	"maps"
	"slices"

	"simulate.example/simulate/internal/base/figure"
)

// Table is rows of cells under headings. The columns that matter most come
// first, so that a narrow screen can drop the last.
type Table struct {
	Title   string
	Columns []Column
	Rows    [][]Cell
	// Empty says why there are no rows, if there are none.
	Empty string
}

// Column is a heading, and the kind of cell under it.
type Column struct {
	Name string
	Kind Kind
}

// Kind says how a column's cells are laid out.
type Kind string

// The kinds of column.
const (
	Words   Kind = "words"
	Numbers Kind = "numbers"
	Bars    Kind = "bars"
)

// Cell is one entry of a table.
type Cell struct {
	Text string
	Tone Tone
	// Hint is a line about the row, for where there is room.
	Hint string
	// Bar is a bar's length, from 0 to 1.
	Bar float64
	// Cause is the cause whose colour the cell has, where there are colours enough.
	Cause string
	// Link is an address that the cell leads to.
	Link string
	// Nested says that the row is a part of the one above.
	Nested bool
}

// NotMeasured is what stands in place of a whole table or chart with no figures.
const NotMeasured = "Not measured."

var missing = Cell{Text: figure.Missing, Tone: Faint}

func words(name string) Column { return Column{name, Words} }

func numbers(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{name, Numbers}
	}
	return columns
}

func headed(first string, rest ...string) []Column {
	return append([]Column{words(first)}, numbers(rest...)...)
}

func text[T ~string](s T) Cell { return Cell{Text: figure.Clean(s)} }

func count[N int | int64](n N) Cell { return Cell{Text: figure.Count(n)} }

// alarm is a count that takes a tone when it is above zero.
func alarm(n int64, tone Tone) Cell {
	if n == 0 {
		return count(n)
	}
	return Cell{Text: figure.Count(n), Tone: tone}
}

func optional[N any](value *N, format func(N) string) Cell {
	if value == nil {
		return missing
	}
	return Cell{Text: format(*value)}
}

// shareRow is a name, a bar, a count, and the count's share of a total.
func shareRow(name string, n, total int64, tone Tone) []Cell {
	share := float64(n) / float64(max(total, 1))
	return []Cell{text(name), {Bar: min(max(share, 0), 1), Tone: tone}, count(n), {Text: figure.Percent(share)}}
}

func shareColumns(name, counted string) []Column {
	return []Column{words(name), {Kind: Bars}, {counted, Numbers}, {"share", Numbers}}
}

// ranked lists the names whose count is above zero, the largest first.
func ranked(counts map[string]int64) []string {
	names := slices.DeleteFunc(sorted(counts), func(name string) bool { return counts[name] <= 0 })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	return names
}

func sorted[V any](byName map[string]V) []string { return slices.Sorted(maps.Keys(byName)) }
