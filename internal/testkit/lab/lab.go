// Package lab tests the built program where it needs root: across network
// namespaces and on a real cluster. `make lab` runs it. It knows only what a user does.
package lab
