// Package ttyguard looks after a terminal while a full-screen program has it. It
// holds back standard error, which would scribble over the screen, and restores
// the terminal however the process ends. It knows nothing of what is drawn.
//
// No recover can catch another goroutine's panic, a fatal error or a kill, so the
// guard is a second process.
package ttyguard
