package measure

import (
	"slices"

	"simulate.example/simulate/world"
)

// Tally is what game code counted during one tick.
type Tally struct {
	Sites    []Site   `json:"sites,omitempty"`
	Counters []Metric `json:"counters,omitempty"`
	Gauges   []Metric `json:"gauges,omitempty"`
	// Overflows has the first value of each field that its wire type clamped.
	Overflows []Overflow `json:"overflows,omitempty"`
}

// Site is the queries of one call site.
type Site struct {
	Name        string `json:"name"`
	Calls       int    `json:"calls"`
	Truncated   int    `json:"truncated,omitempty"`
	DroppedHits int    `json:"dropped_hits,omitempty"`
	MaxMatched  int    `json:"max_matched"`
	// At is the centre of the last truncated query, if Located.
	At      world.Vec3 `json:"at,omitzero"`
	Located bool       `json:"located,omitempty"`
}

// Metric is one of a game's own figures.
type Metric struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// Reset empties the tally and keeps its memory.
func (t *Tally) Reset() {
	t.Sites, t.Counters, t.Gauges = t.Sites[:0], t.Counters[:0], t.Gauges[:0]
	t.Overflows = t.Overflows[:0]
}

// AddSite folds queries into those of the same name.
func (t *Tally) AddSite(site Site) {
	i := slices.IndexFunc(t.Sites, func(s Site) bool { return s.Name == site.Name })
	if i < 0 {
		t.Sites = append(t.Sites, site)
		return
	}
	sum := &t.Sites[i]
	sum.Calls += site.Calls
	sum.Truncated += site.Truncated
	sum.DroppedHits += site.DroppedHits
	sum.MaxMatched = max(sum.MaxMatched, site.MaxMatched)
	if site.Located {
		sum.At, sum.Located = site.At, true
	}
}

// Count adds to a counter.
func (t *Tally) Count(name string, amount float64) { metric(&t.Counters, name).Value += amount }

// Gauge sets a gauge.
func (t *Tally) Gauge(name string, value float64) { metric(&t.Gauges, name).Value = value }

// Add folds in another room's tally. Gauges add up across rooms.
func (t *Tally) Add(room *Tally) {
	for _, site := range room.Sites {
		t.AddSite(site)
	}
	for _, counter := range room.Counters {
		t.Count(counter.Name, counter.Value)
	}
	for _, overflow := range room.Overflows {
		t.Overflows = AddOverflow(t.Overflows, overflow)
	}
	for _, gauge := range room.Gauges {
		metric(&t.Gauges, gauge.Name).Value += gauge.Value
	}
}

func metric(metrics *[]Metric, name string) *Metric {
	i := slices.IndexFunc(*metrics, func(m Metric) bool { return m.Name == name })
	if i < 0 {
		i = len(*metrics)
		*metrics = append(*metrics, Metric{Name: name})
	}
	return &(*metrics)[i]
}

// Meter is the [world.Queries] and [world.Metrics] of one world.
type Meter struct {
	// Cap is the most hits a query keeps. 0 lifts it.
	Cap int
	// Tally is nil where nothing is counted.
	Tally *Tally
}

// Keep implements [world.Queries].
func (m Meter) Keep(site string, matched int) int { return m.keep(Site{Name: site}, matched) }

// KeepAt implements [world.Queries].
func (m Meter) KeepAt(site string, matched int, center world.Vec3) int {
	return m.keep(Site{Name: site, At: center, Located: true}, matched)
}

func (m Meter) keep(site Site, matched int) int {
	site.Calls, site.MaxMatched = 1, matched
	if m.Cap > 0 && matched > m.Cap {
		site.Truncated, site.DroppedHits = 1, matched-m.Cap
	} else {
		site.At, site.Located = world.Vec3{}, false
	}
	if m.Tally != nil {
		m.Tally.AddSite(site)
	}
	return matched - site.DroppedHits
}

// Count implements [world.Metrics].
func (m Meter) Count(name string, amount float64) {
	if m.Tally != nil {
		m.Tally.Count(name, amount)
	}
}

// Gauge implements [world.Metrics].
func (m Meter) Gauge(name string, value float64) {
	if m.Tally != nil {
		m.Tally.Gauge(name, value)
	}
}
