package explain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
)

const (
	// The table shows so many fields, and so many steps around the parting and before the end.
	shownFields, shownSteps = 3, 4
	lineWidth               = 100
)

// WriteText writes the story for a person.
func (s *Story) WriteText(to io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Bot %d, step %d: %s\n", s.Bot, s.Step, figure.Clean(string(s.Cause)))
	paragraph(&text, "", s.summary())
	text.WriteString("\n")
	s.writeTable(&text)
	text.WriteString("\n")
	paragraph(&text, "Cause:   ", strings.Join(s.Because, " "))
	if c := s.Culprit; c != nil {
		paragraph(&text, "Culprit: ", cause.Told(c.Location, c.Message))
	}
	label := "Proof:   "
	for _, sentence := range s.proof() {
		paragraph(&text, label, sentence)
		label = "         - "
	}
	paragraph(&text, "To do:   ", strings.Join(s.Advice, "; "))
	_, err := io.WriteString(to, text.String())
	return err
}

// summary says what was mispredicted, and where that began.
func (s *Story) summary() string {
	whose, when := "its own body", "first"
	if !s.Own {
		whose = "the other body"
	}
	if s.Parted.Earlier {
		when = "already"
	}
	sides := "Client and server"
	if s.Inferred {
		sides = "Prediction and snapshot"
	}
	distance := ""
	if s.Distance != 0 {
		distance = " by a distance of " + figure.Number(s.Distance)
	}
	return fmt.Sprintf("The bot mispredicted %s %s%s, with %s past epsilon. %s %s differed at step %d, in %s.",
		whose, s.Body, distance, list(s.Fields), sides, when, s.Parted.Step, s.Parted.Field)
}

func (s *Story) writeTable(text *strings.Builder) {
	fields := append([]string{s.Parted.Field}, slices.DeleteFunc(slices.Clone(s.Fields), func(name string) bool { return name == s.Parted.Field })...)
	fields = fields[:min(len(fields), shownFields)]
	heading := []string{"step"}
	for _, name := range fields {
		heading = append(heading, name+" predicted", name+" true")
	}
	rows := [][]string{append(heading, "input")}
	for i, step := range s.Steps {
		if near := step.Step - s.Parted.Step; i == 0 || near >= -2 && near < shownSteps || s.Step-step.Step < shownSteps {
			rows = append(rows, s.cells(&step, fields))
		} else if rows[len(rows)-1][0] != "..." {
			rows = append(rows, append([]string{"..."}, make([]string, len(heading))...))
		}
	}
	for _, line := range figure.Table(rows, 0) {
		text.WriteString("  " + line + "\n")
	}
}

func (s *Story) cells(step *Step, fields []string) []string {
	cells := []string{strconv.FormatInt(step.Step, 10)}
	for _, name := range fields {
		truth := figure.Missing
		if step.True != nil {
			truth = cmp.Or(s.word(name, step.True), number(step.True[name]))
		}
		cells = append(cells, cmp.Or(s.word(name, step.Predicted), number(step.Predicted[name])), truth)
	}
	var input []string
	for _, name := range s.intents {
		intent := func(values map[string]float64) string {
			return cmp.Or(s.word(name, values), fmt.Sprintf("%.4g", values[name]))
		}
		word := name + "=" + intent(step.Predicted)
		if applied, known := step.True[name]; known && applied != step.Predicted[name] {
			word += " (server " + intent(step.True) + ")"
		}
		input = append(input, word)
	}
	notes := slices.Clone(step.Notes)
	if step.Step == s.Parted.Step && !s.Parted.Earlier {
		notes = slices.Insert(notes, 0, "first difference")
	}
	if len(notes) > 0 {
		input = append(input, " <- "+strings.Join(notes, "; "))
	}
	return append(cells, strings.Join(input, " "))
}

// word spells a value such as true, a name or null, and is "" for a number.
func (s *Story) word(field string, values map[string]float64) string {
	if s.collection == nil || s.collection.Field(field) < 0 {
		return ""
	}
	return s.collection.Word(s.collection.Field(field), values[field])
}

// proof says which steps were run again, and then what each trial gave.
func (s *Story) proof() []string {
	if len(s.Trials) == 0 {
		return nil
	}
	told := []string{fmt.Sprintf("Steps %d to %d were run again in a fresh world.", s.Steps[0].Step+1, s.Step)}
	for at, trial := range s.Trials {
		// The other bodies are tried in ever wider circles, and only the widest counts.
		if !trial.Vanished && len(trial.Swaps) > 0 && slices.ContainsFunc(s.Trials[at+1:], func(later evidence.Trial) bool { return slices.Equal(later.Swaps, trial.Swaps) }) {
			continue
		}
		with, outcome := "With "+list(trial.Swaps), "the error stays"
		switch control := len(trial.Swaps) == 0; {
		case control && trial.Vanished:
			with, outcome = "As the client ran them", "they give the same prediction"
		case control:
			with, outcome = "As the client ran them", "they give a different prediction"
		case trial.Step != 0:
			outcome = "that step comes out as recorded"
		case trial.Vanished:
			outcome = "the error vanishes"
		}
		left := fmt.Sprintf("%s is off by %s", trial.Field, figure.Number(trial.Gap))
		if trial.Field == "" { // the first recordings kept only the distance
			left = "distance " + figure.Number(trial.Left)
		} else if trial.Gap != 0 && s.collection != nil && s.collection.IsCode(s.collection.Field(trial.Field), trial.Gap) {
			left = trial.Field + " differs"
		}
		sentence := fmt.Sprintf("%s, %s (%s).", with, outcome, left)
		if !slices.Contains(told, sentence) {
			told = append(told, sentence)
		}
	}
	return told
}

// paragraph wraps words beside a label.
func paragraph(text *strings.Builder, label, words string) {
	line := "  " + label
	start := len(line)
	for word := range strings.FieldsSeq(figure.Clean(words)) {
		if len(line) > start && len(line)+len(word) > lineWidth {
			text.WriteString(strings.TrimRight(line, " ") + "\n")
			line = strings.Repeat(" ", start)
		}
		line += word + " "
	}
	text.WriteString(strings.TrimRight(line, " ") + "\n")
}

// number has the fewest digits that tell an f32 from its neighbours.
func number(value float64) string {
	switch size := max(value, -value); {
	case float64(float32(value)) != value:
		return strconv.FormatFloat(value, 'g', 12, 64)
	case size == 0 || size >= 1e-4 && size < 1e9:
		return strconv.FormatFloat(value, 'f', -1, 32)
	}
	return strconv.FormatFloat(value, 'g', -1, 32)
}
