package world

import "math/rand/v2"

// Behavior plays one bot. It is called once per tick, and what it decides
// applies from the bot's next step.
type Behavior func(view *View, controls Controls)

// View is what a bot has on screen. It is valid during the call.
type View struct {
	// Bot is the bot's number.
	Bot int
	// Step is the bot's predicted present, and SeenStep the earlier step at
	// which it draws the bodies it does not predict.
	Step, SeenStep int64
	// Own are the rows that the bot steers, and Others the rest in view.
	Own, Others []Seen
	// Random is the bot's seeded stream.
	Random *rand.Rand
}

// Seen is one row on a bot's screen.
type Seen struct {
	Collection, ID string
	// Position is where the body is drawn.
	Position Vec3
	// Record is the row as the server last sent it.
	Record Record
}

// Controls are a bot's hands. Only simulate implements it, and it may grow.
type Controls interface {
	// Set holds an intent at a value until it is set again.
	Set(intent string, value float64)
	// Send delivers an [Event] to the room. The data is encoded as JSON.
	Send(name string, data any)
}
