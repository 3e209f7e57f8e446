package evidence

// Held is what the two worlds held, beyond their rows, as one step began: the
// variables with which a fresh world repeats each side's account of that step.
type Held struct {
	Step   int64     `json:"step"`
	Client []Setting `json:"client"`
	Server []Setting `json:"server"`
}

// Setting is the value of a variable of the mispredicted body, or of the whole world.
type Setting struct {
	OfBody bool   `json:"of_body,omitempty"`
	Path   string `json:"path"`
	Value  string `json:"value"`
}
