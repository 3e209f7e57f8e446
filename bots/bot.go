// Package bots is one simulated player: clock sync, inputs, behaviour and prediction.
//
// It has no clock, socket or goroutine. Only simulate can build a [Bot], so this
// package's names may change in any release. Other programs shape bots through a
// scenario, and give them a protocol with package adapter.
package bots

import (
	"fmt"
	"math"
	"time"

	"simulate.example/simulate/internal/behave"
	"simulate.example/simulate/internal/engine"
	"simulate.example/simulate/internal/evidence"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/measure"
	"simulate.example/simulate/internal/rng"
	"simulate.example/simulate/internal/wire"
	"simulate.example/simulate/predict"
	"simulate.example/simulate/world"
)

// maxLead is the longest that a bot predicts past its latest snapshot. Then it waits.
const maxLead = 2 * time.Second

// Config is what a bot runs on.
type Config struct {
	Game   *game.Game
	Host   engine.Host
	Number int
	// Batch receives the bot's measurements.
	Batch *measure.Batch
	// Witness is as in [predict.Config].
	Witness func(step int64, serial uint32, own bool, distance float64, gather func() *evidence.Case)
}

// Bot is one client. A turn is Receive for each datagram, Absorb, Advance,
// Packet, a Collect of its host, and Finish.
type Bot struct {
	config    Config
	cohort    *game.Cohort
	world     engine.World
	predictor *predict.Predictor
	clock     clock
	inbox     inbox
	snapshot  predict.Snapshot
	mirror    *wire.Mirror

	patterns *behave.Driver
	script   engine.Script
	view     world.View
	decision engine.Decision
	position world.Vec3

	playing bool
	input   []float64
	outbox  outbox

	turn     measure.Turn
	heardAt  time.Duration
	lastTurn time.Duration
}

// New returns a bot that joined at the given time.
func New(config Config, now time.Duration) *Bot {
	g := config.Game
	b := &Bot{
		config: config, cohort: &g.Cohorts[g.CohortOf(config.Number)],
		clock: clock{timestep: g.Timestep, answered: now}, mirror: wire.NewMirror(g.Layout),
		input: make([]float64, len(g.Layout.Input)), heardAt: now, lastTurn: now,
	}
	if b.cohort.Predict {
		b.world = config.Host.Open(engine.Options{Side: world.Client, QueryCap: g.Scenario.Server.QueryCap})
	}
	random := rng.New(g.Scenario.Seed, config.Number, "behavior")
	if name := b.cohort.Behavior.Script; name != "" {
		b.script, b.decision.Input = config.Host.Script(name, random), make([]float64, len(b.input))
	} else {
		b.patterns = behave.New(g.Layout, b.cohort.Behavior, g.Timestep, random)
	}
	b.outbox = newOutbox(g.Layout.Input, b.cohort.Prediction)
	b.predictor = predict.Config{
		Schema: g.Layout, World: b.world, Tuning: b.cohort.Tuning, Witness: config.Witness, Trails: b.script != nil,
		AlwaysRebase: b.cohort.Prediction.Rebase == "always", Proxies: b.cohort.Prediction.Proxies, MaxLead: g.Timestep.Elapsed(maxLead),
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
	b.turn.BytesDown += len(payload)
	held, err := b.inbox.put(payload, &b.turn)
	if err != nil {
		return fmt.Errorf("a snapshot's header: %w", err)
	}
	if held != nil {
		b.heardAt = arrived
		b.clock.observe(&held.header, arrived)
		held.measured = measure.Snapshot{Bot: b.config.Number, Timed: b.clock.synced, RTT: b.clock.rtt, Age: b.clock.age(&held.header, arrived)}
	}
	return nil
}

// Absorb judges the snapshots that have arrived. It reports true if more wait
// behind a rebase: collect the host, then call it again.
func (b *Bot) Absorb(now time.Duration) (more bool, err error) {
	if warmer, ok := b.world.(engine.Warmer); ok {
		warmer.Warm()
	}
	if err := b.settle(); err != nil {
		return false, err
	}
	for held := b.inbox.first(); held != nil; held = b.inbox.first() {
		// A bot that fell behind first catches up, so that it has a prediction to judge.
		if b.playing && held.header.Step > b.predictor.Present() && held.header.Step <= b.target(now) {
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

func (b *Bot) observe(held *heldSnapshot) (rebased bool, err error) {
	if err := b.mirror.Apply(held.entries); err != nil {
		return false, fmt.Errorf("the snapshot of step %d: %w", held.header.Step, err)
	}
	b.outbox.packet.Ack = held.header.Sequence
	s := &b.snapshot
	s.Step, s.Complete, s.Gone, s.Rows = held.header.Step, held.header.Complete, b.mirror.Gone, s.Rows[:0]
	for _, row := range b.mirror.Listed {
		s.Rows = append(s.Rows, predict.Row{Serial: row.Serial, Collection: row.Collection.Index, ID: row.ID, Own: row.Own, Values: row.Values})
		if row.Own && !b.playing {
			for i, field := range row.Collection.IntentFields {
				b.input[row.Collection.InputOffset+i] = row.Values[field]
			}
		}
	}
	judgement := b.predictor.Observe(s)
	b.turn.Replayed += judgement.Replayed

	m := held.measured
	m.Bodies = len(s.Rows)
	if s.Complete {
		m.Bodies = b.mirror.Len()
	}
	m.Judgeable, m.Judged = b.world != nil && b.playing, judgement.Judged
	m.Own, m.Others, m.Predicted, m.Actual = judgement.Own, judgement.Others, judgement.Predicted, judgement.Actual
	b.config.Batch.Snapshots = append(b.config.Batch.Snapshots, m)
	return judgement.Rebased, nil
}

func (b *Bot) target(now time.Duration) int64 {
	settings := &b.cohort.Prediction
	target := b.clock.target(now, b.predictor.Present(), settings.InputMargin+settings.SendEvery-1)
	return min(target, b.predictor.Latest()+b.clock.timestep.Elapsed(maxLead))
}

// Advance predicts the steps that are due. The turn is running lag behind its deadline.
func (b *Bot) Advance(now, lag time.Duration) error {
	if !b.clock.synced || b.outbox.packet.Ack == 0 {
		return nil
	}
	if b.world != nil {
		b.world.Update((now - b.lastTurn).Seconds())
	}
	target := b.target(now)
	if !b.playing {
		// No input can reach the server in time for these steps, so they keep the row's intents.
		for b.playing = true; b.predictor.Present() < target-1; {
			b.predictor.Advance(b.input)
		}
		copy(b.decision.Input, b.input)
	}
	tooLate := b.clock.timestep.Steps(lag) > max(1, float64(b.cohort.Prediction.InputMargin)-0.5)
	for b.predictor.Present() < target {
		if err := b.decide(); err != nil {
			return err
		}
		b.predictor.Advance(b.input)
		b.outbox.add(b.predictor.Present(), b.input)
		b.turn.Steps++
		if tooLate {
			b.predictor.MarkSentLate()
		}
	}
	return nil
}

func (b *Bot) decide() error {
	if b.script == nil {
		b.patterns.Next(b.position, b.input)
		return nil
	}
	for i, value := range b.decision.Input {
		if math.IsNaN(value - value) {
			name := b.config.Game.Layout.Input[i].Name
			return &engine.Fault{Kind: engine.NonFinite, Field: name, Message: fmt.Sprintf("the behavior set %s to %v", name, value)}
		}
	}
	copy(b.input, b.decision.Input)
	return nil
}

// Packet returns the datagram to send now, if any. It is valid until the next call.
func (b *Bot) Packet(now time.Duration) []byte {
	if !b.outbox.due(b.config.Number) {
		return nil
	}
	payload := b.outbox.pack(b.clock.send(now))
	b.turn.BytesUp += len(payload)
	return payload
}

// Finish ends the turn, once the host is collected, and adds it to the batch.
// It returns the events to send. A scripted bot then decides its next input, so
// collect the host again before the next turn.
func (b *Bot) Finish(now time.Duration) (events []world.Event, err error) {
	if err := b.settle(); err != nil {
		return nil, err
	}
	b.position, b.turn.Placed = b.predictor.Position()
	b.turn.Bot, b.turn.Position, b.turn.Silence = b.config.Number, b.position, max(0, now-b.heardAt)
	b.turn.Unanswered = max(0, now-b.clock.answered)
	b.turn.Lead = int(b.predictor.Present() - b.predictor.Latest())
	b.config.Batch.Turns = append(b.config.Batch.Turns, b.turn)
	b.turn, b.lastTurn = measure.Turn{}, now
	if b.script == nil || !b.playing {
		return nil, nil
	}
	// These were decided on the view of the last turn.
	events, b.decision.Events = b.decision.Events, nil
	for i := range events {
		events[i].Player, events[i].Step = b.config.Number, b.view.SeenStep
	}
	b.view.Bot = b.config.Number
	b.predictor.View(&b.view)
	b.script.Decide(&b.view, &b.decision)
	return events, nil
}

func (b *Bot) settle() error {
	mispredictions, err := b.predictor.Settle()
	for _, m := range mispredictions {
		b.config.Batch.Mispredictions = append(b.config.Batch.Mispredictions, measure.Misprediction{
			Bot: b.config.Number, Step: m.Step, Own: m.Own, Collection: b.config.Game.Layout.Collections[m.Collection], ID: m.ID,
			Fields: m.Fields, Distance: m.Distance, Jump: m.Jump, Snapped: m.Snapped, Position: m.Position,
		})
	}
	return err
}
