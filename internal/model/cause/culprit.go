package cause

import "strings"

// Culprit is the variable, body or line that one misprediction came from. A
// field that does not apply to its cause is empty.
type Culprit struct {
	Cause    Kind   `json:"cause"`
	Body     string `json:"body,omitempty"`
	Field    string `json:"field,omitempty"`
	Variable string `json:"variable,omitempty"`
	Hook     string `json:"hook,omitempty"`
	Location string `json:"location,omitempty"`
	Message  string `json:"message"`

	// Sight is how the client had another body, and Value is one that overflowed. The message tells both.
	Sight string  `json:"-"`
	Value float64 `json:"-"`
	// Owned says that Body is some bot's.
	Owned bool `json:"-"`
}

// The ways in which a client can have another body wrong.
const (
	Stale     = "stale"
	Proxy     = "proxy"
	OutOfView = "out-of-view"
)

// General is the culprit as a report counts it, where one bot's body is as good as another's.
func (c Culprit) General() Culprit {
	if collection, _, _ := strings.Cut(c.Body, "/"); c.Owned {
		c.Message, c.Body = strings.ReplaceAll(c.Message, c.Body, collection+"/*"), collection+"/*"
	}
	return c
}

// InDirection comes between a message and the direction that ends it.
const InDirection = ", which moves it in the direction "

// Told is a culprit's message, after its line if that is known.
func Told(location, message string) string {
	if location == "" {
		return message
	}
	return location + ": " + message
}
