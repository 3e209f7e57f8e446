// Package shell writes the commands that messages tell a user to type. It runs none.
package shell

import (
	"regexp"
	"strings"

	"simulate.example/simulate/internal/base/figure"
)

// Scenario writes a scenario, and the overrides that changed it, as a command's arguments.
func Scenario(name string, overrides []string) string {
	words := []string{Word(name)}
	for _, override := range overrides {
		if key, value, _ := strings.Cut(override, "="); key == "bots" || key == "duration" || key == "seed" {
			words = append(words, "--"+key, Word(value))
		} else {
			words = append(words, "--set", Word(override))
		}
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w./:@+][\w./:@+=,%-]*$`)

// Word quotes a name so that a shell takes it as one word of text.
func Word(name string) string {
	if name = figure.Clean(name); strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
