package report

// Bots counts the clients. One that left on purpose has finished.
type Bots struct {
	Requested int `json:"requested"`
	Joined    int `json:"joined"`
	Finished  int `json:"finished"`
	// Predicting and Interpolating divide those that joined.
	Predicting    int `json:"predicting"`
	Interpolating int `json:"interpolating"`
	// Failed could not join, Dropped lost their connection, and Left went on purpose.
	Failed  int `json:"failed"`
	Dropped int `json:"dropped"`
	Left    int `json:"left"`
	// Errors counts the failed and dropped by reason.
	Errors map[string]int `json:"errors,omitempty"`
}

// Mispredictions are those of each bot's own bodies.
type Mispredictions struct {
	Corrections
	// Others are those of the other predicted bodies.
	Others Corrections `json:"others"`
	// Spawns is nil unless a step made or removed a row that a bot predicts.
	Spawns *Spawns `json:"spawns,omitzero"`
	// Rollback is nil unless a bot restored or rebuilt its world.
	Rollback *Rollback `json:"rollback,omitzero"`
	Bias     Bias      `json:"bias"`
	// Steps were predicted for the first time, and Replayed again after rebases.
	Steps    *int64 `json:"steps"`
	Replayed *int64 `json:"replayed"`
}

// Corrections are the mispredictions of some bodies.
type Corrections struct {
	// Judged counts pairs of snapshot and body, and Rate is Count over it.
	Judged int64    `json:"judged"`
	Count  int64    `json:"count"`
	Rate   *float64 `json:"rate"`
	// Distance is the error at the judged step, and Jump how far the present position moved.
	Distance Spread `json:"distance"`
	Jump     Spread `json:"jump"`
	// Snaps are the jumps that were too long to smooth.
	Snaps *int64 `json:"snaps"`
	// Fields counts how often each field was past epsilon.
	Fields map[string]int64 `json:"fields"`
	// Causes has every cause, and sums to Count.
	Causes map[string]int64 `json:"causes"`
	// Mixed counts how often each cause was a part of a mixed one.
	Mixed map[string]int64 `json:"mixed,omitempty"`
	// Culprits are those of the examined mispredictions, most frequent first.
	Culprits []Culprit `json:"culprits,omitzero"`
}

// Bias compares how far bots and the server moved the bots' own bodies. It
// shows a steady error that stays under epsilon.
type Bias struct {
	// Ratio is Predicted over Actual: above 1, clients run ahead.
	Ratio     *float64 `json:"ratio"`
	Predicted float64  `json:"predicted"`
	Actual    float64  `json:"actual"`
}

// Network is what the links achieved. Bytes are payloads, without QUIC's overhead.
type Network struct {
	RTTMs         Spread `json:"rtt_ms"`
	SnapshotAgeMs Spread `json:"snapshot_age_ms"`
	// OwnDelayMs is the part of the median round trip that was waiting on this machine. Only the embedded server's runs have it.
	OwnDelayMs *float64 `json:"own_delay_ms,omitzero"`
	// Loss is the share of packets lost, over both directions.
	Loss     *float64 `json:"loss"`
	LossUp   *float64 `json:"loss_up"`
	LossDown *float64 `json:"loss_down"`
	// LateInputs counts the steps for which the server had no input in time. It is nil if the server told of no step.
	LateInputs    *int64   `json:"late_inputs"`
	LateInputRate *float64 `json:"late_input_rate"`
	// Inputs is nil in the timeline.
	Inputs *Inputs `json:"inputs,omitzero"`
	// LeadSteps is how far, on average, a bot's present is ahead of its latest snapshot.
	LeadSteps *float64 `json:"lead_steps"`

	BytesUpPerBotSecond   *float64 `json:"bytes_up_per_bot_second"`
	BytesDownPerBotSecond *float64 `json:"bytes_down_per_bot_second"`
	BodiesPerBotSecond    *float64 `json:"bodies_per_bot_second"`
	SnapshotsPerBotSecond *float64 `json:"snapshots_per_bot_second"`

	Totals Traffic `json:"totals"`
}

// Traffic is the sums behind a [Network]'s rates.
type Traffic struct {
	// Turns are ticks of one bot, and Missed those that it was too late to take.
	Turns       int64 `json:"turns"`
	Missed      int64 `json:"missed"`
	Lead        int64 `json:"lead"`
	Snapshots   int64 `json:"snapshots"`
	Bodies      int64 `json:"bodies"`
	BytesUp     int64 `json:"bytes_up"`
	BytesDown   int64 `json:"bytes_down"`
	UpSent      int64 `json:"up_sent"`
	UpArrived   int64 `json:"up_arrived"`
	DownSent    int64 `json:"down_sent"`
	DownArrived int64 `json:"down_arrived"`
	InputsDue   int64 `json:"inputs_due"`
}

// Cohort is the figures of one group of bots.
type Cohort struct {
	// Bots is how many joined.
	Bots           int             `json:"bots"`
	Predicts       bool            `json:"predicts"`
	Mispredictions *Mispredictions `json:"mispredictions"`
	Network        *Network        `json:"network"`
}

// Bot is the figures of one bot's own bodies.
type Bot struct {
	Bot    int      `json:"bot"`
	Cohort string   `json:"cohort"`
	Judged int64    `json:"judged"`
	Count  int64    `json:"count"`
	Rate   *float64 `json:"rate"`
	// MaxDistance is its largest misprediction, which was at WorstStep.
	MaxDistance float64 `json:"max_distance"`
	WorstStep   int64   `json:"worst_step"`
	LateInputs  *int64  `json:"late_inputs"`
	// RTTMs is its mean round trip.
	RTTMs *float64 `json:"rtt_ms"`
	// Causes has only those that occurred.
	Causes map[string]int64 `json:"causes"`
}

// BotGroup is the mispredictions of the bots whose number, modulo 256, is Group.
type BotGroup struct {
	Group  int   `json:"group"`
	Judged int64 `json:"judged"`
	Count  int64 `json:"count"`
}
