package engine

import (
	"fmt"
	"runtime"
	"strings"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
)

// Panicked describes a panic in a game's Go code. Call it from the deferred
// function that recovered the value, while the panicking frames are on the stack.
func Panicked(value any) *fault.Fault {
	if failure, ok := value.(*fault.Fault); ok {
		return failure
	}
	failure := &fault.Fault{Kind: fault.Crash, Message: fmt.Sprint("panic: ", value)}
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	var stack strings.Builder
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if isPlumbing(frame) {
			continue
		}
		if failure.Location == "" {
			failure.Location = fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
		fmt.Fprintf(&stack, "%s\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
	}
	failure.Stack = stack.String()
	return failure
}

// isPlumbing reports whether a frame belongs to Go's runtime or to the code that calls worlds.
func isPlumbing(frame runtime.Frame) bool {
	for _, prefix := range []string{
		"runtime.", "internal/", "testing.", "golang.org/x/sync/", "sync.", "sync/", "time.", "math.",
		"simulate.example/simulate/internal/analysis/check.", "simulate.example/simulate/world/worldtest.",
		"simulate.example/simulate/internal/game/engine.", "simulate.example/simulate/internal/server/room.",
		"simulate.example/simulate/internal/run.", "simulate.example/simulate/internal/run/",
		"simulate.example/simulate/internal/server/core.", "simulate.example/simulate/internal/command/hunt.",
		"simulate.example/simulate/server/host.", "simulate.example/simulate/world.",
		"simulate.example/simulate/predict.", "simulate.example/simulate/bots.",
	} {
		if strings.HasPrefix(frame.Function, prefix) {
			return true
		}
	}
	return false
}

// CheckFinite returns a fault if a body holds NaN or an infinity, else nil.
func CheckFinite(step int64, collection *layout.Collection, id string, vector layout.Vector) error {
	entry := vector.NonFinite()
	if entry < 0 {
		return nil
	}
	body, field := BodyName(collection.Name, id), collection.EntryName(entry)
	return &fault.Fault{
		Kind: fault.NonFinite, Step: step, Body: body, Field: field,
		Message: fmt.Sprintf("%s of %s became %v at step %d", field, body, vector[entry], step),
	}
}

// BodyName is how reports name a body.
func BodyName(collection, id string) string { return collection + "/" + id }
