package measure

import (
	"time"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// Batch is what some bots measured in one turn each. Its memory is reused.
type Batch struct {
	Turns          []Turn
	Snapshots      []Snapshot
	Mispredictions []Misprediction
}

// Reset empties the batch.
func (b *Batch) Reset() {
	b.Turns, b.Snapshots, b.Mispredictions = b.Turns[:0], b.Snapshots[:0], b.Mispredictions[:0]
}

// Turn is one tick of one joined bot.
type Turn struct {
	Bot int
	// Lag is how long after its deadline the bot's input left. Live only. A
	// worker that missed whole turns reports them in Missed, each a period less late.
	Lag    time.Duration
	Missed int
	// Steps were predicted for the first time, and Replayed again after rebases.
	Steps, Replayed int
	// Lead is how many steps the bot's present is ahead of its latest snapshot.
	Lead int
	// Silence is the time since a snapshot last arrived, or since joining.
	Silence time.Duration
	// Unanswered is the time since the bot sent the newest input that a snapshot has echoed, or since joining.
	Unanswered time.Duration
	// Unsent are inputs that the send queue has dropped since the last turn. Live only.
	Unsent int
	// BytesUp and BytesDown are payloads, without QUIC's overhead.
	BytesUp, BytesDown int
	// DownSent and UpSent are packets newly known to have been sent, from
	// sequence numbers, and DownArrived and UpArrived those known to have arrived.
	DownSent, DownArrived, UpSent, UpArrived int
	// Parts is how many datagrams the newest snapshot took, or 0 if it could take only one.
	Parts int
	// InputsDue are steps for which the server wanted this bot's input, and
	// InputsLate those for which it had none in time.
	InputsDue, InputsLate int
	// Heard says that the bot has had a snapshot. Snapshots came in this turn, and
	// took it Progress further: in the server's steps, or in inputs acknowledged.
	Heard               bool
	Snapshots, Progress int
	// Delays has, for each input that they reached, the time since it was sampled. The bot reuses it.
	Delays []time.Duration
	// Position is where the bot draws its first own body, if Placed.
	Position world.Vec3
	Placed   bool
}

// Snapshot is one snapshot that a bot received in order.
type Snapshot struct {
	Bot int
	// Age is from the step's deadline to arrival. It and RTT are known if Timed.
	Age, RTT time.Duration
	Timed    bool
	// Counted says that the server told of its queue: the most inputs that were Queued
	// for one step since the last snapshot, and those that it Dropped or Repeated.
	Counted                   bool
	Queued, Dropped, Repeated int
	// Bodies were brought up to date.
	Bodies int
	// Judgeable is false for a bot that only interpolates, and until one has
	// begun to predict. Judged says that it had a prediction for the step.
	Judgeable, Judged bool
	// Own and Others count the bodies that were judged.
	Own, Others int
	// Predicted and Actual are how far the first own body travelled along its
	// true path since the last judged snapshot, by the bot and by the server.
	// Their sums give the signed bias, even while it stays under epsilon.
	Predicted, Actual float64
	Spawns            Spawns
	Rollback          Rollback
}

// Misprediction is one body that was past epsilon in one snapshot.
type Misprediction struct {
	Bot        int
	Step       int64
	Own        bool
	Spawned    bool
	Collection *layout.Collection
	ID         string
	// Fields has a bit for each of the collection's fields that was past epsilon.
	Fields uint64
	// Distance is the error at Step, and Jump how far the present position moved.
	Distance, Jump float64
	// Snapped says that the jump was too long to smooth.
	Snapped bool
	// Position is the corrected one.
	Position world.Vec3
}

// Diagnosis is the proved cause of an earlier Misprediction. One that never
// gets a diagnosis is unexamined.
type Diagnosis struct {
	Bot int
	// At is the run's time when the misprediction was measured.
	At time.Duration
	// Own and Spawned are as in the misprediction.
	Own, Spawned bool
	Cause        cause.Kind
	// Parts are the causes that make up a mixed one.
	Parts    []cause.Kind
	Distance float64
	// Culprit is nil where none has been found.
	Culprit *cause.Culprit
	// Withdrawn takes back an earlier diagnosis that has dropped out of the sample.
	Withdrawn bool
}
