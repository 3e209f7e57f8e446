// Package noquery keeps Bubble Tea from asking the terminal for its colours
// while the program starts. A terminal that does not answer would stall every
// command for five seconds, and the dashboard has no use for the answer.
//
// Bubble Tea asks in its init function, unless TERM names a multiplexer. Go
// initialises, of the packages whose imports are ready, the one whose path sorts
// first. This one imports only syscall and sorts before time, which Bubble Tea
// needs, so it always runs earlier. It must import nothing else.
package noquery

import "syscall"

var term, termWasSet = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "screen") }

// Restore puts TERM back. Call it from the init function of a package that imports Bubble Tea.
func Restore() {
	if termWasSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
