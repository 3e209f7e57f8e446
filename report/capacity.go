package report

import "simulate.example/simulate/internal/base/figure"

// Capacity is what a search for the most players found.
type Capacity struct {
	// Bots is the most that held, and FailsAt the fewest that did not, if any.
	Bots    int  `json:"bots"`
	FailsAt *int `json:"fails_at"`
	// LimitedBy is a threshold's path, "generator", "machine" or "max". It is empty if the search was cut short.
	LimitedBy Text `json:"limited_by"`
	// AtLeast says that the server's own limit was not reached.
	AtLeast bool `json:"at_least"`
	// Stage is the stage or system that took the most of the tick at the limit.
	Stage Text `json:"stage"`
	// Rooms is Bots in rooms, when the scenario has a room size.
	Rooms     *int        `json:"rooms"`
	PerPlayer *PlayerCost `json:"per_player"`
	Stall     *Recovery   `json:"stall"`
	// Trials are in the order in which they ran.
	Trials []Trial `json:"trials"`
}

// FewerThan is the bots of the smallest trial, if even that failed and fewer might have held. Otherwise it is 0.
func (c *Capacity) FewerThan() int {
	if c.Bots > 0 || c.AtLeast || c.FailsAt == nil || *c.FailsAt <= 1 {
		return 0
	}
	return *c.FailsAt
}

// Held is the number of bots in words: "41", "at least 41", "fewer than 8" or "not found".
func (c *Capacity) Held() string {
	switch {
	case c.FewerThan() > 0:
		return "fewer than " + figure.Count(c.FewerThan())
	case c.AtLeast && c.Bots == 0:
		return "not found"
	case c.AtLeast:
		return "at least " + figure.Count(c.Bots)
	}
	return figure.Count(c.Bots)
}

// PlayerCost is what one player costs the server at capacity.
type PlayerCost struct {
	// TickMs is work in each tick, and Cores the whole process's CPU.
	TickMs             *float64 `json:"tick_ms"`
	Cores              *float64 `json:"cores"`
	RSSMB              *float64 `json:"rss_mb"`
	BytesDownPerSecond *float64 `json:"bytes_down_per_second"`
}

// Recovery is how the server at capacity took one stall.
type Recovery struct {
	StallMs   float64 `json:"stall_ms"`
	Recovered bool    `json:"recovered"`
	// RecoveryMs is from the stall's end until ticks were on time again.
	RecoveryMs *float64 `json:"recovery_ms"`
	PassesMax  int      `json:"passes_max"`
}

// Trial is one run of a search, and one point on its curve.
type Trial struct {
	Bots    int     `json:"bots"`
	Verdict Verdict `json:"verdict"`
	// LimitedBy is as in [Capacity], and empty for a pass.
	LimitedBy         Text     `json:"limited_by"`
	WorkP50Ms         *float64 `json:"work_p50_ms"`
	WorkP99Ms         *float64 `json:"work_p99_ms"`
	LateP99Ms         *float64 `json:"late_p99_ms"`
	SnapshotAgeP99Ms  *float64 `json:"snapshot_age_p99_ms"`
	BotLagP99Ms       *float64 `json:"bot_lag_p99_ms"`
	OverrunRate       *float64 `json:"overrun_rate"`
	MispredictionRate *float64 `json:"misprediction_rate"`
}
