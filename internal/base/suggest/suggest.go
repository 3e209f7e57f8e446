// Package suggest words the fix for a mistyped name. It does not know what the
// names stand for.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const longestName = 100

// Nearest returns the known name that one was most likely meant to be, or "".
func Nearest(name string, known []string) string {
	if len(name) > longestName {
		return ""
	}
	name = strings.ToLower(name)
	nearest, least := "", len(name)/3+2
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, lower)
		if len(name) > 2 && len(lower) > 2 && (strings.Contains(lower, name) || strings.Contains(name, lower)) {
			distance = min(distance, 2)
		}
		if distance < least && distance < max(len(name), len(lower)) {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// Unknown says that a name is not one of those known, and what to write instead.
func Unknown(what, name string, known []string) string {
	problem := fmt.Sprintf("unknown %s %.100q", what, name)
	if nearest := Nearest(name, known); nearest != "" {
		return fmt.Sprintf("%s; did you mean %q?", problem, nearest)
	}
	if len(known) == 0 {
		return problem + "; there are none to choose from"
	}
	return problem + "; use one of " + strings.Join(known, ", ")
}
