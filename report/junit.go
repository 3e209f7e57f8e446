package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"simulate.example/simulate/internal/base/figure"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuite struct {
	junitCounts
	Skipped   int         `xml:"skipped,attr"`
	Timestamp string      `xml:"timestamp,attr,omitempty"`
	Cases     []junitCase `xml:"testcase"`
	Output    string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	// Body is all that many CI systems show.
	Body string `xml:",chardata"`
}

// WriteJUnit writes one test case for the verdict and one for each threshold.
// What failed is a failure, and what could not be decided is an error.
func (r *Report) WriteJUnit(w io.Writer) error {
	var output strings.Builder
	if err := r.WriteText(&output); err != nil {
		return err
	}
	suite := junitSuite{Output: output.String()}
	suite.Name, suite.Time = figure.Clean(strings.TrimSpace("simulate "+r.Scenario)), fmt.Sprintf("%.3f", r.Progress.ElapsedS)
	if !r.Started.IsZero() {
		suite.Timestamp = r.Started.UTC().Format("2006-01-02T15:04:05")
	}

	outcome := map[Verdict]Outcome{Pass: Held, Fail: Failed, WorldFault: Failed}[r.Verdict]
	suite.add("verdict", outcome, string(r.Verdict)+": "+strings.Join(r.Reasons, "; "), suite.Output)
	next := "\nNext: " + r.nextCommand() + "\n"
	for _, t := range r.Thresholds {
		outcome, message := t.Outcome, t.Reason
		switch {
		case t.Outcome == Failed && r.Validity.Starved:
			outcome, message = Undecided, "it was "+t.ValueText()+", but the generator was starved"
		case t.Outcome == Failed:
			message = "it was " + t.ValueText()
		}
		suite.add(t.Text, outcome, message, figure.Clean(t.Text+": "+message)+"\n"+r.detailOf(t.Path)+next)
	}
	document, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	return err
}

// detailOf is the text report's lines on the part that a path leads into.
func (r *Report) detailOf(path string) string {
	part, _, _ := strings.Cut(path, ".")
	var sections summary
	switch part {
	case "mispredictions":
		sections = summary{r.culpritSection(), r.mispredictionSection(), r.causeSection()}
	case "cohorts":
		sections = summary{r.cohortSection()}
	case "tick":
		sections = summary{r.tickSection()}
	case "queries":
		sections = summary{r.querySection()}
	case "network":
		sections = summary{r.networkSection()}
	}
	return sections.text()
}

func (s *junitSuite) add(name string, outcome Outcome, message, body string) {
	test, problem := junitCase{Name: figure.Clean(name), Class: s.Name}, &junitProblem{figure.Clean(message), body}
	s.Tests++
	switch outcome {
	case Held:
	case Failed:
		test.Failure = problem
		s.Failures++
	case Skipped:
		test.Skipped = problem
		s.Skipped++
	default:
		test.Error = problem
		s.Errors++
	}
	s.Cases = append(s.Cases, test)
}
