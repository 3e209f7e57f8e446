// Package fewest narrows a list to the items that matter to a test. It knows nothing of what they are.
package fewest

import "slices"

// Of returns a part of items that suffices, given that all of them do. It leaves out
// ever shorter runs, and at last each item alone. The order is kept.
func Of[T any](items []T, suffice func([]T) bool) []T {
	for run := len(items); run > 0; run = min(run, len(items)+1) / 2 {
		for at := 0; at < len(items); {
			if fewer := slices.Concat(items[:at], items[min(at+run, len(items)):]); suffice(fewer) {
				items = fewer
			} else {
				at += run
			}
		}
	}
	return items
}
