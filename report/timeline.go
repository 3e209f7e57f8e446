package report

// Interval is one second of a run. Past ten minutes, intervals double in
// length. Its percentiles may read up to 7% high.
type Interval struct {
	// Second counts from the start of measuring, and Seconds is the length.
	Second  int     `json:"second"`
	Seconds float64 `json:"seconds"`
	// Bots is how many were playing, on average.
	Bots           float64                 `json:"bots"`
	BotLagMs       *Spread                 `json:"bot_lag_ms"`
	Mispredictions *IntervalMispredictions `json:"mispredictions"`
	Tick           *IntervalTick           `json:"tick"`
	Queries        *Site                   `json:"queries"`
	Network        *Network                `json:"network"`
}

// IntervalMispredictions is the part of [Mispredictions] that is kept by second.
type IntervalMispredictions struct {
	Judged   int64    `json:"judged"`
	Count    int64    `json:"count"`
	Rate     *float64 `json:"rate"`
	Distance Spread   `json:"distance"`
	// Causes has only those that occurred.
	Causes map[string]int64 `json:"causes"`
}

// IntervalTick is the part of [Tick] that is kept by second.
type IntervalTick struct {
	Count     int64   `json:"count"`
	Overruns  *int64  `json:"overruns"`
	WorkMs    *Spread `json:"work_ms"`
	LateMs    *Spread `json:"late_ms"`
	PassesMax int     `json:"passes_max"`
	DroppedMs float64 `json:"dropped_ms"`
	// StagesMs and SystemsMs are the time that each took, over all the interval's ticks.
	// They are pointers so that two of this type can be compared.
	StagesMs  *map[string]float64 `json:"stages_ms,omitempty"`
	SystemsMs *map[string]float64 `json:"systems_ms,omitempty"`
	// Slowest is nil if the ticks were not timed, or the server does not say where their time went.
	Slowest *SlowestTick `json:"slowest,omitzero"`
}

// SlowestTick is where the time of an interval's longest tick went.
type SlowestTick struct {
	// Stage took the longest, and System the longest of those in it.
	Stage    string  `json:"stage,omitempty"`
	StageMs  float64 `json:"stage_ms,omitzero"`
	System   string  `json:"system,omitempty"`
	SystemMs float64 `json:"system_ms,omitzero"`
	// CollectorMs and PreemptedMs are the parts of the tick in which the game did not run.
	CollectorMs float64 `json:"collector_ms,omitzero"`
	PreemptedMs float64 `json:"preempted_ms,omitzero"`
}

// Map is where things happened. Each list holds at most 400 points: an even
// sample of the run, or in a live view the latest.
type Map struct {
	// Bots are where each last stood.
	Bots        []Point `json:"bots"`
	Corrections []Point `json:"corrections"`
	Truncations []Point `json:"truncations"`
}

// Point is a place on the [Map]. Y is up, unless the game is flat in X and Y.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	Z float64 `json:"z"`
	// Second is when, as in the timeline.
	Second float64 `json:"second"`
	// Bot is -1 for a truncation.
	Bot int `json:"bot"`
	// Name is the bot's cohort, or a truncation's call site.
	Name string `json:"name,omitempty"`
	// Size is a correction's distance, or a truncation's true count.
	Size float64 `json:"size,omitempty"`
}
