package engine

// Tracer is a Host that may be able to tell which of a game's code ran.
type Tracer interface {
	// Branches collects, and returns what ran since the last call, or nil if it cannot tell.
	// Counting begins with the first call, and is exact for functions that had not run by then.
	Branches() []Branch
}

// Branch is a stretch of a game's code. It overrides any earlier one that it lies in.
type Branch struct {
	// Start and End are offsets, which mean the same in every host of one game.
	Start, End int
	Ran        bool
	// One that did not run has the offset of its first word, and the user's file:line if it has one.
	At       int
	Location string
}
