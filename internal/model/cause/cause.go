// Package cause names the reasons for a misprediction, and what to do about each.
// It knows nothing of how one is proved.
package cause

// Kind is why a body was mispredicted.
type Kind string

// The causes.
const (
	LateInput   Kind = "late-input"
	BotLag      Kind = "bot-lag"
	OtherBody   Kind = "other-body"
	ServerWrite Kind = "server-write"
	ServerOnly  Kind = "server-only"
	Timestep    Kind = "timestep"
	TickOffset  Kind = "tick-offset"
	Precision   Kind = "precision"
	QueryCap    Kind = "query-cap"
	HiddenState Kind = "hidden-state"
	Overflow    Kind = "overflow"
	PerFrame    Kind = "per-frame"
	Mixed       Kind = "mixed"
	Unknown     Kind = "unknown"
	Unexamined  Kind = "unexamined"

	DroppedInput  Kind = "dropped-input"
	RepeatedInput Kind = "repeated-input"
	// ServerSide is what no hypothesis explains, where the server gives no account of its steps.
	ServerSide Kind = "server-side"
)

// All lists every cause.
var All = []Kind{
	LateInput, BotLag, OtherBody, ServerWrite, ServerOnly, Timestep, TickOffset,
	Precision, QueryCap, HiddenState, Overflow, PerFrame, DroppedInput, RepeatedInput, ServerSide, Mixed, Unknown, Unexamined,
}
