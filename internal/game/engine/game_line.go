package engine

import (
	"fmt"
	"runtime"
)

// GameLine is the file:line of the first of some callers that is the game's own Go code, or empty.
func GameLine(callers []uintptr) string {
	frames := runtime.CallersFrames(callers)
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); frame.File != "" && !isPlumbing(frame) {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
	return ""
}
