// Package bots is one simulated player: clock sync, inputs, behaviour and prediction.
//
// It has no clock, socket or goroutine. Only simulate can build a [Bot], so this
// package's names may change in any release. Other programs shape bots through a
// scenario, and give them a protocol with package adapter.
package bots

import (
	"errors"
	"fmt"
	"math"
	"time"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/behave"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/rollback"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/predict"
	"simulate.example/simulate/world"
)

// Config is what a bot runs on.
type Config struct {
	Game   *game.Game
	Host   engine.Host
	Number int
	// Batch receives the bot's measurements.
	Batch *measure.Batch
	// Witness and KeepsPast are as in [predict.Config].
	KeepsPast bool
	Witness   func(step int64, serial uint32, own bool, distance float64, gather func() *evidence.Case)
}

// Bot is one client. A turn is Receive for each datagram, Absorb, Advance,
// Packet, a Collect of its host, and Finish.
type Bot struct {
	config    Config
	cohort    *game.Cohort
	world     engine.World
	predictor *predict.Predictor
	clock     clock
	stopwatch stopwatch
	frames    frames
	effects   effects
	inbox     inbox
	snapshot  predict.Snapshot
	mirror    *wire.Mirror
	// maxLead is the most steps that it predicts past its latest snapshot. Then it waits.
	maxLead int64

	// acknowledged says that inputs name no step. The server's own step was then stepsAhead of the bot's at the last snapshot.
	acknowledged bool
	stepsAhead   int64
	serverSteps  *serverSteps
	// gone are the rows that left in snapshots that were passed over, and inView those that the last showed.
	gone   []uint32
	inView int

	patterns *behave.Driver
	sender   *behave.Sender
	script   engine.Script
	view     world.View
	decision engine.Decision
	position world.Vec3

	playing bool
	// framed says that this turn had a frame.
	framed bool
	input  []float64
	outbox outbox

	turn     measure.Turn
	heardAt  time.Duration
	lastTurn time.Duration
}

var errNoGame = errors.New("bots: only simulate can build a Bot; run a scenario with simulate.Run, or predict with predict.New")

// New returns a bot that joined at the given time. Outside simulate there is no Game
// to give it, and each method that can fail then says so.
func New(config Config, now time.Duration) *Bot {
	g := config.Game
	if g == nil {
		return &Bot{}
	}
	b := &Bot{
		config: config, cohort: &g.Cohorts[g.CohortOf(config.Number)],
		clock: clock{timestep: g.Timestep, answered: now}, mirror: wire.NewMirror(g.Layout),
		input: make([]float64, len(g.Layout.Input)), heardAt: now, lastTurn: now,
		acknowledged: g.Scenario.Server.Acknowledges(), stopwatch: stopwatch{timestep: g.Timestep},
	}
	b.maxLead = g.MaxLead(b.cohort)
	b.frames = newFrames(b.cohort.Prediction.FrameRate, g.Timestep, now)
	if b.acknowledged && config.Witness != nil {
		b.serverSteps = new(serverSteps)
		config.Witness = b.serverSteps.witness(config.Witness)
	}
	if b.cohort.Predict {
		b.world = rollback.Open(config.Host, engine.Options{Side: world.Client, QueryCap: g.Scenario.Server.QueryCap}, b.cohort.Prediction.Rollback)
	}
	random := rng.New(g.Scenario.Seed, config.Number, "behavior")
	if name := b.cohort.Behavior.Script; name != "" {
		b.script, b.decision.Input = config.Host.Script(name, random), make([]float64, len(b.input))
	} else {
		b.patterns = behave.New(g.Layout, b.cohort.Behavior, g.Timestep, random)
	}
	if tables := g.Scenario.EventTables; len(tables) > 0 {
		b.sender = behave.NewSender(tables, g.Timestep, rng.New(g.Scenario.Seed, config.Number, "event tables"))
	}
	b.outbox = newOutbox(g.Layout.Input, b.cohort.Prediction, g.Scenario.Server)
	b.predictor = predict.Config{
		Schema: g.Layout, World: b.world, Tuning: b.cohort.Tuning, Witness: config.Witness, Collect: config.Host.Collect, KeepsPast: config.KeepsPast, Trails: b.script != nil,
		AlwaysRebase: b.cohort.Prediction.Rebase == "always", Proxies: b.cohort.Prediction.Proxies, MaxLead: b.maxLead,
	}.Start()
	return b
}

// Close frees the bot's world.
func (b *Bot) Close() {
	if b.world != nil {
		b.world.Close()
	}
	if b.script != nil {
		b.script.Close()
	}
}

// Receive takes a datagram from the server, and copies it.
func (b *Bot) Receive(payload []byte, arrived time.Duration) error {
	if b.config.Game == nil {
		return errNoGame
	}
	b.turn.BytesDown += len(payload)
	var header wire.Header
	entries, err := header.Decode(payload)
	if err != nil {
		return fmt.Errorf("a snapshot's header: %w", err)
	}
	if err := b.checkModel(&header); err != nil {
		return err
	}
	if held := b.hold(header, arrived); held != nil && header.Part.Count == 0 {
		held.entries = append(held.entries, entries...)
	} else if held = b.inbox.withSequence(header.Sequence); held != nil {
		b.addPart(held, header.Part, entries, arrived)
	}
	return nil
}

// Snapshot is all that a bot can see after one step, from a server that has its own protocol.
type Snapshot struct {
	Header wire.Header
	Rows   []predict.Row
	// Gone are the rows of the snapshot before that this one lacks.
	Gone []uint32
	// Clockless says that the header has no times and no echo, and Uncounted that it tells nothing of the queue.
	Clockless, Uncounted bool
}

// Accept takes and keeps the next snapshot. If the bot has too many to judge, it reports false: offer it again later.
func (b *Bot) Accept(snapshot *Snapshot, arrived time.Duration) bool {
	if b.config.Game == nil {
		return false
	}
	held := b.hold(snapshot.Header, arrived)
	if held == nil {
		return false
	}
	held.decoded, held.measured.Counted = snapshot, held.measured.Counted && !snapshot.Uncounted
	if link := b.cohort.Network; snapshot.Clockless && !b.acknowledged {
		b.clock.estimate(held.step, arrived, link.RTT+link.Jitter)
	}
	return true
}

func (b *Bot) hold(header wire.Header, arrived time.Duration) *heldSnapshot {
	if b.inbox.full() {
		return nil
	}
	last := b.inbox.last.Acknowledgement
	held := b.inbox.put(header, &b.turn)
	if held == nil {
		return nil
	}
	b.heardAt, held.step = arrived, b.stepOf(&header)
	b.clock.observe(&held.header, arrived)
	echoed := b.clock.echoed > 0
	if answered := b.effects.reach(held.step, arrived, &b.turn); !echoed {
		b.clock.answered = max(b.clock.answered, answered)
	}
	if b.acknowledged {
		b.outbox.acknowledge(held.step)
	}
	// The header's times are whole microseconds, so anything finer is their rounding.
	rtt, age := b.clock.rtt.Round(time.Microsecond), b.clock.age(&held.header, arrived).Round(time.Microsecond)
	held.measured = measure.Snapshot{
		Bot: b.config.Number, Timed: echoed, RTT: rtt, Age: age, Counted: b.acknowledged,
		Queued: int(header.Queued), Dropped: int(header.Dropped - last.Dropped), Repeated: int(header.Repeated - last.Repeated),
	}
	return held
}

// Absorb judges the snapshots that have arrived. It reports true if more wait
// behind a rebase: collect the host, then call it again.
func (b *Bot) Absorb(now time.Duration) (more bool, err error) {
	if b.config.Game == nil {
		return false, errNoGame
	}
	if warmer, ok := b.world.(engine.Warmer); ok {
		warmer.Warm()
	}
	if err := b.settle(); err != nil {
		return false, err
	}
	for held := b.inbox.first(); held != nil && !b.inbox.awaitsParts(now); held = b.inbox.first() {
		// A bot that fell behind first catches up, so that it has a prediction to judge.
		if b.playing && !b.acknowledged && held.step > b.predictor.Present() && held.step <= b.target(now) {
			return false, nil
		}
		rebased, err := b.observe(held)
		b.inbox.drop()
		if err != nil || rebased {
			return b.inbox.first() != nil, err
		}
	}
	return false, nil
}

// decode fills a snapshot, and returns how many rows are in view.
func (b *Bot) decode(held *heldSnapshot, s *predict.Snapshot) (inView int, err error) {
	s.Step, s.Complete, s.Rows = held.step, held.header.Complete && held.missing == 0, s.Rows[:0]
	s.ForeignIDs = held.decoded != nil
	if decoded := held.decoded; decoded != nil {
		s.Rows, s.Gone = append(s.Rows, decoded.Rows...), append(b.gone, decoded.Gone...)
		b.gone = nil
		return len(s.Rows), nil
	}
	if err := b.mirror.Apply(held.entries); err != nil {
		return 0, fmt.Errorf("the snapshot of step %d: %w", s.Step, err)
	}
	s.Gone = b.mirror.Gone
	for _, row := range b.mirror.Listed {
		s.Rows = append(s.Rows, predict.Row{Serial: row.Serial, Collection: row.Collection.Index, ID: row.ID, Own: row.Own, Values: row.Values})
	}
	return b.mirror.Len(), nil
}

// adoptIntents starts a bot's input from what its own rows hold.
func (b *Bot) adoptIntents(rows []predict.Row) {
	for _, row := range rows {
		if collection := b.config.Game.Layout.Collections[row.Collection]; row.Own {
			for i, field := range collection.IntentFields {
				b.input[collection.InputOffset+i] = row.Values[field]
			}
		}
	}
}

func (b *Bot) observe(held *heldSnapshot) (rebased bool, err error) {
	if b.acknowledged && b.heard() && held.step <= b.predictor.Latest() {
		b.passOver(held)
		return false, nil
	}
	s := &b.snapshot
	if b.inView, err = b.decode(held, s); err != nil {
		return false, err
	}
	if b.outbox.kept.Ack, b.outbox.kept.Missing = held.header.Sequence, held.missing; !b.playing {
		b.adoptIntents(s.Rows)
	}
	if held.header.Step > 0 {
		b.stepsAhead = held.header.Step - held.step
	}
	if b.serverSteps != nil && held.decoded == nil {
		b.serverSteps.note(&held.header)
	}
	judgement := b.predictor.Observe(s)
	b.turn.Replayed += judgement.Replayed

	m := held.measured
	m.Bodies = len(s.Rows)
	if s.Complete {
		m.Bodies = b.inView
	}
	m.Judgeable, m.Judged = b.world != nil && b.playing, judgement.Judged
	m.Own, m.Others, m.Predicted, m.Actual = judgement.Own, judgement.Others, judgement.Predicted, judgement.Actual
	m.Spawns, m.Rollback = judgement.Spawns, judgement.Rollback
	b.config.Batch.Snapshots = append(b.config.Batch.Snapshots, m)
	return judgement.Rebased, nil
}

// heard reports whether the bot has applied a snapshot.
func (b *Bot) heard() bool { return b.outbox.kept.Ack > 0 }

// passOver counts a snapshot that acknowledges no new input, since each input is judged once.
// Our own server is not told that it came, and so puts its changes in the next.
func (b *Bot) passOver(held *heldSnapshot) {
	if held.decoded != nil {
		b.gone = append(b.gone, held.decoded.Gone...)
	}
	held.measured.Bodies = b.inView
	b.config.Batch.Snapshots = append(b.config.Batch.Snapshots, held.measured)
}

func (b *Bot) target(now time.Duration) int64 {
	settings, present := &b.cohort.Prediction, b.predictor.Present()
	limit := b.predictor.Latest() + b.maxLead
	if b.acknowledged {
		return b.stopwatch.target(now, b.heardAt, present, limit)
	}
	return min(limit, b.clock.target(now, present, settings.InputMargin+settings.SendEvery-1+b.frames.turnsApart))
}

// Advance runs the frames and predicts the steps that are due. The turn is running lag behind its deadline.
func (b *Bot) Advance(now, lag time.Duration) error {
	if b.config.Game == nil {
		return errNoGame
	}
	count, seconds := b.frames.due(now, b.lastTurn)
	if b.framed = count > 0; !b.heard() || !b.acknowledged && !b.clock.synced {
		return nil
	}
	for frame := range count {
		if b.world != nil {
			b.world.Update(seconds)
		}
		if frame > 0 {
			continue
		}
		if err := b.step(now, lag); err != nil {
			return err
		}
	}
	return nil
}

// step predicts the steps of one frame.
func (b *Bot) step(now, lag time.Duration) error {
	if b.acknowledged && !b.playing {
		b.stopwatch.start(now - lag)
	}
	target := b.target(now)
	if !b.playing {
		// No input can reach the server in time for these steps, so they keep the row's intents.
		for b.playing = true; !b.acknowledged && b.predictor.Present() < target-1; {
			b.predictor.Advance(b.input)
		}
		copy(b.decision.Input, b.input)
	}
	tooLate := b.clock.timestep.Steps(lag) > max(1, float64(b.cohort.Prediction.InputMargin)-0.5)
	if b.acknowledged {
		tooLate = b.clock.timestep.Steps(lag) > 0.5 // with no margin, that can be the next tick's
	}
	for b.predictor.Present() < target {
		// With a frame rate the player acts in every step all the same, and the frame sees only the last.
		steps := int64(1)
		if b.frames.length > 0 {
			steps = target - b.predictor.Present()
		}
		for range steps {
			if err := b.decide(); err != nil {
				return err
			}
		}
		for range steps {
			b.predictStep(now, tooLate)
		}
	}
	return nil
}

func (b *Bot) predictStep(now time.Duration, tooLate bool) {
	b.predictor.Advance(b.input)
	b.outbox.add(b.predictor.Present(), b.input)
	b.effects.sample(b.predictor.Present(), now)
	b.turn.Steps++
	if tooLate {
		b.predictor.MarkSentLate()
	}
}

func (b *Bot) decide() error {
	if b.script == nil {
		b.patterns.Next(b.position, b.input)
		return nil
	}
	for i, value := range b.decision.Input {
		if math.IsNaN(value - value) {
			name := b.config.Game.Layout.Input[i].Name
			return &fault.Fault{Kind: fault.NonFinite, Field: name, Message: fmt.Sprintf("the behavior set %s to %v", name, value)}
		}
	}
	copy(b.input, b.decision.Input)
	return nil
}

// Packet returns the datagram to send now, if any. It is valid until the next call.
func (b *Bot) Packet(now time.Duration) []byte {
	input, o := b.message(now, false), &b.outbox
	if input == nil {
		return nil
	}
	o.buffer = input.Append(o.buffer[:0], o.fields)
	b.turn.BytesUp += len(o.buffer)
	return o.buffer
}

// Input is Packet for a server that has its own protocol.
func (b *Bot) Input(now time.Duration) *wire.Input { return b.message(now, true) }

func (b *Bot) message(now time.Duration, adapted bool) *wire.Input {
	if b.config.Game == nil || !b.outbox.due(b.config.Number, b.framed || b.frames.length == 0) {
		return nil
	}
	return b.outbox.take(b.clock.send(now), adapted)
}

// Finish ends the turn, once the host is collected, and adds it to the batch.
// It returns the events to send. A scripted bot then decides its next input, so
// collect the host again before the next turn.
func (b *Bot) Finish(now time.Duration) (events []world.Event, err error) {
	if b.config.Game == nil {
		return nil, errNoGame
	}
	if err := b.settle(); err != nil {
		return nil, err
	}
	b.position, b.turn.Placed = b.predictor.Position()
	b.turn.Bot, b.turn.Position, b.turn.Silence = b.config.Number, b.position, max(0, now-b.heardAt)
	b.turn.Unanswered = max(0, now-b.clock.answered)
	b.turn.Heard = b.effects.heard
	b.turn.Parts = b.inbox.last.Part.Count
	b.turn.Lead = int(b.predictor.Present() - b.predictor.Latest())
	b.config.Batch.Turns = append(b.config.Batch.Turns, b.turn)
	b.turn, b.lastTurn = measure.Turn{Delays: b.turn.Delays[:0]}, now
	if b.sender != nil && b.playing {
		events = b.sender.Append(nil)
		for i := range events {
			events[i].Player, events[i].Step = b.config.Number, b.predictor.Latest()
		}
	}
	if b.script == nil || !b.playing || !b.framed {
		return events, nil
	}
	// These were decided on the view of the last turn.
	for _, event := range b.decision.Events {
		event.Player, event.Step = b.config.Number, b.view.SeenStep+b.stepsAhead
		events = append(events, event)
	}
	b.decision.Events = nil
	b.view.Bot = b.config.Number
	b.predictor.View(&b.view)
	b.script.Decide(&b.view, &b.decision)
	return events, nil
}

func (b *Bot) settle() error {
	mispredictions, err := b.predictor.Settle()
	for _, m := range mispredictions {
		b.config.Batch.Mispredictions = append(b.config.Batch.Mispredictions, measure.Misprediction{
			Bot: b.config.Number, Step: m.Step, Own: m.Own, Spawned: m.Spawned, Collection: b.config.Game.Layout.Collections[m.Collection], ID: m.ID,
			Fields: m.Fields, Distance: m.Distance, Jump: m.Jump, Snapped: m.Snapped, Position: m.Position,
		})
	}
	return err
}
