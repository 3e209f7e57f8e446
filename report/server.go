package report

// Tick is the server's loop, over all its rooms. In a virtual run the figures
// that need a wall clock are nil, unless Modelled.
type Tick struct {
	Count int64 `json:"count"`
	// Overruns are ticks whose work took longer than the period.
	Overruns    *int64   `json:"overruns"`
	OverrunRate *float64 `json:"overrun_rate"`
	WorkMs      *Spread  `json:"work_ms"`
	LateMs      *Spread  `json:"late_ms"`
	// CPUMs is the tick thread's share of WorkMs, where the system tells.
	CPUMs *Spread `json:"cpu_ms"`
	// Passes counts the ticks by how many fixed steps they ran.
	Passes    map[string]int64 `json:"passes"`
	PassesMax int              `json:"passes_max"`
	// DroppedMs is game time given up to the catch-up limit.
	DroppedMs float64 `json:"dropped_ms"`
	// Spiral says that the backlog did not shrink for a second, in the window or going into it.
	Spiral   bool `json:"spiral"`
	Modelled bool `json:"modelled"`

	// Stages divide the work. Systems are the game's callbacks inside them.
	Stages  map[string]Stage `json:"stages"`
	Systems map[string]Stage `json:"systems"`
	// Profiler is nil without Lua scripts.
	Profiler *Profiler `json:"profiler,omitzero"`
	// Collector is the garbage collector's pauses, and Preempted the time for
	// which the tick's thread was off its core. Both are live only.
	Collector *Pauses `json:"collector"`
	Preempted *Pauses `json:"preempted"`
	// Failures are by callback, over the whole run.
	Failures map[string]Failure `json:"failures"`

	// Players, Bodies and Rooms are the most that one tick had.
	Players int `json:"players"`
	Bodies  int `json:"bodies"`
	Rooms   int `json:"rooms"`
	// Uncounted names those of the three that a probe did not tell. They are null in the JSON.
	Uncounted []string `json:"uncounted,omitzero"`
	// DroppedClients counts, by reason, the clients that the server cut off.
	DroppedClients map[string]int64 `json:"dropped_clients"`
	// Snapshots is nil for a server that does not count them.
	Snapshots *Snapshots `json:"snapshots,omitzero"`
}

// Snapshots is what the server packed for all its clients, and what did not fit.
type Snapshots struct {
	// Full of the Packed had no room for every row.
	Packed int64 `json:"packed"`
	Full   int64 `json:"full"`
	// Datagrams carried them. With server.snapshot_bytes, a snapshot may take several.
	Datagrams int64 `json:"datagrams,omitzero"`
	// StaleMs has a sample for each changed row that a snapshot left out: the
	// game time since that client was last sent the row's current state.
	StaleMs Spread `json:"stale_ms"`
}

// Stage is what one stage of the tick, or one system, cost.
type Stage struct {
	// Order is its place in the tick, from 0.
	Order int `json:"order"`
	// In is the stage that a system runs in.
	In    string `json:"in,omitempty"`
	Calls int64  `json:"calls"`
	// MeanMs and MaxMs are per tick, and Share is of all the ticks' work.
	TotalMs *float64 `json:"total_ms"`
	MeanMs  *float64 `json:"mean_ms"`
	MaxMs   *float64 `json:"max_ms"`
	Share   *float64 `json:"share"`
	// Overruns are those charged to it.
	Overruns *int64 `json:"overruns"`
	// Instructions has a sample for each call of a Lua system or hook.
	Instructions *Spread `json:"instructions,omitzero"`
}

// Pauses is time inside ticks in which the game did not run.
type Pauses struct {
	// Ticks had such a pause, and Overruns would have been on time without it.
	Ticks    int64   `json:"ticks"`
	Overruns int64   `json:"overruns"`
	TotalMs  float64 `json:"total_ms"`
	MaxMs    float64 `json:"max_ms"`
}

// Failure is a callback that threw or went over its budget.
type Failure struct {
	Count int64 `json:"count"`
	// Message and Location are those of the first failure.
	Message  string `json:"message"`
	Location string `json:"location,omitempty"`
	// Disabled says that it was switched off, which fails the run.
	Disabled bool `json:"disabled"`
}

// Queries are the server's capped queries.
type Queries struct {
	Site
	// Cap is the most hits that a query keeps.
	Cap   int             `json:"cap"`
	Sites map[string]Site `json:"sites"`
}

// Site is the queries of one call site, or of all.
type Site struct {
	Calls int64 `json:"calls"`
	// Truncated queries matched more bodies than the cap, and lost DroppedHits.
	Truncated   int64 `json:"truncated"`
	DroppedHits int64 `json:"dropped_hits"`
	// MaxMatched is the largest true count.
	MaxMatched int `json:"max_matched"`
}

// Gauge is one of the game's own levels, over the ticks that set it.
type Gauge struct {
	Last float64 `json:"last"`
	Min  float64 `json:"min"`
	Mean float64 `json:"mean"`
	Max  float64 `json:"max"`
}
