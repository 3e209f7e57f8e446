package wire

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/world"
)

// The roles of a connection.
const (
	// RoleBot plays: it sends inputs and events, and gets snapshots.
	RoleBot = "bot"
	// RoleObserver gets the server's own account, and may send commands and ask for truth.
	RoleObserver = "observer"
)

// Hello is a client's first message, on its first stream.
type Hello struct {
	Protocol int    `json:"protocol"`
	Role     string `json:"role"`
	Token    string `json:"token,omitempty"`
	// Session is a random name that one process gives all its connections. Its bots go when its observer does.
	Session string `json:"session,omitempty"`
	// Gather, from an observer, asks to be told when so many bots are playing, or Wait has passed.
	Gather int           `json:"gather,omitempty"`
	Wait   time.Duration `json:"wait,omitempty"`
	// Journal, from an observer, says that its next stream is for the journal of the server's steps.
	Journal bool `json:"journal,omitempty"`
	// Parts, from a bot, says that it can read a snapshot that spans datagrams.
	Parts bool `json:"parts,omitempty"`
	// Bot is the global bot number.
	Bot        int     `json:"bot"`
	SchemaHash string  `json:"schema_hash"`
	Timestep   float64 `json:"timestep"`
	// Acknowledged, from a bot, says that its inputs name no step.
	Acknowledged bool `json:"acknowledged,omitempty"`
}

// Welcome answers a Hello. A bot has joined once it gets one that does not refuse it.
type Welcome struct {
	Refused string `json:"refused,omitempty"`
	// Schema is the server's, when it differs, so that the client can name the difference.
	Schema world.Schema `json:"schema,omitempty"`
	// Server is for observers alone.
	Server *Description `json:"server,omitempty"`
}

// Description is what a server's own scenario decided.
type Description struct {
	World    string         `json:"world"`
	Build    string         `json:"build,omitempty"`
	Params   map[string]any `json:"params,omitempty"`
	Settings *Settings      `json:"settings,omitempty"`
	// QueryCap is for a server without Settings. If it has neither, it reports no queries.
	QueryCap int `json:"query_cap,omitempty"`
	// Stalls says that the server obeys commands.
	Stalls bool `json:"stalls,omitempty"`
}

// Settings is a scenario's server section.
type Settings struct {
	TickRate          float64       `json:"tick_rate"`
	SnapshotEvery     int           `json:"snapshot_every"`
	MaxPasses         int           `json:"max_passes"`
	MaxFrameTime      time.Duration `json:"max_frame_time"`
	RoomSize          int           `json:"room_size"`
	VisibleBodies     int           `json:"visible_bodies"`
	MissingInput      string        `json:"missing_input"`
	QueryCap          int           `json:"query_cap"`
	History           int           `json:"history"`
	PassCost          time.Duration `json:"pass_cost"`
	BodyCost          time.Duration `json:"body_cost"`
	CallbackBudget    time.Duration `json:"callback_budget"`
	InstructionBudget int           `json:"instruction_budget,omitempty"`
	SnapshotBytes     int           `json:"snapshot_bytes,omitempty"`
	Inputs            string        `json:"inputs,omitempty"`
	InputsPerTick     int           `json:"inputs_per_tick,omitempty"`
	InputQueue        int           `json:"input_queue,omitempty"`
	Latch             string        `json:"latch,omitempty"`
}

// Gathering is the end of the wait for a sharded run's bots.
type Gathering struct {
	// At is on the server's clock, and the same for every shard.
	At time.Duration `json:"at"`
	// Bots were playing then.
	Bots int `json:"bots"`
}

// Command is an observer's request. An empty one shows that it is still there.
type Command struct {
	Stall  time.Duration `json:"stall,omitempty"`
	Wake   bool          `json:"wake,omitempty"`
	Reload bool          `json:"reload,omitempty"`
}

// Telemetry goes to each observer several times a second, from outside the
// tick, so that a slow server is not taken for a lost one.
type Telemetry struct {
	// Now is on the server's clock.
	Now time.Duration `json:"now"`
	// Ticks are those that ended since the last message.
	Ticks []measure.Tick `json:"ticks,omitempty"`
	// Running is the tick that has begun and not ended, with its work so far.
	Running *measure.Tick `json:"running,omitempty"`
	Usage   *usage.Usage  `json:"usage,omitempty"`
	// Dropped counts the clients that were cut off since the observer came, by reason.
	Dropped  map[string]int64 `json:"dropped,omitempty"`
	Gathered *Gathering       `json:"gathered,omitempty"`
	// Fault is set when the server's world cannot go on.
	Fault *fault.Fault `json:"fault,omitempty"`
}

// Limits on one message, in bytes.
const (
	MaxClientMessage = 16 << 10
	MaxServerMessage = 16 << 20
)

// WriteMessage sends one message as a line of JSON.
func WriteMessage(to io.Writer, message any) error { return json.NewEncoder(to).Encode(message) }

// MessageReader reads the lines of JSON on a stream.
type MessageReader struct{ lines *bufio.Scanner }

// NewMessageReader refuses messages of over limit bytes.
func NewMessageReader(from io.Reader, limit int) *MessageReader {
	lines := bufio.NewScanner(from)
	lines.Buffer(make([]byte, 0, 256), limit)
	return &MessageReader{lines}
}

// Read decodes the next message. At the stream's end it returns io.EOF.
func (r *MessageReader) Read(into any) error {
	if !r.lines.Scan() {
		if err := r.lines.Err(); err != nil {
			return err
		}
		return io.EOF
	}
	// A stream that broke leaves half a line.
	if err := r.lines.Err(); err != nil {
		return err
	}
	if err := json.Unmarshal(r.lines.Bytes(), into); err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return nil
}
