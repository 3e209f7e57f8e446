package world

// Rows lets a step make and remove the rows of [Collection.Spawnable] collections,
// such as bullets. Call it only from ApplyIntent, PhysicsUpdate or Step. What it is
// asked for happens as that step ends, through CreateBody and RemoveBody.
// Only simulate implements it, and it may grow.
//
// Bodies are told apart with ==, so a stepper that uses it has pointers as its bodies.
type Rows interface {
	// Add makes a row. Fields that are left out start in the middle of their spawn range.
	// A client predicts the row if by is one of its own bodies, or a row that those
	// made. Otherwise, or if by is nil, it learns of the row from the server.
	Add(by Body, collection string, values map[string]float64)
	// Remove takes a body's row away.
	Remove(body Body)
}
