package infer

import (
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// trial is one hypothesis on one leg.
type trial struct {
	*leg
	start  layout.Vector
	inputs [][]float64
	dt     float64
	others placement
	// turnsAt, for a subject that another player steers, is the step from which it has the intents of the leg's end.
	turnsAt int
	// end is filled by run.
	end layout.Vector
}

// trial returns the shared step on a leg, for a hypothesis to change.
func (q *inquiry) trial(l *leg) *trial {
	return &trial{leg: l, start: l.start, inputs: l.inputs, dt: q.Timestep, turnsAt: len(l.inputs), end: make(layout.Vector, q.Width())}
}

// scene is the one world of an inquiry. Each trial begins as a rebase does, and
// many run between two collects, since the world may be in another process.
type scene struct {
	engine.World
	host engine.Host
	// slots are by the index of the case's bodies.
	slots []slot
	// movers are the nearest other bodies that moved between the last two snapshots.
	movers []int
	fault  error
}

// slot is empty, a proxy at a pin, or simulated.
type slot struct {
	pin       *layout.Pin
	simulated bool
}

func (q *inquiry) openScene(host engine.Host) {
	q.scene = scene{
		World: host.Open(engine.Options{Side: world.Client, QueryCap: q.game.Scenario.Server.QueryCap}),
		host:  host, slots: make([]slot, len(q.Bodies)), movers: q.nearestMovers(),
	}
}

// run steps some trials, and fills their ends.
func (q *inquiry) run(trials ...*trial) {
	if len(trials) == 0 || q.fault != nil {
		return
	}
	for _, t := range trials {
		// A trial with no steps must still place its subject.
		for i := range max(1, len(t.inputs)) {
			for body := range q.Bodies {
				q.ready(body, t, i)
			}
			if i < len(t.inputs) {
				q.World.Step(t.from.Step+1+int64(i), t.dt)
			}
		}
		q.Read(q.Subject, t.end)
	}
	q.fault = q.host.Collect()
}

// runPlain runs the shared step on the legs that lack it, along with other trials.
func (q *inquiry) runPlain(legs []*leg, more ...*trial) {
	more = slices.Clone(more)
	for _, l := range legs {
		if l.plain == nil {
			t := q.trial(l)
			l.plain, more = t.end, append(more, t)
		}
	}
	q.run(more...)
}

// ready sets up one body for the step of a trial with an index.
func (q *inquiry) ready(body int, t *trial, index int) {
	b := &q.Bodies[body]
	// Outside the case's own steps, the other bodies stay as at its nearest end.
	at := int(min(max(t.from.Step+1+int64(index), q.From+1), q.Step) - q.From)
	switch {
	case body == q.Subject && index >= t.turnsAt && !b.Own:
		q.simulate(body, t, index, t.start, t.to.Row)
	case body == q.Subject:
		q.simulate(body, t, index, t.start, t.from.Row)
	case t.others != asPredicted && slices.Contains(q.movers, body):
		q.place(body, t, index)
	case b.Vectors != nil:
		q.simulate(body, t, index, b.Vectors[at-1], b.Rows[at])
	default:
		q.pin(body, b.Pins[at])
	}
}

func (q *inquiry) simulate(body int, t *trial, index int, start layout.Vector, row []float64) {
	if !q.slots[body].simulated {
		q.pin(body, nil)
		q.create(body)
		q.slots[body].simulated = true
	}
	if index == 0 {
		q.Write(body, start)
	}
	if q.Bodies[body].Own && index < len(t.inputs) {
		row = slices.Clone(row)
		q.collectionOf(body).Steer(t.inputs[index], row)
	}
	q.SetRow(body, row)
}

// pin makes a body a proxy, or with nil takes it away.
func (q *inquiry) pin(body int, pin *layout.Pin) {
	s := &q.slots[body]
	if s.simulated || s.pin != nil && pin == nil {
		q.Remove(body)
		*s = slot{}
	}
	if pin == s.pin {
		return
	}
	if s.pin == nil {
		q.create(body)
	}
	s.pin = pin
	q.Pin(body, pin)
}

func (q *inquiry) create(body int) {
	q.Create(body, q.collectionOf(body), q.Bodies[body].ID, q.Bodies[body].Created)
}

func (q *inquiry) collectionOf(body int) *layout.Collection {
	return q.game.Layout.Collections[q.Bodies[body].Collection]
}
