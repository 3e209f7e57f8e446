package room

import (
	"errors"
	"fmt"
	"slices"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
)

// script is a room's rules, checked against the schema. A hook that the rules
// lack has no guard.
type script struct {
	world.Rules
	exists                                               bool
	update, physicsUpdate, joined, left, died, respawned *guard
	systems                                              []*system
}

// openRules builds the rules and runs Opened. A room whose rules cannot start is
// not the room that the user meant to test, so any failure here is fatal.
func (r *Room) openRules() error {
	if r.collect() && r.game.NewRules != nil {
		if fault := attempt(r.startRules); fault != nil {
			r.collect() // the world's own fault explains more
			r.fail(fault)
		}
		r.collect()
	}
	r.openLua()
	return r.fault
}

func (r *Room) startRules() {
	meter := measure.Meter{Cap: r.game.Scenario.Server.QueryCap, Tally: &r.tally}
	rules, err := r.game.NewRules(r.host, r.untapped, world.Context{
		Side: world.Server, Params: r.game.Scenario.Params, Queries: meter, Metrics: meter,
	})
	if r.closeRules = rules.Close; err == nil {
		err = r.adopt(rules.Rules)
	}
	if err != nil {
		fault := &fault.Fault{Kind: fault.Crash, Message: "the room's rules: " + err.Error()}
		errors.As(err, &fault)
		r.fail(fault)
		return
	}
	r.remember()
	if rules.Opened != nil {
		rules.Opened(r)
		r.author = author{}
		r.remember()
	}
}

func (r *Room) adopt(rules world.Rules) error {
	r.script = script{Rules: rules, exists: true}
	s := &r.script
	var names []string
	hook := func(present bool, name, stage string) *guard {
		if !present {
			return nil
		}
		names = append(names, name)
		return r.guard(name, stage)
	}
	s.update = hook(rules.Update != nil, "update", "update")
	s.joined = hook(rules.Joined != nil, "joined", "joins")
	s.left = hook(rules.Left != nil, "left", "joins")
	s.physicsUpdate = hook(rules.PhysicsUpdate != nil, "physics-update", "physics-update")
	s.died = hook(rules.Died != nil, "died", "tail")
	s.respawned = hook(rules.Respawned != nil, "respawned", "tail")
	for _, declared := range rules.Systems {
		if declared.Name == "" || slices.Contains(names, declared.Name) {
			return fmt.Errorf("system %q needs a name of its own", declared.Name)
		}
		checked, err := r.newSystem(declared)
		if err != nil {
			return fmt.Errorf("system %q: %w", declared.Name, err)
		}
		checked.guard = hook(true, declared.Name, string(checked.Phase)+"-systems")
		s.systems = append(s.systems, checked)
	}
	return r.adoptMortals(rules.Mortal)
}

func (r *Room) adoptMortals(mortals []world.Mortal) error {
	for i := range r.tables {
		r.tables[i].mortal = nil
	}
	for _, declared := range mortals {
		if err := r.addMortal(declared); err != nil {
			return err
		}
	}
	return nil
}

func (r *Room) addMortal(declared world.Mortal) error {
	c := r.game.Layout.Find(declared.Collection)
	if c == nil {
		return fmt.Errorf("mortal: the schema has no collection %q", declared.Collection)
	}
	m := &mortal{Mortal: declared, health: c.Field(declared.Health)}
	if declared.Health != "" && m.health < 0 {
		return fmt.Errorf("mortal: collection %q has no field %q", c.Name, declared.Health)
	}
	r.tables[c.Index].mortal = m
	return nil
}
