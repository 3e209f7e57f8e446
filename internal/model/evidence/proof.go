package evidence

import (
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/layout"
)

// Proof is a misprediction's cause, and all that it rests on.
type Proof struct {
	Cause cause.Kind `json:"cause"`
	// Parts make up a mixed cause.
	Parts []cause.Kind `json:"parts,omitempty"`
	// Trials are the re-steps, in the order they were run.
	Trials []Trial `json:"trials"`
	// Culprit is nil until it has been found. Narrowed is the trial that shows it, where one does.
	Culprit  *cause.Culprit `json:"culprit,omitempty"`
	Narrowed *Trial         `json:"narrowed,omitempty"`
	Held     *Held          `json:"held,omitempty"`
	// Inferred is what the snapshots of a server that gives no truth show it to have done. It is counted apart from Culprit.
	Inferred *cause.Culprit `json:"-"`
	// Retimed is the proof as it was made, where Case and Truth have since been put back in the steps of the bot's inputs.
	Retimed *Proof `json:"-"`
	// Beneath says that trials were also run from a saved world, with the same solver's data on both sides.
	Beneath bool `json:"-"`
	// Control is the subject as the first trial left it.
	Control layout.Vector `json:"-"`
	// From is the step that the trials started at.
	From int64 `json:"from"`
	// Offset is what the server's own step numbers are ahead of its snapshots'.
	Offset int64 `json:"offset,omitempty"`
	// If steps count the bot's inputs, ServerFrom and ServerStep are the server's own at the two ends.
	// Uses then has how many steps it ran with each input from From on, unless that was one for all.
	ServerFrom int64  `json:"server_from,omitempty"`
	ServerStep int64  `json:"server_step,omitempty"`
	Uses       []int  `json:"uses,omitempty"`
	Case       *Case  `json:"case"`
	Truth      *Truth `json:"truth"`
}

// Trial is one re-step.
type Trial struct {
	// Swaps names what was taken from the server. The control has none.
	Swaps []string `json:"swaps"`
	// Left is the distance that remained: from the server's position, or for the
	// control from the client's.
	Left float64 `json:"left"`
	// Field is the one that was wrong, or failing that one that the trial made wrong, and Gap what remained in it.
	Field string  `json:"field,omitempty"`
	Gap   float64 `json:"gap"`
	// Step is set if the trial ran only that step.
	Step int64 `json:"step,omitempty"`
	// Vanished says that under a tenth of the error remained, in every field.
	Vanished bool `json:"vanished"`
}
