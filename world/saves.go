package world

// Saver is a stepper whose whole world can be saved and restored, the solver's own data
// included. `prediction.rollback: world` needs it, and diagnosis uses it to look beneath that data.
type Saver interface {
	// SaveWorld returns all that the world holds, and its size in bytes or 0. It is called between steps.
	SaveWorld() (saved any, bytes int)
	// RestoreWorld goes back to what this stepper saved, perhaps more than once. RemoveBody has been called
	// for each body made since. Those removed since must come back, as the values that CreateBody returned.
	RestoreWorld(saved any)
}

// Solver is how a physics engine was built and set up, where that can change its results.
// A recording keeps it. A zero field is unknown.
type Solver struct {
	// Workers is the number of threads that it steps with.
	Workers int `json:"workers,omitempty"`
	// Precision is "single" or "double".
	Precision string `json:"precision,omitempty"`
}
