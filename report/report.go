// Package report is the versioned result of a run: its figures, thresholds and
// verdict, and their plain renderings. It knows nothing of how a run is carried out.
//
// A nil pointer or an empty [Text] was not measured, and is null in JSON. A live
// view is a Report whose Verdict is [Running].
package report

import (
	"encoding/json"
	"time"
)

// Format is the version of the JSON that this package reads and writes.
const Format = 1

// Report is everything that one run, check, search or analysis found.
type Report struct {
	Format  int     `json:"format"`
	Verdict Verdict `json:"verdict"`
	// Reasons say why the verdict is not a pass, the deciding one first.
	Reasons []string `json:"reasons"`
	Mode    Mode     `json:"mode"`
	// Scenario is the file or built-in name that was run.
	Scenario string `json:"scenario"`
	// Overrides are the "key=value" changes that flags made to it.
	Overrides []string `json:"overrides,omitempty"`
	// Digest is a hash of what was simulated. A live run has none, since it does not repeat.
	Digest  Text      `json:"digest"`
	Started time.Time `json:"started,omitzero"`
	// ChangedByHand says that someone added bots or injected a stall during the run.
	ChangedByHand bool     `json:"changed_by_hand"`
	Notes         []string `json:"notes"`
	Progress      Progress `json:"progress"`
	// Shard is nil unless this is one share of a larger run.
	Shard *Shard `json:"shard"`

	World World  `json:"world"`
	Check *Check `json:"check"`
	// Settings are the scenario's effective values, by dotted key.
	Settings map[string]string `json:"settings"`

	Bots           Bots            `json:"bots"`
	Validity       Validity        `json:"validity"`
	Mispredictions *Mispredictions `json:"mispredictions"`
	Tick           *Tick           `json:"tick"`
	// Pace is nil unless the server is live and gives no account of its ticks.
	Pace    *Pace    `json:"pace,omitzero"`
	Queries *Queries `json:"queries"`
	Network *Network `json:"network"`
	Cost    *Cost    `json:"cost"`
	// Counters are the totals of the game's own counters, on the server.
	Counters   map[string]float64 `json:"counters"`
	Gauges     map[string]Gauge   `json:"gauges"`
	Thresholds []Threshold        `json:"thresholds"`
	Capacity   *Capacity          `json:"capacity"`
	Trace      *Trace             `json:"trace"`
	Machine    *Machine           `json:"machine"`
	// ServerLacks lists what a live run's server could not do: "ticks", "truth", "journal", "control" or "shards".
	ServerLacks []string `json:"server_lacks,omitempty"`

	Cohorts   map[string]*Cohort `json:"cohorts"`
	WorstBots []Bot              `json:"worst_bots"`
	Timeline  []Interval         `json:"timeline"`
	Map       *Map               `json:"map"`
	// BotGroups split the mispredictions by bot number, to show how they cluster.
	BotGroups []BotGroup `json:"bot_groups"`
	// Curves and Histograms are keyed by a spread's path, such as "tick.work_ms".
	// A live view has no histograms.
	Curves     map[string][]CurvePoint `json:"curves"`
	Histograms map[string]Histogram    `json:"histograms"`

	// Dir is the folder that the run is kept in, if any, and Recorded says that a recording is there too. Neither is stored.
	Dir      string `json:"-"`
	Recorded bool   `json:"-"`
}

// Text is a string that may be unknown: empty here, and null in JSON.
type Text string

// MarshalJSON implements [json.Marshaler].
func (t Text) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(t))
}

// Mode says how a report came about.
type Mode string

// The modes.
const (
	Live    Mode = "live"
	Virtual Mode = "virtual"
	// Traced is an analysis of traces that another program wrote.
	Traced Mode = "trace"
	// Checked is a check of the world alone.
	Checked Mode = "check"
)

// Phase is how far a run has come.
type Phase string

// The phases, in order.
const (
	Checking  Phase = "checking"
	Joining   Phase = "joining"
	WarmingUp Phase = "warming-up"
	Measuring Phase = "measuring"
	Done      Phase = "done"
)

// Progress is where a run stands, in seconds on its own clock. Until it is
// [Measuring], a live view shows the figures of the ramp and warm-up.
type Progress struct {
	Phase    Phase   `json:"phase"`
	ElapsedS float64 `json:"elapsed_s"`
	// MeasuredS of the planned DurationS have been measured.
	MeasuredS float64 `json:"measured_s"`
	DurationS float64 `json:"duration_s"`
}

// Shard is share Index, from 0, of a run in Count shares.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Began is when the shard began to measure, if the server could not tell all shards when to.
	Began time.Time `json:"began,omitzero"`
}

// World says what was simulated.
type World struct {
	Name    Text `json:"name"`
	Runtime Text `json:"runtime"`
	// Build changes whenever the world's code does, where that can be known.
	Build Text `json:"build"`
	// Predicted is false when the world has no factory, so that bots only interpolate.
	Predicted bool `json:"predicted"`
	// PeriodMs is the server's fixed step, and the budget of a tick. A world that did not load has none.
	PeriodMs float64 `json:"period_ms,omitzero"`
}

// Check is what testing the world alone found.
type Check struct {
	Findings []Finding `json:"findings"`
	Notes    []string  `json:"notes"`
	// Hash is the state hash of the driven world.
	Hash Text `json:"hash"`
	// Rollback is timed by the full check of a world that can be saved, and by any check where bots do more than write rows.
	Rollback *RollbackCosts `json:"rollback,omitzero"`
	// Hunt is nil unless one was asked for.
	Hunt *Hunt `json:"hunt,omitempty"`
}

// Finding is one thing that is wrong with a world.
type Finding struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
	// Location is file:line, or nil.
	Location *string `json:"location"`
	Step     *int64  `json:"step,omitempty"`
	Body     string  `json:"body,omitempty"`
	Field    string  `json:"field,omitempty"`
	Fix      string  `json:"fix,omitempty"`
	Stack    string  `json:"stack,omitempty"`
	// Variable is the hidden or per-frame variable, and Hook what changes a per-frame one.
	Variable string `json:"variable,omitempty"`
	Hook     string `json:"hook,omitempty"`
	// Value is what an overflowing field held, and Type its wire type.
	Value *float64 `json:"value,omitempty"`
	Type  string   `json:"type,omitempty"`
	// Stops says that the kind stops a run. The other kinds only warn in one.
	Stops bool `json:"stops"`
	// Allowed says that the scenario's check.allow lists the kind, or its variable or field.
	Allowed bool `json:"allowed"`
}

// Validity says whether the run can be trusted.
type Validity struct {
	OK      bool     `json:"ok"`
	Reasons []string `json:"reasons"`
	// Starved says that the bots were more than a tick behind their schedule at p99.
	Starved  bool    `json:"starved"`
	BotLagMs *Spread `json:"bot_lag_ms"`
	// HoldsBots is about how many bots the machine holds, if its lag starved the run. Among shards it is the slowest's.
	HoldsBots int `json:"holds_bots,omitzero"`
	// JudgedShare is Judged over Judgeable, the snapshots that predicting bots received in order.
	JudgedShare *float64 `json:"judged_share"`
	Judgeable   int64    `json:"judgeable"`
	Judged      int64    `json:"judged"`
	// SilentBots heard nothing for a second, and StaleBots were sent snapshots
	// that were too old, with no blackout, stall or lossy link to account for it.
	SilentBots int `json:"silent_bots"`
	StaleBots  int `json:"stale_bots"`
	// UnrecoveredBots were not seen to come out of a stall or blackout, the first of
	// which began UnrecoveredS before the end. It is nil until the run has ended.
	UnrecoveredBots *int    `json:"unrecovered_bots,omitzero"`
	UnrecoveredS    float64 `json:"unrecovered_s,omitzero"`
	// SendQueues is nil in a virtual run, which has none.
	SendQueues *SendQueues `json:"send_queues,omitzero"`
	// Doubts are reasons that no figure shows, such as a missing shard. Reasons repeats them.
	Doubts []string `json:"doubts,omitempty"`
}

// SendQueues is what this tool dropped because QUIC would not yet take it. A side that does not say is nil.
type SendQueues struct {
	Inputs    *Unsent `json:"inputs"`
	Snapshots *Unsent `json:"snapshots"`
}

// Unsent counts the datagrams that one side's send queues dropped. They are also in the network's loss.
type Unsent struct {
	// Excused are those that a stall or blackout accounts for, and Dropped the rest.
	Dropped int64 `json:"dropped"`
	Excused int64 `json:"excused"`
}

// Cost is what the measured window used, world hosts included.
type Cost struct {
	BotsCPUS    *float64 `json:"bots_cpu_s"`
	ServerCPUS  *float64 `json:"server_cpu_s"`
	BotsRSSMB   *float64 `json:"bots_rss_mb"`
	ServerRSSMB *float64 `json:"server_rss_mb"`
}

// Trace is what two traces show line by line, going by the client's first predictions.
type Trace struct {
	// Exact says that the count of mispredictions is not a floor.
	Exact      bool  `json:"exact,omitzero"`
	WrongLines int64 `json:"wrong_lines"`
	// WidestGap is the greatest distance in any wrong line.
	WidestGap float64 `json:"widest_gap"`
	// LongestWrongS is from the first line of the longest run to its last.
	LongestWrongS float64 `json:"longest_wrong_s"`
}

// Machine is where the bots ran.
type Machine struct {
	CPU      Text   `json:"cpu"`
	Cores    int    `json:"cores"`
	MemoryMB *int   `json:"memory_mb"`
	OS       string `json:"os"`
	Arch     string `json:"arch"`
	Go       string `json:"go"`
	// Version is this tool's.
	Version Text `json:"version"`
	// Workers ran the bots.
	Workers *int `json:"workers"`
	// UDPBufferBytes is the receive buffer that the system granted, in a live run.
	UDPBufferBytes int `json:"udp_buffer_bytes,omitempty"`
	// Server is the address of a remote server. It is empty for one that the run started.
	Server string `json:"server,omitempty"`
	// Adapter names the protocol adapter that reached Server, and Probe is the address of its probe.
	Adapter string `json:"adapter,omitempty"`
	Probe   string `json:"probe,omitempty"`
}
