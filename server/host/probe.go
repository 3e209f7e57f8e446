package host

import (
	"context"
	"fmt"
	"math"
	"net"
	"slices"
	"time"

	"simulate.example/simulate/internal/base/pace"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/server/listener"
	"simulate.example/simulate/world"
)

// Loop describes a server loop of your own.
type Loop struct {
	// Timestep is the seconds in a step. A run with another is refused.
	Timestep float64
	// QueryCap is the most hits that a query keeps. If it is 0, queries read "not measured".
	QueryCap int
}

// Tick is what one turn of the loop did. Fill in every field: 0 is reported as 0.
type Tick struct {
	// Passes is how many fixed steps it ran, and Step the last of them.
	Passes int
	Step   int64
	// Dropped is the game time that it gave up in order to catch up.
	Dropped                time.Duration
	Players, Bodies, Rooms int
}

// Probe reports a loop's ticks to the runs that name it with --probe. It is a
// [world.Queries] and a [world.Metrics].
//
// Call Begin, then any of Stage, Keep, KeepAt, Count and Gauge, then End, all from the
// loop's goroutine. None of them waits for the network, and with no run nothing is kept.
type Probe struct {
	probe       *listener.Probe
	fingerprint string
	tick        measure.Tick
	meter       measure.Meter
}

// ListenProbe binds the address. Runs wait until Serve is called.
func ListenProbe(loop Loop, options Options) (*Probe, error) {
	if usable := loop.Timestep >= 0.001 && loop.Timestep <= 1; !usable {
		return nil, fmt.Errorf("the loop has a timestep of %v; give it in seconds, from 0.001 to 1, such as 1.0 / 60", loop.Timestep)
	}
	resolved, err := options.resolve()
	if err != nil {
		return nil, err
	}
	p := &Probe{fingerprint: resolved.Identity.Fingerprint()}
	if loop.QueryCap > 0 {
		p.meter = measure.Meter{Cap: loop.QueryCap, Tally: &p.tick.Tally}
	}
	if p.probe, err = listener.ListenProbe(pace.Timestep(loop.Timestep), p.meter.Cap, resolved); err != nil {
		return nil, err
	}
	return p, nil
}

// Addr is the value for --probe.
func (p *Probe) Addr() net.Addr { return p.probe.Addr() }

// Fingerprint is the value for --fingerprint.
func (p *Probe) Fingerprint() string { return p.fingerprint }

// Serve answers runs until ctx ends, which is no error, and then frees the address.
// Call it once, on a goroutine other than the loop's.
func (p *Probe) Serve(ctx context.Context) error { return p.probe.Serve(ctx) }

// Begin starts a tick that was due to start at deadline.
func (p *Probe) Begin(deadline time.Time) { p.probe.Begin(&p.tick, deadline) }

// Stage charges time to one of the parts that divide the tick.
func (p *Probe) Stage(name string, spent time.Duration) {
	i := slices.IndexFunc(p.tick.Stages, func(c measure.Cost) bool { return c.Name == name })
	if i < 0 {
		i, p.tick.Stages = len(p.tick.Stages), append(p.tick.Stages, measure.Cost{Name: name})
	}
	p.tick.Stages[i].Calls++
	p.tick.Stages[i].Spent += spent
}

// Keep counts a query that matched so many bodies, and returns how many the cap keeps.
func (p *Probe) Keep(site string, matched int) int { return p.meter.Keep(site, matched) }

// KeepAt is Keep for a query with a centre, which the report's map shows if it is truncated.
func (p *Probe) KeepAt(site string, matched int, center world.Vec3) int {
	if !finite(center.X + center.Y + center.Z) {
		return p.Keep(site, matched)
	}
	return p.meter.KeepAt(site, matched, center)
}

// Count adds to a counter.
func (p *Probe) Count(name string, amount float64) { p.tick.Count(name, amount) }

// Gauge sets a level.
func (p *Probe) Gauge(name string, value float64) { p.tick.Gauge(name, value) }

// End finishes the tick. Counters and gauges that are not finite are left out of it.
func (p *Probe) End(tick Tick) {
	t := &p.tick
	t.Step, t.Passes, t.Dropped, t.Players, t.Bodies, t.Rooms = tick.Step, tick.Passes, tick.Dropped, tick.Players, tick.Bodies, tick.Rooms
	unfit := func(m measure.Metric) bool { return !finite(m.Value) }
	t.Counters, t.Gauges = slices.DeleteFunc(t.Counters, unfit), slices.DeleteFunc(t.Gauges, unfit)
	p.probe.End(t)
	t.Reset()
	t.Stages = t.Stages[:0]
}

func finite(value float64) bool { return !math.IsNaN(value - value) }
