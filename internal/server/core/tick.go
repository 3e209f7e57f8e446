package core

import (
	"slices"

	"simulate.example/simulate/internal/model/measure"
)

// stage is one named part of a tick, run for each room in turn.
type stage struct {
	name string
	run  func(s *Server, r *hostedRoom) error
}

// The stages of a tick, in order.
var (
	beforePasses = []stage{
		{"update", func(s *Server, r *hostedRoom) error { return r.Update(s.frameSeconds()) }},
		{"default-systems", func(s *Server, r *hostedRoom) error { return r.DefaultSystems(s.frameSeconds()) }},
		{"joins", func(_ *Server, r *hostedRoom) error { return r.Joins() }},
		{"deaths", func(_ *Server, r *hostedRoom) error { return r.Deaths() }},
		{"settings", func(_ *Server, r *hostedRoom) error { return r.PushSettings() }},
	}
	eachPass = []stage{
		{"inputs", (*Server).applyInputs},
		{"physics-update", func(_ *Server, r *hostedRoom) error { return r.PhysicsUpdate() }},
		{"physics-systems", func(_ *Server, r *hostedRoom) error { return r.PhysicsSystems() }},
		{"step", (*Server).simulate},
		{"evidence", func(s *Server, r *hostedRoom) error { s.keepStep(r); return nil }},
	}
	afterPasses = []stage{
		{"transforms", func(_ *Server, r *hostedRoom) error { return r.Transforms() }},
		{"events", func(_ *Server, r *hostedRoom) error { return r.ClearEvents() }},
		{"tail", func(_ *Server, r *hostedRoom) error { return r.Tail() }},
		{"snapshot", (*Server).broadcast},
	}
)

// Tick runs one turn of the loop. Its account is valid until the next call.
func (s *Server) Tick() (*measure.Tick, error) {
	s.open()
	if err := s.prepare(); err != nil {
		return nil, err
	}
	if err := s.run(beforePasses); err != nil {
		return nil, err
	}
	for range s.account.Passes {
		s.schedule.advance()
		if err := s.run(eachPass); err != nil {
			return nil, err
		}
	}
	if err := s.run(afterPasses); err != nil {
		return nil, err
	}
	return s.close(), nil
}

// Opened is what the current tick knew as it began. Call it from Poll.
func (s *Server) Opened() measure.Tick {
	a := &s.account
	return measure.Tick{
		Step: s.schedule.step + int64(a.Passes), Start: a.Start, Late: a.Late, Passes: a.Passes, Dropped: a.Dropped,
		Players: len(s.clients), Rooms: len(s.rooms),
	}
}

func (s *Server) open() {
	now, last := s.config.Clock.Now(), &s.account
	last.Reset()
	s.lastStart, s.mark = last.Start, now
	s.account = measure.Tick{
		Start: now, Late: now - s.schedule.deadline(),
		Stages: last.Stages[:0], Systems: last.Systems[:0], Failures: last.Failures[:0], Tally: last.Tally,
		Snapshots: measure.Snapshots{Stale: last.Snapshots.Stale[:0]}, Scripts: last.Scripts.Emptied(),
	}
	s.account.Passes, s.account.Dropped = s.schedule.plan(now)
	s.ticks++
}

// prepare does what was asked for between ticks.
func (s *Server) prepare() error {
	if s.config.Poll != nil {
		s.config.Poll()
		s.charge("receive")
	}
	if s.stall > 0 {
		s.config.Clock.Spend(s.stall)
		s.stall = 0
		s.charge("stall")
	}
	if s.waking {
		s.waking = false
		if err := s.run([]stage{{"wake", func(_ *Server, r *hostedRoom) error { return r.Wake() }}}); err != nil {
			return err
		}
	}
	if s.reloading {
		s.reloading = false
		if err := s.run([]stage{{"reload", func(_ *Server, r *hostedRoom) error { return r.Reload() }}}); err != nil {
			return err
		}
	}
	if len(s.joining) == 0 {
		return nil
	}
	defer s.charge("admit")
	return s.admit()
}

func (s *Server) run(stages []stage) error {
	for _, stage := range stages {
		for _, r := range s.rooms {
			if err := stage.run(s, r); err != nil {
				return err
			}
		}
		s.charge(stage.name)
	}
	return nil
}

// charge puts the time since the last stage ended on a stage's account.
func (s *Server) charge(name string) {
	i := slices.IndexFunc(s.account.Stages, func(c measure.Cost) bool { return c.Name == name })
	if i < 0 {
		i = len(s.account.Stages)
		s.account.Stages = append(s.account.Stages, measure.Cost{Name: name})
	}
	now := s.config.Clock.Now()
	s.account.Stages[i].Calls++
	s.account.Stages[i].Spent += now - s.mark
	s.mark = now
}

func (s *Server) close() *measure.Tick {
	a := &s.account
	a.Step, a.Work = s.schedule.step, s.mark-a.Start
	a.Players, a.Rooms = len(s.clients), len(s.rooms)
	for _, r := range s.rooms {
		a.Bodies += len(r.Entities())
		r.Account(a)
	}
	for _, r := range s.rooms {
		r.Profile(a)
	}
	return a
}

func (s *Server) frameSeconds() float64 { return (s.account.Start - s.lastStart).Seconds() }

func (s *Server) applyInputs(r *hostedRoom) error {
	switch s.config.Game.Scenario.Server.Inputs {
	case "queue":
		return s.applyQueued(r)
	case "newest":
		s.applyNewest(r)
	default:
		s.applyByStep(r)
	}
	return nil
}

func (s *Server) applyByStep(r *hostedRoom) {
	for _, c := range r.clients {
		input, arrived := c.take(s.schedule.step)
		if !arrived {
			input = s.standIn(c)
		}
		if c.missed = !arrived; c.steering {
			input, pressed := c.latch.apply(input)
			c.missed = c.missed || pressed
			r.SetInput(c.player, input)
		}
	}
}

// standIn is what a step applies when a player's input has not come. Nil is idle.
func (s *Server) standIn(c *client) []float64 {
	if s.config.Game.Scenario.Server.MissingInput == "idle" {
		return nil
	}
	return c.lastInput
}

func (s *Server) simulate(r *hostedRoom) error {
	settings := &s.config.Game.Scenario.Server
	cost := settings.PassCost
	if settings.BodyCost > 0 {
		for _, entity := range r.Entities() {
			if entity.Slot >= 0 {
				cost += settings.BodyCost
			}
		}
	}
	if cost > 0 {
		s.config.Clock.Spend(cost)
	}
	if settings.Acknowledges() {
		return r.SimulateHolding(s.holds)
	}
	return r.Simulate()
}
