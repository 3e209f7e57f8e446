// Package evidence holds the two accounts of a misprediction: what the client
// did, and what the server did, and the proof that was made of them. It proves nothing itself.
package evidence

import "simulate.example/simulate/internal/model/layout"

// MaxSpan is the most steps that a case reaches back.
const MaxSpan = 96

// Case is a client's account of one misprediction. Its lists are by step, from
// From (index 0) to Step.
type Case struct {
	Bot int `json:"bot"`
	// Subject is the index in Bodies of the mispredicted body.
	Subject int   `json:"subject"`
	From    int64 `json:"from"`
	Step    int64 `json:"step"`
	// Lead is how many steps past Step the client had predicted.
	Lead int64 `json:"lead"`
	// Whole says that client and server agreed at From, to the wire's precision.
	Whole bool `json:"whole"`
	// Timestep is the dt that the client stepped with.
	Timestep float64 `json:"timestep"`
	// Row is what the server sent for the subject, and Distance how far off the client was.
	Row      []float64 `json:"row"`
	Distance float64   `json:"distance"`
	// Past is kept only against a server that gives no truth.
	Past *Past `json:"-"`
	// Bodies are the client's, in the order it created them.
	Bodies []Body `json:"bodies"`
	// Inputs are the bot's own. They go one step past Step if the bot had got that far.
	Inputs [][]float64 `json:"inputs"`
	// SentLate marks the inputs that the bot itself was too slow to send in time.
	SentLate []bool `json:"sent_late"`
	// ServerSteps is set when From and Step count the bot's inputs, and the server is ours. It has
	// the server's own step in the snapshot that acknowledged each input, or 0 where none did.
	ServerSteps []int64 `json:"server_steps,omitempty"`
}

// Body is one body of the client's world: predicted if it has Vectors, else a proxy.
type Body struct {
	Serial     uint32 `json:"serial"`
	Collection int    `json:"collection"`
	ID         string `json:"id"`
	Own        bool   `json:"own,omitempty"`
	// MadeAt and RemovedAt, unless 0, are the client's steps that made and removed a predicted
	// body. It took part in those after the one and up to the other, and outside them its vectors hold still.
	MadeAt    int64 `json:"made_at,omitempty"`
	RemovedAt int64 `json:"removed_at,omitempty"`
	// Created is the row that the body was made from.
	Created []float64 `json:"created"`
	// Vectors are as each step ended, and Rows what each step's intents came from.
	Vectors []layout.Vector `json:"vectors,omitempty"`
	Rows    [][]float64     `json:"rows,omitempty"`
	// Pins is where the proxy stood in each step, or nil while it was out of view.
	// Steps with the same pin share a pointer.
	Pins []*layout.Pin `json:"pins,omitempty"`
}

// Outlives reports whether a predicted body was there once a step had ended.
func (b *Body) Outlives(step int64) bool {
	return b.MadeAt <= step && (b.RemovedAt == 0 || b.RemovedAt > step)
}

// OfSpawn reports whether the subject is a row that the client's own bodies made.
func (c *Case) OfSpawn() bool { return c.Subject < len(c.Bodies) && c.Bodies[c.Subject].MadeAt != 0 }

// Steps is the number of steps that the case spans.
func (c *Case) Steps() int { return int(c.Step - c.From) }

// Predicted is the subject as the client had it at Step.
func (c *Case) Predicted() layout.Vector { return c.Bodies[c.Subject].Vectors[c.Steps()] }
