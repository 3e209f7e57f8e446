// Package collect turns the cores' measurements into a report, and
// merges the reports of shards. It has no clock, and does not know which driver feeds it.
//
// Its figures do not depend on the order in which different bots' batches come,
// so a virtual run reports the same for any number of workers.
package collect

import (
	"maps"
	"math"
	"sync"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/report"
)

// Options describe the run that a Recorder is for.
type Options struct {
	Virtual bool
	// Bots is how many were requested of this process.
	Bots    int
	Workers int
	// Shards is 0 or 1 for a whole run.
	Shard, Shards int
	// EachTick, if set, is shown the ticks as they are added.
	EachTick func(*measure.Tick)
}

const never = time.Duration(math.MaxInt64)

// Recorder gathers one run. Any goroutine may call it. Times are on the run's
// clock, from its start.
type Recorder struct {
	game     *game.Game
	options  Options
	period   time.Duration
	settings map[string]string

	mutex      sync.Mutex
	begin, end time.Duration
	// warmup is for the live view alone, and window for the result.
	warmup, window       *span
	roster               roster
	health               serverHealth
	tickEnds             tickEnds
	pace                 bestPace
	snapshotRate         bestRate
	disturbances         []disturbance
	botsCost, serverCost *usage.Usage
	noQueries            bool
	droppedClients       map[string]int64
	amendments           []func(*report.Report)
}

// New starts recording a run of a game.
func New(g *game.Game, options Options) *Recorder {
	r := &Recorder{game: g, options: options, period: g.Timestep.Period(), settings: g.Settings(), begin: never, end: never}
	r.roster.Requested = options.Bots
	r.tickEnds.times = make([]time.Duration, 0, 2*keptTickEnds)
	r.warmup = r.newSpan(0, g.Scenario.Ramp+g.Scenario.Warmup)
	r.window = r.newSpan(never, g.Scenario.Duration)
	return r
}

// Begin starts the measured window. It may be called ahead of time.
func (r *Recorder) Begin(at time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.begin, r.window.origin = at, at
}

// End closes the window, or a run that never reached it. It may be called ahead
// of time, and again to stop early. Every run ends with it, however it went.
func (r *Recorder) End(at time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.end = min(r.end, at)
}

// Measuring reports whether a time is in the window.
func (r *Recorder) Measuring(at time.Duration) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.spanAt(at) == r.window
}

// spanAt returns where a sample belongs, or nil after the end.
func (r *Recorder) spanAt(at time.Duration) *span {
	switch {
	case at >= r.end:
		return nil
	case at >= r.begin:
		return r.window
	default:
		return r.warmup
	}
}

// AddBots records what some bots measured in a turn. It keeps nothing of the batch.
func (r *Recorder) AddBots(at time.Duration, batch *measure.Batch) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := r.spanAt(at)
	if s == nil {
		r.roster.seeOut(batch.Turns)
		return
	}
	r.pace.add(at, len(batch.Turns))
	interval := s.intervalAt(at)
	for i := range batch.Turns {
		r.addTurn(s, interval, at, &batch.Turns[i])
	}
	for i := range batch.Snapshots {
		r.addSnapshot(s, interval, at, &batch.Snapshots[i])
	}
	for i := range batch.Mispredictions {
		r.addMisprediction(s, interval, at, &batch.Mispredictions[i])
	}
}

// AddTick records one of the server's ticks, which began at a time. Ticks come
// in order, but may come late, even after End.
func (r *Recorder) AddTick(at time.Duration, tick *measure.Tick) {
	if r.options.EachTick != nil {
		defer r.options.EachTick(tick)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if at >= r.end {
		return
	}
	r.health.add(at, tick, r.period)
	r.tickEnds.add(at, tick)
	if at < r.begin && tick.Passes <= 1 && tick.Late < r.period {
		r.health.spiral = false // it caught up before the window, so the load of joining was to blame
	}
	s := r.warmup
	if r.begin < r.end && (at >= r.begin || at+tick.Work > r.begin) {
		s = r.window
	}
	s.server.add(tick, r.period)
	r.addUnsent(&s.unsentSnapshots, nil, at, tick.Snapshots.Unsent)
	s.intervalAt(at).addTick(tick, r.period)
	s.chart.addTruncations(at-s.origin, tick)
}

// SetCost gives what each side used over the window. Nil was not measured.
func (r *Recorder) SetCost(bots, server *usage.Usage) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.botsCost, r.serverCost = bots, server
}

// SetDroppedClients gives the clients that the server cut off, by reason.
func (r *Recorder) SetDroppedClients(reasons map[string]int64) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.droppedClients = map[string]int64{} // Null is for a server that does not say.
	maps.Copy(r.droppedClients, reasons)
}

// Bounds on the names that a game invents. Later ones are counted together.
const (
	maxNames      = 256
	maxNameLength = 200
	otherNames    = "(others)"
)

// entry returns a table's entry for a name, and whether it is new.
func entry[T any](table *map[string]*T, name string) (*T, bool) {
	if len(name) > maxNameLength {
		name = figure.Clip(name, maxNameLength)
	}
	if (*table)[name] == nil && len(*table) >= maxNames {
		name = otherNames
	}
	if found := (*table)[name]; found != nil {
		return found, false
	}
	if *table == nil {
		*table = map[string]*T{}
	}
	(*table)[name] = new(T)
	return (*table)[name], true
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// finite keeps a number within what JSON can hold. NaN reads as the worst.
func finite(value float64) float64 {
	if math.IsNaN(value) {
		return math.MaxFloat64
	}
	return min(max(value, -math.MaxFloat64), math.MaxFloat64)
}
