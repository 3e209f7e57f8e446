package check

import (
	"fmt"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/report"
)

// The kinds of finding, beside those of a [fault.Fault].
const (
	random           = "random"
	clock            = "clock"
	sharedState      = "shared-state"
	nondeterministic = fault.Nondeterministic
	hiddenState      = "hidden-state"
	orderSensitive   = "order-sensitive"
	serverOnly       = "server-only"
	unfilledPose     = "unfilled-pose"
	hashChanged      = "hash-changed"
	overflow         = "overflow"
	perFrame         = "per-frame"
	queryCap         = "query-cap"
	proxy            = "proxy"
	inexactRestore   = "inexact-restore"
)

var kinds = map[string]struct {
	stops bool
	fix   string
}{
	random:           {true, "Draw from a generator whose seed is a state field, or move the draw into room code."},
	clock:            {true, "Use only the dt that step is given, and keep timers in state fields."},
	sharedState:      {true, "Keep everything that changes on the object that the factory returns, not at module or package level."},
	nondeterministic: {true, "Look for unseeded randomness, a clock, iteration over a hash map, threads, or a package-level variable that changes."},
	fault.NonFinite:  {true, "Guard divisions against zero, and look for a misspelt field, which JavaScript reads as undefined. If a row cannot start with zeros, give it `spawn` values."},
	fault.Crash:      {true, "Fix the line that failed. The world must accept every input that the behaviors give, and rows that have only their `spawn` values."},
	fault.Hang:       {true, "Find the loop or the wait that never ends, and give it a limit."},
	hiddenState:      {false, "List what the world carries between steps under `state`, and copy it in readState and writeState. Or work it out again from the pose at the start of each step."},
	orderSensitive:   {false, "Visit bodies in order of id, or work out all contacts before moving any body. A client creates bodies as they come into view."},
	serverOnly:       {false, "Apply the same forces on both sides. Put what the client must know in the schema or in `params`."},
	unfilledPose:     {false, "Set all 13 channels in readPose. The buffer is reused, so a skipped channel keeps another body's number."},
	hashChanged:      {false, "If the simulation was meant to change, put the new hash in check.hash."},
	overflow:         {false, "Give the field a type that holds the value, or keep the value within the type."},
	perFrame:         {false, "Change it in the step, by the dt that step is given. Update runs once for each frame, however many steps that has, and is never replayed."},
	queryCap:         {false, "Sort the matches, by distance and then by id, before they are capped; or narrow the query, or raise server.query_cap."},
	inexactRestore:   {false, "Save all that a step reads: the solver's data, your own variables, and which bodies there are. An engine that restores only the bodies it has needs a removed one kept, or made again with its old id."},
	proxy:            {false, "Let a proxy act on other bodies as it does on the server, or mark its collection `predicted`."},
}

// FromFault describes a world that could not go on.
func FromFault(failure *fault.Fault) report.Finding {
	f := report.Finding{
		Kind: failure.Kind, Message: failure.Message, Stack: failure.Stack,
		Body: failure.Body, Field: failure.Field, Stops: true, Fix: kinds[failure.Kind].fix,
	}
	if failure.Location != "" {
		f.Location = &failure.Location
	}
	if failure.Step != 0 {
		f.Step = &failure.Step
	}
	// The advice is for a line that failed in play. Any other message says what is wrong itself.
	if failure.Kind == fault.Crash && (f.Location == nil || f.Step == nil) || failure.Kind == fault.Hang && f.Location == nil {
		f.Fix = ""
	}
	return f
}

// add reports a finding, at a difference if there is one, and returns it to be amended.
func (c *checker) add(kind string, at *difference, format string, args ...any) *report.Finding {
	f := report.Finding{Kind: kind, Message: fmt.Sprintf(c.spell(format), args...), Stops: kinds[kind].stops, Fix: c.spell(kinds[kind].fix)}
	if at != nil {
		f.Step, f.Body, f.Field = new(int64(at.step)), at.bodyName(), at.field()
	}
	c.result.Findings = append(c.result.Findings, f)
	return &c.result.Findings[len(c.result.Findings)-1]
}
