package view

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// Standing answers the first question that a report is opened with: can we ship?
type Standing struct {
	// Word is the verdict, unless that would promise more than the run showed.
	Word     string
	Tone     Tone
	Headline string
	Detail   string
}

// StandingOf sums up a report, given its [Findings].
func StandingOf(r *report.Report, findings []Finding) Standing {
	s := Standing{Word: strings.ReplaceAll(figure.Clean(r.Verdict), "-", " "), Tone: VerdictTone(r.Verdict)}
	if len(findings) > 0 {
		s.Headline = findings[0].Title
	}
	switch {
	case r.Capacity != nil && (r.Verdict == report.Pass || r.Verdict == report.Fail):
		s.Headline = "The server holds " + Holds(r.Capacity)
	case r.Verdict == report.Pass:
		s.ofAPass(r, findings)
	case r.Verdict == report.Fail:
		s.Detail = "Not ready to ship."
		if failed := outcomeCount(r, report.Failed); failed > 0 {
			s.Detail += fmt.Sprintf(" %d of %s failed.", failed, figure.Plural(len(r.Thresholds), "threshold"))
		}
	case r.Verdict == report.WorldFault:
		s.Detail = "Not ready to ship. The world has a fault that must be mended before anything else can be trusted."
	default:
		s.Detail = "This run says nothing for or against shipping."
	}
	if s.Headline == "" {
		s.Headline = "The run has no result"
	}
	return s
}

func (s *Standing) ofAPass(r *report.Report, findings []Finding) {
	held, ungated := outcomeCount(r, report.Held), r.Ungated()
	bug := slices.IndexFunc(findings, func(f Finding) bool { return f.Tone == Bad })
	switch {
	case r.Mode == report.Checked:
		s.Headline = "The check found nothing that stops a run"
	case held == 0:
		s.Word, s.Tone, s.Headline = "not gated", Doubt, "No bug was proved, and no limit was tested"
		if ungated == "" {
			ungated = "nothing was gated"
		}
		s.Detail = Sentence(ungated) + " So this pass is no reason to ship."
		if bug >= 0 {
			s.Headline = findings[bug].Title
		}
	default:
		s.Headline = figure.Plural(held, "threshold") + " held, and none failed"
		s.Detail = "The run is valid, and within every limit that it tested. " + Sentence(ungated)
		if bug >= 0 {
			s.Tone, s.Headline = Doubt, figure.Plural(held, "threshold")+" held, but the run found a bug"
		}
	}
}

func outcomeCount(r *report.Report, outcome report.Outcome) (n int) {
	for _, t := range r.Thresholds {
		if t.Outcome == outcome {
			n++
		}
	}
	return n
}

// Decided reports whether a run's figures say more about the game than about the test.
func Decided(r *report.Report) bool { return r.Verdict == report.Pass || r.Verdict == report.Fail }

// Sentence gives a remark its capital and its full stop.
func Sentence(text string) string {
	if text = capital(text); text == "" || strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return text + "."
}

// capital leaves alone a text that opens with a path or a file's name.
func capital(text string) string {
	text = strings.TrimSpace(figure.Clean(text))
	word, _, _ := strings.Cut(text, " ")
	if word == "" || strings.ContainsAny(word, "._/") {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
