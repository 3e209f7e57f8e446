// Package figure turns numbers and users' names into text, so that the text
// report, the dashboard and the page all show the same. It knows no report.
package figure

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Missing stands for a figure that was not measured, where there is little room.
// Sentences say "not measured".
const Missing = "n/a"

// Count writes a whole number, as 12,345.
func Count[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Number writes three significant digits, or every whole one: 0.0123, 1.5, 12,345.
func Number(value float64) string {
	switch size := math.Abs(value); {
	case size == 0:
		return "0"
	case size >= 1e15 || size < 1e-4 || math.IsNaN(value):
		return strconv.FormatFloat(value, 'g', 3, 64)
	case size >= 99.95:
		return Count(int64(math.Round(value)))
	default:
		return strconv.FormatFloat(value, 'g', 3, 64)
	}
}

// Percent writes a fraction, as 1.25%. Nearly all is never rounded up to all.
func Percent(fraction float64) string {
	if fraction > 0.999 && fraction < 1 {
		return "99.9%"
	}
	return Number(fraction*100) + "%"
}

// Millis writes milliseconds, as 16.7 ms.
func Millis(ms float64) string { return Number(ms) + " ms" }

// Unit is that of a field of the report, by its name: "%" for a fraction, "ms", "s", "mb", or "".
func Unit(field string) string {
	words := strings.Split(field, "_")
	switch last := words[len(words)-1]; {
	case last == "ms" || last == "s" || last == "mb":
		return last
	case last == "rate" || last == "share" || last == "ratio" || words[0] == "loss":
		return "%"
	default:
		return ""
	}
}

// Or formats a figure that may not have been measured: Or(spread.P99, Millis).
func Or[N any](value *N, format func(N) string) string {
	if value == nil {
		return Missing
	}
	return format(*value)
}

// Plural writes a count with its noun: 1 bot, 2 bots.
func Plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Clean makes a user's text safe for one line of a terminal or a page. Line
// breaks and tabs become spaces; escapes, other controls, and marks that
// reverse the writing direction become U+FFFD.
func Clean[T ~string](text T) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case steersTerminal(r):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, string(text))
}

// CleanLines is Clean for a text such as a stack, which keeps its tabs and line feeds.
func CleanLines(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && steersTerminal(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func steersTerminal(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// Clip cleans a text and cuts it to some characters, the last of them "…".
func Clip(text string, most int) string {
	runes := []rune(Clean(text))
	if len(runes) > most {
		runes = append(runes[:max(most-1, 0)], '…')
	}
	return string(runes)
}
