package advice

import (
	"regexp"
	"strings"

	"simulate.example/simulate/internal/figure"
)

// Scenario writes a scenario, and the overrides that changed it, as a command's arguments.
func Scenario(name string, overrides []string) string {
	words := []string{ShellWord(name)}
	for _, override := range overrides {
		if key, value, _ := strings.Cut(override, "="); key == "bots" || key == "duration" || key == "seed" {
			words = append(words, "--"+key, ShellWord(value))
		} else {
			words = append(words, "--set", ShellWord(override))
		}
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w./:@+][\w./:@+=,%-]*$`)

// ShellWord quotes a name so that a shell takes it as one word of text.
func ShellWord(name string) string {
	if name = figure.Clean(name); strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
