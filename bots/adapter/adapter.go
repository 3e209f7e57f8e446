// Package adapter is the seam between bots and a server with a protocol of its own.
// An adapter only translates: clock sync, prediction and judging stay with the bots.
//
// Register a [Dial] with cli.RegisterAdapter, and choose it with --adapter.
package adapter

import (
	"context"
	"time"

	"simulate.example/simulate/world"
)

// Dial connects one bot, and returns once the server has let it in. It is called
// from many goroutines. The context bounds the joining alone.
type Dial func(ctx context.Context, join Join) (Conn, error)

// Join says who connects, and where.
type Join struct {
	// Server is the value of --server, as typed.
	Server string
	// Bot is the bot's number, from 0.
	Bot int
	// Timestep is the seconds in a step. Fail if the server's differs.
	Timestep float64
}

// Conn is one bot's connection. One goroutine sends and another receives, and
// either may block. Any error ends the connection.
//
// If the game has events, give it a method SendEvent(world.Event) error as well.
type Conn interface {
	// Send writes inputs, and returns the size of the message in bytes, or 0 if unknown.
	Send(Inputs) (bytes int, err error)
	// Receive waits for the next snapshot. The next call may reuse its memory.
	Receive() (Snapshot, error)
	// Close is called once, and must make a blocked Send or Receive return.
	Close() error
}

// Inputs is one message from a bot. With no Steps it is a ping, which only a server that echoes needs.
type Inputs struct {
	// Sequence counts the bot's messages from 1.
	Sequence int64
	// Steps holds the intents for step First and those after it. The server applies each
	// just before it computes that step. Some repeat, as prediction.input_redundancy asks.
	//
	// If server.inputs is queue or newest, inputs name no step. First is then the seq of
	// Steps[0], which counts the bot's inputs from 1, and each input is given exactly once.
	First int64
	Steps []world.Record
}

// Snapshot is all that a bot can see after one step. One that a newer has overtaken is dropped.
// It needs Rows, and Step or Ack as server.inputs says. The rest adds figures to the report.
type Snapshot struct {
	Step int64
	// Ack is the seq of the last input that the server applied, or 0 before any.
	Ack int64
	// Queue is nil if the server does not tell of its queue.
	Queue *Queue
	// Rows is everything in view: a row that is left out has gone.
	Rows []Row

	// Echo is the highest Sequence that the server has received, or 0. Give it with
	// Step and the three times, or leave it and the times 0. Without them the round trip is
	// not measured, and a bot whose inputs name steps goes by its cohort's network.rtt.
	Echo int64
	// On any one steady clock of the server's: when that message arrived, when Step
	// was due to run, and when this snapshot was sent.
	EchoArrived, Due, Sent time.Duration

	// InputsDue counts the steps so far that wanted this bot's input, from its first, and
	// InputsLate those that had none in time. Leave both 0 if the server does not say.
	InputsDue, InputsLate int64
	// Bytes is the size of the message, or 0 if unknown.
	Bytes int
}

// Queue is what became of one bot's inputs, on a server that acknowledges them.
type Queue struct {
	// Depth is the most that waited for one step since the last snapshot.
	Depth int64
	// Running totals: inputs that no step used, and steps that ran with no new input.
	Dropped, Repeated int64
}

// Row is one row of the schema.
type Row struct {
	Collection string
	// ID names the row within its collection, in at most 255 bytes.
	ID string
	// Own marks the rows that this bot steers.
	Own bool
	// Values has every field of the collection, by name. Other names are ignored.
	Values map[string]float64
}
