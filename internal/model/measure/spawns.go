package measure

// Spawns counts what became of the rows that steps made and removed.
type Spawns struct {
	Made, Removed Sides
	// Withdrawn were predicted, and then not made again by a replay.
	Withdrawn int
	// Unjudged came and went with no snapshot that could have shown them.
	Unjudged int
	// Judged counts the rows that were held against a snapshot.
	Judged int
}

// Sides counts rows by which side did something to them.
type Sides struct{ Both, ClientOnly, ServerOnly int }
