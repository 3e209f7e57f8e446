// Package predict is a client's prediction: it steps ahead of the server, judges
// each snapshot against what it had predicted, and rebases and replays when they differ.
//
// It has no clock, socket or goroutine, so a real Go client can use it: call
// [Predictor.Observe] for each snapshot, [Predictor.Advance] for each step, and
// [Predictor.Settle] after either.
package predict

import (
	"cmp"
	"errors"
	"math"

	"simulate.example/simulate/internal/base/pool"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/rollback"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/model/vec"
	"simulate.example/simulate/world"
)

// Snapshot is the server's word on one step.
type Snapshot struct {
	Step int64
	// Rows are those that entered the view or were brought up to date, whole.
	Rows []Row
	// Gone are the serials of rows that were removed or left the view.
	Gone []uint32
	// Complete says that the rows in view that are not listed are unchanged.
	Complete bool
	// ForeignIDs says that the server names rows in a way of its own. The rows that steps
	// make could not be matched to its rows, so they are not predicted. The first snapshot decides.
	ForeignIDs bool
}

// Row is one entity in a snapshot.
type Row struct {
	// Serial identifies the row, and rises in the order that the server made rows.
	Serial uint32
	// Collection is an index into the schema.
	Collection int
	ID         string
	// Own says that this client steers the row.
	Own bool
	// Values are in the order of the collection's fields.
	Values []float64
}

// Judgement is what came of one snapshot.
type Judgement struct {
	// Judged is false if there was no prediction for the step.
	Judged bool
	// Own and Others count the bodies that were judged.
	Own, Others int
	// Rebased says that the world went back to the step, and ran Replayed steps again.
	Rebased  bool
	Replayed int
	// Predicted and Actual are how far the first own body went along its true
	// path since the last judged snapshot. Their sums show a steady bias.
	Predicted, Actual float64
	// Spawns counts what has become of the rows that steps made and removed, since the last snapshot.
	Spawns measure.Spawns
	// Rollback is what it took to go back, for one of simulate's bots that does more than write rows.
	Rollback measure.Rollback
}

// Misprediction is one body that was past epsilon in one snapshot.
type Misprediction struct {
	Step       int64
	Collection int
	ID         string
	Own        bool
	// Spawned says that the client's own bodies made the row in a step. Its jump is not measured.
	Spawned bool
	// Fields has a bit for each of the collection's fields that was past epsilon.
	Fields uint64
	// Distance is the error at Step, and Jump how far the present position moved.
	Distance, Jump float64
	// Snapped says that the jump was too long to smooth.
	Snapped bool
	// Position is the corrected one at Step.
	Position world.Vec3
}

// Predictor is one client's view of a room.
type Predictor struct {
	config         Config
	collect        func() error // set when the predictor owns its host
	tolerances     []layout.Tolerance
	predictsOthers bool
	keepsTrails    bool
	fade           float64 // the share of a correction still shown after one step

	bySerial  map[uint32]*body
	inView    []*body // in the order they were created
	predicted []*body
	own       *body // the first own row that has a body, or nil
	freeSlots []int
	slots     int
	entering  []*Row
	spare     pool.Pool[body]
	details   pool.Pool[details]
	start     body // stands before the first body listed
	spawns    spawns

	started bool
	// latest is the last snapshot's step, and present the last predicted step.
	latest, present int64
	// sinceSnapshot counts the steps predicted since the last snapshot came.
	sinceSnapshot int64
	// anchor is the last step at which client and server are known to have agreed.
	anchor int64
	steps  ring[stepRecord]
	bias   bias

	journal  journal
	departed []*body // proxies that a case may still need
	// lostAt is the last snapshot that took a predicted body away, and with it the evidence of its steps.
	lostAt int64
	// gather builds the case of subject. It is kept so that offering one allocates nothing.
	gather          func() *evidence.Case
	subject         *body
	subjectDistance float64

	mispredictions, settled []Misprediction
	rebasedAt               int64 // the present when the unsettled rebase began
	unsettled               bool
	unchecked               bool // the present has changed since it was last found finite
	fault                   error
}

// Config sets up the predictor of one of simulate's own bots. It names internal
// types and may change in any release: other programs use [New].
type Config struct {
	Schema *layout.Schema
	// World is nil for a client that only interpolates.
	World engine.World
	// Tuning must be complete. Its Timestep is the dt passed to the world.
	Tuning       world.Tuning
	AlwaysRebase bool
	// Proxies is "latest", "interpolated" or "extrapolated".
	Proxies string
	// KeepsPast gives each case the snapshots and inputs before it.
	KeepsPast bool
	// Trails keeps the positions that View needs to draw other bodies between snapshots.
	Trails bool
	// MaxLead, if set, is the lead in steps at which the client stops to wait.
	MaxLead int64
	// Collect collects the world's host. Without it, the rows that steps make and remove are not predicted.
	Collect func() error
	// Witness, if set, is offered each misprediction before the rebase wipes its evidence.
	Witness func(step int64, serial uint32, own bool, distance float64, gather func() *evidence.Case)
}

// New returns a predictor for a Go world, with the world's own tuning.
func New(definition world.Definition, params map[string]any) (*Predictor, error) {
	schema, err := layout.Compile(definition.Schema)
	if err != nil {
		return nil, err
	}
	if definition.New == nil {
		return nil, errors.New("the world has no New function to predict with")
	}
	host := engine.Native(&definition, schema, params)
	tuning := definition.Tuning
	tuning.Timestep = cmp.Or(tuning.Timestep, 1.0/60)
	tuning.MaxPredictedBodies = cmp.Or(tuning.MaxPredictedBodies, layout.DefaultMaxPredictedBodies)
	tuning.SmoothingHalfLife = cmp.Or(tuning.SmoothingHalfLife, layout.DefaultSmoothingHalfLife)
	tuning.SmoothingSnapUnits = cmp.Or(tuning.SmoothingSnapUnits, layout.DefaultSmoothingSnapUnits)
	tuning.RenderLagTicks = cmp.Or(tuning.RenderLagTicks, 4)
	p := Config{Schema: schema, World: host.Open(engine.Options{Side: world.Client, QueryCap: 64}), Tuning: tuning, Proxies: "latest", Trails: true, Collect: host.Collect}.Start()
	p.collect = host.Collect
	return p, host.Collect()
}

// Start returns a predictor whose caller collects the world's host before each
// Settle, and settles each rebase before the next Observe. Outside simulate there
// is no Schema to give it, and the predictor then does nothing but say so in Settle.
func (c Config) Start() *Predictor {
	if c.Schema == nil {
		return &Predictor{fault: errors.New("predict: only simulate can fill in a Config; use predict.New")}
	}
	p := &Predictor{config: c, bySerial: map[uint32]*body{}, keepsTrails: c.Trails || c.Proxies != "latest"}
	p.journal.Pages = &journalPages
	p.spawns.enabled = c.Schema.Spawns && c.World != nil && c.Collect != nil
	for _, collection := range c.Schema.Collections {
		p.tolerances = append(p.tolerances, collection.Tolerance(c.Tuning.Epsilon, c.Tuning.Timestep))
		p.predictsOthers = p.predictsOthers || collection.Predicted
	}
	if halfLife := c.Tuning.SmoothingHalfLife.Seconds(); halfLife > 0 {
		p.fade = math.Exp2(-c.Tuning.Timestep / halfLife)
	}
	return p
}

// Present is the last predicted step.
func (p *Predictor) Present() int64 { return p.present }

// Latest is the step of the last snapshot.
func (p *Predictor) Latest() int64 { return p.latest }

// Observe takes a snapshot. One that is no newer than the last is ignored.
func (p *Predictor) Observe(snapshot *Snapshot) Judgement {
	if p.config.Schema == nil || p.started && snapshot.Step <= p.latest {
		return Judgement{}
	}
	if p.unsettled && p.collect != nil {
		p.finish() // snapshots come in bunches, and this rebase would wipe the last one's jump
	}
	if p.awaitSpawns(); !p.started && snapshot.ForeignIDs {
		p.spawns.enabled = false
	}
	ahead := !p.started || snapshot.Step > p.present
	waited := p.config.MaxLead > 0 && p.present-p.latest >= p.config.MaxLead
	p.started, p.latest, p.sinceSnapshot = true, snapshot.Step, 0
	p.update(snapshot)

	if p.extendPasts(ahead); ahead {
		p.adopt()
	}
	// A client that waited has no steps to show for this one, but its player sees the leap from where it stood.
	judgement := Judgement{Judged: !ahead && p.config.World != nil}
	anchor := p.anchor
	mismatch := (!ahead || waited) && p.judge(&judgement)
	regrouped := p.regroup(snapshot.Gone)
	if p.spawns.enabled {
		anchor, p.anchor = p.anchor, anchor // it moves only if the spawns agree too
		differs, agreed := p.judgeSpawns(snapshot.Complete)
		if mismatch = mismatch || differs; agreed {
			p.anchor = anchor
		}
	}
	p.placeProxies()
	rewinder, goesBack := p.config.World.(rollback.World)
	if p.simulates() && (ahead || mismatch || regrouped || p.config.AlwaysRebase) {
		if goesBack {
			judgement.Rollback = rewinder.Rewind(p.latest)
		}
		p.rebase()
		judgement.Rebased, judgement.Replayed = true, p.replay()
	}
	if goesBack {
		rewinder.Confirm(p.latest)
	}
	p.markBias()
	p.forget()
	judgement.Spawns, p.spawns.counts = p.spawns.counts, measure.Spawns{}
	return judgement
}

// Advance predicts the next step. The input holds the intents of each owned
// collection in the schema's order, and is rounded in place as the server will
// round it. Call it only after the first snapshot.
func (p *Predictor) Advance(input []float64) {
	if p.config.Schema == nil {
		return
	}
	for i, field := range p.config.Schema.Input {
		input[i] = field.Type.Round(input[i])
	}
	p.present++
	p.sinceSnapshot++
	record := p.steps.claim(p.present, p.oldest())
	record.input, record.sentLate = append(record.input[:0], input...), false
	if p.simulates() {
		p.step(p.present)
	}
	for _, b := range p.predicted {
		b.offset = vec.Scale(b.offset, p.fade)
	}
}

// MarkSentLate notes that the client was too slow to send the present step's input in time.
func (p *Predictor) MarkSentLate() {
	if p.config.Schema != nil {
		p.steps.at(p.present).sentLate = true
	}
}

// Settle finishes the calls since the last one. It returns their mispredictions,
// valid until it is called again, or the fault of a world that cannot go on.
func (p *Predictor) Settle() ([]Misprediction, error) {
	p.finish()
	p.settled, p.mispredictions = p.mispredictions, p.settled[:0]
	return p.settled, p.fault
}

func (p *Predictor) finish() {
	if p.collect != nil && p.fault == nil {
		p.fault = p.collect()
	}
	if !p.unchecked && !p.unsettled {
		return
	}
	p.applySpawns()
	for _, b := range p.predicted {
		p.checkFinite(b, p.present)
		if p.unsettled {
			p.smooth(b)
		}
	}
	p.unsettled, p.unchecked = false, false
}

func (p *Predictor) checkFinite(b *body, step int64) {
	if p.fault == nil {
		p.fault = engine.CheckFinite(step, b.collection, b.id, b.history.at(step).vector)
	}
}
