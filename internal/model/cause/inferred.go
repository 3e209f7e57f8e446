package cause

// Unseen are the causes that only a server's own account of its steps can show.
var Unseen = []Kind{LateInput, BotLag, ServerWrite, ServerOnly, QueryCap, Overflow}

// Inferred reports whether the counts of a run against a server that gives no such
// account hold causes. Those of the first release did not, and lack this one.
func Inferred(counts map[string]int64) bool {
	_, listed := counts[string(ServerSide)]
	return listed
}
