package engine

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Inspector is a World whose variables can be listed and set: all that it keeps,
// whether or not a row shows it. Open it with [Options.Inspect]. A kind of world
// that cannot look inside its game does not implement it, or lists nothing.
type Inspector interface {
	// Variables replaces into by the next Collect, parents before their parts.
	Variables(into *[]Variable)
	// SetVariables gives variables the values that a world of the same game listed.
	// It passes over those that it cannot reach or make. A pose may be among
	// them, so write the bodies afterwards.
	SetVariables(variables []Variable)
}

// NoBody is the slot of a variable that belongs to the whole world.
const NoBody = -1

// MaxVariables bounds a listing. Those farthest from the bodies and the stepper are left out.
const MaxVariables = 20_000

// Variable is one value in a world.
type Variable struct {
	// Slot is the body that it belongs to, or NoBody.
	Slot int `json:"slot"`
	// Path leads to it by ".name" and "[key]", after an optional "{scope}". A key
	// has no dot or bracket. The keys "body" and "id" stand for the slot's own.
	Path string `json:"path"`
	// Value is a number in decimal, or any other text that the world can read
	// back. It is empty for a variable that does not exist.
	Value string `json:"value"`
}

var (
	pathScope = regexp.MustCompile(`^(\{[^}]*\})?\.?`)
	pathKey   = regexp.MustCompile(`\[[^\]]*\]`)
)

// Name is the variable as its programmer knows it, such as "gun.ammo" or "contacts[].depth".
func (v Variable) Name() string {
	name := pathKey.ReplaceAllLiteralString(pathScope.ReplaceAllLiteralString(v.Path, ""), "[]")
	for strings.HasSuffix(name, "[]") {
		name = strings.TrimSuffix(name, "[]")
	}
	return cmp.Or(name, v.Path) // a body may itself be a list
}

// Within reports whether a variable's name is another's, or that of a part of it.
func Within(name, whole string) bool {
	rest, found := strings.CutPrefix(name, whole)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Change is a new value for all the variables of one name, in every body.
type Change struct {
	Name string
	Set  []Variable
}

// Changes returns what turns one listing into another, by name. Where an object
// came or went, or a list changed its length, the parts go with it, so that any
// of the changes can be made without the others.
func Changes(from, to []Variable) []Change {
	old := make(map[Variable]string, len(from))
	for _, v := range from {
		old[Variable{Slot: v.Slot, Path: v.Path}] = v.Value
	}
	var differing []Variable
	for _, v := range to {
		place := Variable{Slot: v.Slot, Path: v.Path}
		if old[place] != v.Value {
			differing = append(differing, v)
		}
		delete(old, place)
	}
	for _, v := range from {
		if place := (Variable{Slot: v.Slot, Path: v.Path}); old[place] != "" {
			differing = append(differing, place)
		}
	}
	byName := map[string][]Variable{}
	for _, v := range differing {
		name := v.Name()
		byName[name] = append(byName[name], v)
	}
	var changes []Change
	for name := range byName {
		if outermost(name, byName) == name {
			changes = append(changes, Change{Name: name})
		}
	}
	byChangeName := func(c Change, name string) int { return cmp.Compare(c.Name, name) }
	slices.SortFunc(changes, func(a, b Change) int { return byChangeName(a, b.Name) })
	for _, v := range differing {
		at, _ := slices.BinarySearchFunc(changes, outermost(v.Name(), byName), byChangeName)
		changes[at].Set = append(changes[at].Set, v)
	}
	return changes
}

// outermost is the shortest of some names that a name is within.
func outermost(name string, names map[string][]Variable) string {
	for end := range len(name) {
		if (name[end] == '.' || name[end] == '[') && names[name[:end]] != nil {
			return name[:end]
		}
	}
	return name
}
