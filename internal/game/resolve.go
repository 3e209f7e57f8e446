package game

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"simulate.example/simulate/internal/base/pace"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// Resolve checks a scenario against its world. The game holds a copy of the
// scenario, with the tick rate filled in, the events in order of time, and
// without the cohorts and events that cannot take part.
func Resolve(scenario *scenarios.Scenario, source Source) (*Game, error) {
	if err := source.addScripts(scenario); err != nil {
		return nil, err
	}
	copied := *scenario
	source.Notes = slices.Clone(source.Notes)
	g := &Game{Scenario: &copied, Source: source, asked: scenario, loaded: source}
	g.layInputs()
	if err := errors.Join(g.compileSchema(), g.layRoomConfig(), g.settleTimestep(), g.checkParams(), g.checkNames(), g.checkShapes(), g.checkRollback()); err != nil {
		return nil, err
	}
	if !g.Predicts {
		g.note("%s has no world factory, so only room code moves rows and bots interpolate.", g.Name)
	}
	g.nameEventTables()
	g.formCohorts()
	g.noteLongLinks()
	g.noteClampedIntents()
	g.noteQuotedParams()
	g.scheduleEvents()
	return g, nil
}

// WithBots resolves the same scenario for another number of bots.
func (g *Game) WithBots(bots int) (*Game, error) {
	resized := *g.asked
	resized.Bots = bots
	return Resolve(&resized, g.loaded)
}

func (g *Game) note(format string, args ...any) {
	g.Notes = append(slices.Clip(g.Notes), fmt.Sprintf(format, args...))
}

// mistake is an error at the place where a key was written.
func (g *Game) mistake(key, format string, args ...any) error {
	return fmt.Errorf("%s: %s", g.Scenario.Where(key), fmt.Sprintf(format, args...))
}

func (g *Game) compileSchema() (err error) {
	schema := g.Scenario.Schema
	if g.Plain != nil {
		if schema, err = g.plainSchema(); err != nil {
			return err
		}
	} else if len(schema) == 0 {
		schema = g.Schema
	}
	if len(schema) == 0 && g.Scenario.World.Module != "" {
		return g.mistake("world", "%s brings no schema; export the functions `spawn` and `step` and no `world`, or a default from `defineRoom`, or name it as the `world` of a scenario with a `schema` section", g.Name)
	}
	if len(schema) == 0 {
		return g.mistake("world", "%s brings no schema; add a `schema` section that lists its collections", g.Name)
	}
	if g.Layout, err = layout.Compile(schema); err == nil && g.Plain != nil {
		players := g.Layout.Collections[0]
		players.Spawns, players.Solitary = g.Plain.Spawns, g.Plain.Solitary
		g.Layout.SetLegend(g.Plain.Legend)
	}
	var mistakes []error
	for _, problem := range layout.Problems(err) {
		mistakes = append(mistakes, g.mistake("world", "in %s, %v", g.Name, problem))
	}
	return errors.Join(mistakes...)
}

func (g *Game) settleTimestep() error {
	server, exported := &g.Scenario.Server, g.Tuning.Timestep
	if usable := exported >= 0.001 && exported <= 1; exported != 0 && !usable {
		return g.mistake("world", "%s has a timestep of %v; give it in seconds, from 0.001 to 1, such as 1 / 60", g.Name, exported)
	}
	step := cmp.Or(exported, 1.0/60)
	rate := 1 / step
	if whole := math.Round(rate); 1/whole == step {
		rate = whole
	}
	if server.TickRate != 0 && server.TickRate != rate {
		if exported != 0 && math.Abs(server.TickRate/rate-1) > 1e-9 {
			return g.mistake("server.tick_rate", "server.tick_rate is %v, but the timestep of %s makes it %.10g; remove the key, or change the world",
				server.TickRate, g.Name, rate)
		}
		rate, step = server.TickRate, 1/server.TickRate
	}
	server.TickRate, g.Timestep = rate, pace.Timestep(step)
	if limit := server.MaxFrameTime; limit > 0 && limit < g.Timestep.Period()-time.Nanosecond {
		return g.mistake("server.max_frame_time", "server.max_frame_time is %v, less than one step of %v; raise it, or write 0 for no limit", limit, g.Timestep.Period())
	}
	return nil
}

// tuning lays a scenario's overrides over the world's exports and the defaults.
func (g *Game) tuning(p scenarios.Prediction) world.Tuning {
	epsilon := world.Epsilon{"default": layout.DefaultEpsilon}
	if _, replaces := p.Epsilon["default"]; !replaces {
		maps.Copy(epsilon, g.Tuning.Epsilon)
	}
	maps.Copy(epsilon, p.Epsilon)
	return world.Tuning{
		Timestep:           cmp.Or(p.Timestep, float64(g.Timestep)),
		Epsilon:            epsilon,
		MaxPredictedBodies: pick(p.MaxPredictedBodies, g.Tuning.MaxPredictedBodies, layout.DefaultMaxPredictedBodies),
		SmoothingHalfLife:  pick(p.SmoothingHalfLife, g.Tuning.SmoothingHalfLife, layout.DefaultSmoothingHalfLife),
		SmoothingSnapUnits: pick(p.SmoothingSnapUnits, g.Tuning.SmoothingSnapUnits, layout.DefaultSmoothingSnapUnits),
		RenderLagTicks:     pick(p.RenderLagTicks, g.Tuning.RenderLagTicks, 2*g.Scenario.Server.SnapshotEvery),
	}
}

func pick[T comparable](written *T, exported, fallback T) T {
	if written != nil {
		return *written
	}
	return cmp.Or(exported, fallback)
}

// noteClampedIntents tells of a pattern such as [-1, 0, 1] for an unsigned intent.
func (g *Game) noteClampedIntents() {
	for _, field := range g.Layout.Input {
		least, greatest := field.Type.Limits()
		outside := func(value float64) bool { return value < least || value > greatest }
		if slices.ContainsFunc(g.Cohorts, func(c Cohort) bool {
			p := c.Behavior.Intents[field.Name]
			return slices.ContainsFunc(p.Choose, outside) || p.Seek != nil && outside(-1) ||
				p.Between != nil && (outside(p.Between.Min) || outside(p.Between.Max))
		}) {
			g.note("The behavior of %q gives values outside its type, %s; they are clamped.", field.Name, field.Type)
		}
	}
}

func (g *Game) scheduleEvents() {
	s := g.Scenario
	var kept []scenarios.Event
	for _, event := range s.Events {
		switch {
		case event.At >= s.Duration:
			g.note("The event at %v is skipped: the run ends at %v.", event.At, s.Duration)
		case event.Cohort != "" && !slices.ContainsFunc(g.Cohorts, func(c Cohort) bool { return c.Name == event.Cohort }):
			g.note("The event at %v is skipped: cohort %q has no bots.", event.At, event.Cohort)
		default:
			kept = append(kept, event)
			if event.At+max(event.Stall, event.Blackout) >= s.Duration {
				g.note("The event at %v lasts to the run's end, so the recovery from it is not measured.", event.At)
			}
		}
	}
	slices.SortStableFunc(kept, func(a, b scenarios.Event) int { return cmp.Compare(a.At, b.At) })
	s.Events = kept
	playing := s.Bots
	for _, event := range kept {
		if event.Leave > playing {
			g.note("The event at %v has %d bots leave, and only %d are playing.", event.At, event.Leave, playing)
		}
		playing = max(0, playing+event.Join-event.Leave)
	}
}

// Epsilon is the tolerance of the bots that are in no cohort, even when there are none.
func (g *Game) Epsilon() world.Epsilon { return g.tuning(g.Scenario.Prediction).Epsilon }
