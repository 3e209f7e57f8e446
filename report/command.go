package report

import "strings"

// Command is something to type after reading a report. Purpose and Note may be empty.
type Command struct{ Purpose, Line, Note string }

// Next returns the command that the text report ends with, or for a starved run each way to a valid one.
func (r *Report) Next() []Command {
	if ways := r.waysToFeed(); ways != nil {
		return ways
	}
	line, note, _ := strings.Cut(r.nextCommand(), "   (")
	return []Command{{Line: line, Note: strings.TrimSuffix(note, ")")}}
}
