package view

import (
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/report"
)

// A Finding is one reason not to ship, or to doubt a run, with what to change.
// Its texts mark code with backticks.
type Finding struct {
	Title string
	Tone  Tone
	Topic Topic
	// Limits are the thresholds that it broke, and Ungated says that it did not decide the verdict.
	Limits  []report.Threshold
	Ungated bool
	Clues   []Clue
}

// A Clue is one piece of evidence, and what to do about it.
type Clue struct {
	// Cause is set for mispredictions, and Culprit if they were traced further.
	Cause   string
	Culprit *report.Culprit
	// Where is a line, a call site or a stage.
	Where, Text, Count string
	Stack              string
	Fix                string
}

// Topic is the part of a report that has a finding's details.
type Topic string

// The topics.
const (
	OfPrediction Topic = "prediction"
	OfServer     Topic = "server"
	OfQueries    Topic = "queries"
	OfNetwork    Topic = "network"
	OfTheRun     Topic = "run"
)

// Findings lists what decided the verdict, and then what else is wrong with the game.
func Findings(r *report.Report) []Finding {
	var all []Finding
	switch r.Verdict {
	case report.Fail:
		all = slices.Concat(serverFailures(r), brokenLimits(r), doubts(r))
	case report.Inconclusive:
		all = doubts(r)
	case report.WorldFault:
		all = checkFindings(r, true)
	}
	if len(all) == 0 && len(r.Reasons) > 0 {
		all = []Finding{fromReasons(r)}
	}
	if limit := capacityLimit(r); limit != nil && r.Verdict == report.Pass {
		all = append(all, *limit)
	}
	for _, f := range slices.Concat(provedBugs(r, all), failedCallbacks(r, false), truncation(r, all), checkFindings(r, false)) {
		f.Ungated = true
		all = append(all, f)
	}
	return all
}

// fromReasons is for a verdict that no figure explains.
func fromReasons(r *report.Report) Finding {
	f := Finding{Title: capital(r.Reasons[0]), Tone: VerdictTone(r.Verdict)}
	clue := Clue{Stack: figure.CleanLines(strings.Join(r.Reasons[1:], "\n"))}
	switch r.Verdict {
	case report.Unreachable:
		clue.Text, clue.Fix = "No bot could play.", "Check that the server is running, and that its address and token are right."
	case report.Interrupted:
		clue.Text, clue.Fix = "The figures cover only what was measured before that.", "Run it again, to its end."
	}
	if clue != (Clue{}) {
		f.Clues = []Clue{clue}
	}
	return f
}

func topicOf(path string) Topic {
	_, path = cutCohort(path)
	root, _, _ := strings.Cut(path, ".")
	return map[string]Topic{"mispredictions": OfPrediction, "tick": OfServer, "pace": OfServer, "queries": OfQueries, "network": OfNetwork}[root]
}

// brokenLimits has one finding for each topic with a failed threshold.
func brokenLimits(r *report.Report) (all []Finding) {
	for _, t := range r.Thresholds {
		if t.Outcome != report.Failed {
			continue
		}
		topic := topicOf(t.Path)
		if at := slices.IndexFunc(all, func(f Finding) bool { return f.Topic == topic && topic != "" }); at >= 0 {
			all[at].Limits = append(all[at].Limits, t)
			continue
		}
		all = append(all, Finding{
			Title: capital(fmt.Sprintf("%s was %s, and must be %s", InWords(t.Path), t.ValueText(), Demand(t))),
			Tone:  Bad, Topic: topic, Limits: []report.Threshold{t}, Clues: cluesFor(r, t.Path),
		})
	}
	return all
}

func cluesFor(r *report.Report, path string) []Clue {
	switch topicOf(path) {
	case OfPrediction:
		return predictionClues(r, path)
	case OfServer:
		if strings.Contains(path, "instructions") || strings.HasPrefix(path, "tick.profiler.") {
			return scriptClues(r.Tick)
		}
		return append(tickClues(r), scriptClues(r.Tick)...)
	case OfQueries:
		return siteClues(r.Queries)
	case OfNetwork:
		return linkClues(r, path)
	default:
		return nil
	}
}

// doubts are why a run cannot be trusted, or left a threshold undecided.
func doubts(r *report.Report) (all []Finding) {
	for i, reason := range r.Validity.Reasons {
		title, rest, _ := strings.Cut(reason, ": ")
		clue := Clue{Text: Sentence(rest), Fix: "Remove the cause, and run it again."}
		if evidence, advice, advised := strings.Cut(reason, "; "); advised {
			title, clue.Text, clue.Fix = evidence, "", Sentence(advice)
		}
		if i == 0 && r.Validity.Starved {
			title, clue.Fix = "the bots could not keep up, so the figures describe this machine and not the game", "Give this machine less to do."
			if held := r.Validity.HoldsBots; held > 0 {
				clue.Fix += " This machine holds about " + figure.Plural(held, "bot") + " of this scenario, or more if it was busy with other work."
			}
			clue.Text = Sentence(reason)
		}
		all = append(all, Finding{Title: capital(title), Tone: Doubt, Topic: OfTheRun, Clues: []Clue{clue}})
	}
	if r.Validity.Starved {
		return all
	}
	for _, t := range r.Thresholds {
		if t.Outcome != report.Undecided {
			continue
		}
		why, advice, advised := strings.Cut(t.Reason, "; ")
		if !advised {
			advice = "run it where this can be measured, or remove the threshold"
		}
		all = append(all, Finding{
			Title: "The limit on " + InWords(t.Path) + " could not be decided", Tone: Doubt, Limits: []report.Threshold{t},
			Clues: []Clue{{Text: Sentence(why), Fix: Sentence(advice)}},
		})
	}
	return all
}

// checkFindings are those that stopped the run, or else those that only warn.
func checkFindings(r *report.Report, deciding bool) (all []Finding) {
	if r.Check == nil {
		return nil
	}
	for _, found := range r.Check.Findings {
		stops := found.Stops || r.Mode == report.Checked
		if found.Allowed || (stops && r.Verdict == report.WorldFault) != deciding {
			continue
		}
		f := Finding{Title: "The check warns of " + figure.Clean(found.Kind), Tone: Doubt}
		if stops {
			f.Title, f.Tone = "The world has a fault: "+figure.Clean(found.Kind), Bad
		}
		clue := Clue{Text: figure.Clean(found.Message), Stack: figure.CleanLines(found.Stack), Fix: Sentence(found.Fix)}
		if found.Location != nil {
			clue.Where = figure.Clean(*found.Location)
		}
		f.Clues = []Clue{clue}
		all = append(all, f)
	}
	return all
}
