// Package view arranges a report into the tables, tracks and map that the
// dashboard and the page both show, so that the two cannot disagree. Every
// string that it returns is clean. It knows nothing of terminals or HTML.
package view

import (
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// Tone says how a figure should strike the reader.
type Tone string

// The tones. The zero value is plain.
const (
	Good  Tone = "good"
	Bad   Tone = "bad"
	Doubt Tone = "doubt"
	Faint Tone = "faint"
)

// VerdictTone is the tone of a verdict.
func VerdictTone(verdict report.Verdict) Tone {
	switch verdict {
	case report.Pass:
		return Good
	case report.Fail, report.WorldFault, report.Unreachable:
		return Bad
	case report.Running:
		return ""
	default:
		return Doubt
	}
}

// Figure is the number at a path of the report, with its unit.
func Figure(r *report.Report, path string) Cell {
	value, measured := r.Figure(path)
	if !measured {
		return missing
	}
	return Cell{Text: Format(path)(value)}
}

// Alarm is a [Figure] that takes a tone when it is above zero.
func Alarm(r *report.Report, path string, tone Tone) Cell {
	cell := Figure(r, path)
	if value, _ := r.Figure(path); value > 0 {
		cell.Tone = tone
	}
	return cell
}

// Format returns what writes the figures at a path with their unit.
func Format(path string) func(float64) string {
	if strings.HasPrefix(path, "counters.") || strings.HasPrefix(path, "gauges.") || strings.HasSuffix(path, "snapshot_rate") {
		return figure.Number
	}
	if path == "pace.speed" {
		return figure.Percent
	}
	names := strings.Split(path, ".")
	name := names[len(names)-1]
	if len(names) > 1 && (name == "p50" || name == "p90" || name == "p99" || name == "max") {
		name = names[len(names)-2]
	}
	switch figure.Unit(name) {
	case "ms":
		return figure.Millis
	case "s":
		return Seconds
	case "mb":
		return func(mb float64) string { return figure.Number(mb) + " MB" }
	case "%":
		return figure.Percent
	default:
		return figure.Number
	}
}

// Seconds writes seconds, as 1.5 s.
func Seconds(s float64) string { return figure.Number(s) + " s" }
