package report

// Hunt is what `check --hunt` covered.
type Hunt struct {
	// Steps counts all that rooms took in the search, over so many Plays. The longest had LongestSteps.
	Steps        int64 `json:"steps"`
	Plays        int64 `json:"plays"`
	LongestSteps int64 `json:"longest_steps"`
	// Places counts the cubes of side PlaceSize that bodies entered, once for each collection.
	Places    int64   `json:"places"`
	PlaceSize float64 `json:"place_size"`
	// Reached has each field that is not an intent.
	Reached []Extent `json:"reached"`
	// NotRun is the file:line of each branch that never ran, or nil where the language does not tell.
	NotRun []string `json:"not_run"`
	// Inputs is the file that leads to the hunt's finding, if there is one.
	Inputs string `json:"inputs,omitempty"`
}

// Extent is the least and greatest value that a field had.
type Extent struct {
	Collection string  `json:"collection"`
	Field      string  `json:"field"`
	Min        float64 `json:"min"`
	Max        float64 `json:"max"`
}
