package inferred

import (
	"slices"
	"strconv"
	"strings"
)

// The usual names, likeliest first. The empty one finds a bare x, y and z.
var (
	PositionNames = []string{"position", "pos", "", "location", "loc", "translation", "origin", "center", "p"}
	VelocityNames = []string{"velocity", "vel", "v", "linearvelocity", "linvel", "speed"}
)

// FindVector returns which of some numbers' paths are a vector's x, y and z, with -1 for an axis that it lacks.
// It is the one at a path, which may be a lone number, or if that is empty the shallowest with a usual name.
// Letter case is ignored, and so is an empty path. Lists count from firstIndex.
func FindVector(numbers []string, path string, usual []string, firstIndex int) (axes [3]int, found bool) {
	numbers = slices.Clone(numbers)
	for i := range numbers {
		numbers[i] = strings.ToLower(numbers[i])
	}
	// The axes are spelled as pos.x, pos.0 or posX.
	try := func(vector string) bool {
		for axis, letter := range []string{"x", "y", "z"} {
			spellings := []string{vector + "." + letter, vector + "." + strconv.Itoa(firstIndex+axis), vector + letter}
			axes[axis] = slices.IndexFunc(numbers, func(number string) bool { return slices.Contains(spellings, number) })
		}
		return slices.Max(axes[:]) >= 0
	}
	if path = strings.ToLower(path); path != "" {
		if !try(path) {
			axes[0] = slices.Index(numbers, path)
		}
		return axes, slices.Max(axes[:]) >= 0
	}
	for _, holder := range holders(numbers) {
		for _, name := range usual {
			if (name != "" || holder == "") && try(holder+name) {
				return axes, true
			}
		}
	}
	return axes, false
}

// holders are the starts of some paths up to each dot, shallowest first.
func holders(paths []string) []string {
	found := []string{""}
	for _, path := range paths {
		for i, letter := range path {
			if letter == '.' && !slices.Contains(found, path[:i+1]) {
				found = append(found, path[:i+1])
			}
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
	return found
}
