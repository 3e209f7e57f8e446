package collect

import (
	"math"
	"strconv"
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// ticks is the least that is kept of the server's loop.
type ticks struct {
	count, overruns int64
	work, late      histogram
	passesMax       int
	dropped         time.Duration
}

func newTicks(g geometry) ticks {
	return ticks{work: histogram{geometry: g}, late: histogram{geometry: g}}
}

func (t *ticks) add(tick *measure.Tick, period time.Duration) {
	t.count++
	if tick.Work > period {
		t.overruns++
	}
	t.work.addDuration(tick.Work)
	t.late.addDuration(tick.Late)
	t.passesMax = max(t.passesMax, tick.Passes)
	t.dropped += tick.Dropped
}

// server is what the server told of a span.
type server struct {
	ticks
	cpu                    histogram
	passes                 map[int]int64
	players, bodies, rooms int
	profile                profile
	scripts                scripts
	snapshots              snapshots
	queries                report.Site
	sites                  map[string]*report.Site
	counters               map[string]*float64
	gauges                 map[string]*gauge
}

type gauge struct {
	last, min, max, mean float64
	samples              int64
}

func newServer() server {
	empty := histogram{geometry: durations}
	return server{ticks: newTicks(durations), cpu: empty, passes: map[int]int64{}, snapshots: snapshots{stale: empty}}
}

func (s *server) add(tick *measure.Tick, period time.Duration) {
	s.ticks.add(tick, period)
	s.profile.add(tick, period)
	s.scripts.add(tick)
	s.snapshots.add(&tick.Snapshots, period)
	if tick.CPU > 0 {
		s.cpu.addDuration(tick.CPU)
	}
	s.passes[tick.Passes]++
	s.players, s.bodies, s.rooms = max(s.players, tick.Players), max(s.bodies, tick.Bodies), max(s.rooms, tick.Rooms)
	for i := range tick.Sites {
		site, _ := entry(&s.sites, tick.Sites[i].Name)
		addQueries(site, &tick.Sites[i])
		addQueries(&s.queries, &tick.Sites[i])
	}
	for _, counter := range tick.Counters {
		if !math.IsNaN(counter.Value) {
			total, _ := entry(&s.counters, counter.Name)
			*total = finite(*total + counter.Value)
		}
	}
	for _, level := range tick.Gauges {
		if !math.IsNaN(level.Value) {
			g, _ := entry(&s.gauges, level.Name)
			g.set(finite(level.Value))
		}
	}
}

func addQueries(sum *report.Site, site *measure.Site) {
	sum.Calls += int64(site.Calls)
	sum.Truncated += int64(site.Truncated)
	sum.DroppedHits += int64(site.DroppedHits)
	sum.MaxMatched = max(sum.MaxMatched, site.MaxMatched)
}

func (g *gauge) set(value float64) {
	if g.samples++; g.samples == 1 {
		g.min, g.max = value, value
	}
	g.last, g.min, g.max = value, min(g.min, value), max(g.max, value)
	g.mean = finite(g.mean + (value-g.mean)/float64(g.samples))
}

// timed reports whether the ticks' durations mean anything: they are real, or a model of a stall or a cost.
func (r *Recorder) timed() bool {
	scenario := r.game.Scenario
	return !r.options.Virtual || r.health.spent || scenario.Server.PassCost > 0 || scenario.Server.BodyCost > 0
}

// ExpectNoQueries says that the server does not report its queries, so hearing of none does not mean that there were none.
func (r *Recorder) ExpectNoQueries() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.noQueries = true
}

func (r *Recorder) writeServer(out sheet, s *server) {
	spiral := r.health.spiralled(r.end)
	if s.count == 0 && !spiral && len(r.health.failures) == 0 {
		return
	}
	tick := &report.Tick{
		Count: s.count, Passes: map[string]int64{}, PassesMax: s.passesMax, DroppedMs: millis(s.dropped),
		Spiral: spiral, Modelled: r.options.Virtual && r.timed(), Failures: values(r.health.failures),
		Stages:  s.profile.figures(s.profile.stages, s.count, r.timed()),
		Systems: s.profile.figures(s.profile.systems, s.count, r.timed()),
		Players: s.players, Bodies: s.bodies, Rooms: s.rooms, DroppedClients: r.droppedClients,
		Snapshots: s.snapshots.figures(out.under("snapshots")),
	}
	out.report.Tick = tick
	if s.count == 0 {
		return
	}
	s.scripts.write(out, tick, !r.options.Virtual)
	tick.Passes["0"], tick.Passes["1"] = 0, 0
	for passes, count := range s.passes {
		tick.Passes[strconv.Itoa(passes)] = count
	}
	if r.timed() {
		tick.Overruns, tick.OverrunRate = new(s.overruns), verdict.Ratio(s.overruns, s.count)
		tick.WorkMs, tick.LateMs = new(out.spread("work_ms", &s.work)), new(out.spread("late_ms", &s.late))
	}
	// A server that tells neither its stages nor its thread's time has not told its pauses either.
	if !r.options.Virtual && (len(s.profile.stages) > 0 || s.profile.collector.Ticks > 0) {
		tick.Collector = new(s.profile.collector)
	}
	if !r.options.Virtual && s.cpu.hdr != nil {
		tick.CPUMs = new(out.spread("cpu_ms", &s.cpu))
		// A thread that waits for a world in another process is off its core by design.
		if world := r.game.Scenario.World; world.Module == "" && world.Exec == nil {
			tick.Preempted = new(s.profile.preempted)
		}
	}
	if !r.noQueries || s.queries.Calls > 0 {
		out.report.Queries = &report.Queries{Site: s.queries, Cap: r.game.Scenario.Server.QueryCap, Sites: values(s.sites)}
	}
	out.report.Counters, out.report.Gauges = values(s.counters), map[string]report.Gauge{}
	for name, g := range s.gauges {
		out.report.Gauges[name] = report.Gauge{Last: g.last, Min: g.min, Mean: g.mean, Max: g.max}
	}
}

func values[T any](table map[string]*T) map[string]T {
	copied := make(map[string]T, len(table))
	for name, value := range table {
		copied[name] = *value
	}
	return copied
}
