package room

import (
	"cmp"
	"errors"
	"fmt"

	"simulate.example/simulate/world"
)

// system is a checked [world.System] and the memory of its columns.
type system struct {
	world.System
	guard  *guard
	fields []int
	// given is columns as the system got them, so that only its changes are
	// written back, and not over what it set on the rows themselves.
	columns, given [][]float64
}

func (r *Room) newSystem(declared world.System) (*system, error) {
	s := &system{System: declared}
	s.Phase = cmp.Or(s.Phase, world.DefaultPhase)
	c := r.game.Layout.Find(s.Collection)
	switch {
	case s.Run == nil:
		return nil, errors.New("it has no Run function")
	case s.Phase != world.DefaultPhase && s.Phase != world.PhysicsPhase:
		return nil, fmt.Errorf("unknown phase %q; use %q or %q", s.Phase, world.DefaultPhase, world.PhysicsPhase)
	case c == nil && (s.Collection != "" || len(s.Fields) > 0):
		return nil, fmt.Errorf("the schema has no collection %q", s.Collection)
	}
	for _, name := range s.Fields {
		if c.Field(name) < 0 {
			return nil, fmt.Errorf("collection %q has no field %q", c.Name, name)
		}
		s.fields = append(s.fields, c.Field(name))
	}
	s.columns, s.given = make([][]float64, len(s.fields)), make([][]float64, len(s.fields))
	return s, nil
}

func (r *Room) runSystems(phase world.Phase, dt float64) {
	for _, s := range r.script.systems {
		if s.Phase == phase {
			r.call(s.guard, func() { s.run(r, dt) })
		}
	}
}

func (s *system) run(r *Room, dt float64) {
	var rows []world.Row
	if s.Collection != "" {
		rows = r.Rows(s.Collection)
	}
	for f, field := range s.fields {
		s.given[f] = s.given[f][:0]
		for _, row := range rows {
			s.given[f] = append(s.given[f], row.(*Entity).Values[field])
		}
		s.columns[f] = append(s.columns[f][:0], s.given[f]...)
	}
	s.Run(r, world.Query{Rows: rows, Columns: s.columns}, dt)
	for f, field := range s.fields {
		for i, row := range rows {
			if value := s.columns[f][i]; value != s.given[f][i] {
				row.(*Entity).set(field, value)
			}
		}
	}
}
