package bots_test

import (
	"slices"
	"testing"
	"time"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/testkit/slider"
	"simulate.example/simulate/predict"
)

// outsider is a team's own server with no clock fields. Messages take three turns each way.
type outsider struct {
	// uses says how many steps an input gets. Nil is one.
	uses func(seq int64) int
	// lost says that the inputs of a turn never arrive.
	lost func(turn int) bool

	// got and steers are every input that the adapter was given, and steps those of each turn.
	got    []int64
	steers []float64
	steps  []int
	batch  measure.Batch
	cases  []*evidence.Case
}

type flying struct {
	seq   int64
	steer float64
}

func (o *outsider) play(t *testing.T, turns int, overrides ...string) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	g, host := slider.World{}.Start(t, append([]string{"behavior={steer: {choose: [1, 2, 3], every: 20ms}}", "network.rtt=120ms"}, overrides...)...)
	witness := func(_ int64, _ uint32, _ bool, _ float64, gather func() *evidence.Case) {
		o.cases = append(o.cases, gather())
	}
	bot := bots.New(bots.Config{Game: g, Host: host, Batch: &o.batch, Witness: witness}, 0)
	defer bot.Close()
	const oneWay, firstStep = 3, 5000
	acknowledged := g.Scenario.Server.Acknowledges()
	up, down, waiting := map[int][]flying{}, map[int]*bots.Snapshot{}, map[int64]float64{}
	header, x := wire.Header{Complete: true, Acknowledges: acknowledged}, 0.0
	for turn := range turns {
		now := time.Duration(turn) * slider.Period
		for _, in := range up[turn] {
			if waiting[in.seq] = in.steer; acknowledged {
				uses := 1
				if o.uses != nil {
					uses = o.uses(in.seq)
				}
				header.Applied, x = in.seq, x+float64(uses)*in.steer
			}
		}
		if header.Sequence++; !acknowledged {
			header.Step = firstStep + int64(turn)
			x += waiting[header.Step]
		}
		down[turn+oneWay] = &bots.Snapshot{
			Header: header, Rows: []predict.Row{{Serial: 1, ID: "me", Own: true, Values: []float64{x, 0, 0}}}, Clockless: true, Uncounted: true,
		}
		if snapshot := down[turn]; snapshot != nil {
			bot.Accept(snapshot, now)
		}
		_, err := bot.Absorb(now)
		must(err)
		must(host.Collect())
		must(bot.Advance(now, 0))
		if input := bot.Input(now); input != nil {
			for i, steer := range input.Values {
				seq := input.Step - int64(input.Count-1-i)
				if o.got, o.steers = append(o.got, seq), append(o.steers, steer); o.lost == nil || !o.lost(turn) {
					up[turn+oneWay] = append(up[turn+oneWay], flying{seq, steer})
				}
			}
		}
		must(host.Collect())
		_, err = bot.Finish(now)
		must(err)
		last := &o.batch.Turns[turn]
		last.Delays, o.steps = slices.Clone(last.Delays), append(o.steps, last.Steps)
	}
}

func (o *outsider) judged() (count int) {
	for _, s := range o.batch.Snapshots {
		count += s.Own
	}
	return count
}

func TestAHealthyServerWithNoClockIsNeverMispredicted(t *testing.T) {
	for _, settings := range [][]string{
		{"server.inputs=step"}, {"server.inputs=queue"}, {"server.inputs=newest"}, {"server.inputs=queue", "prediction.send_every=3"},
		{"server.inputs=queue", "prediction.frame_rate=20"}, {"server.inputs=step", "prediction.frame_rate=10"},
	} {
		var o outsider
		if o.play(t, 200, settings...); len(o.batch.Mispredictions) > 0 || o.judged() < 60 {
			t.Errorf("%v: %d of %d mispredicted", settings, len(o.batch.Mispredictions), o.judged())
		}
		if slices.ContainsFunc(o.batch.Snapshots, func(s measure.Snapshot) bool { return s.Timed || s.Counted }) {
			t.Errorf("%v: the round trip or the queue was measured", settings)
		}
		for i, seq := range o.got {
			if settings[0] != "server.inputs=step" && seq != int64(i+1) {
				t.Fatalf("%v: the adapter's input %d has seq %d", settings, i+1, seq)
			}
		}
	}
}

func TestAnInputThatIsUsedTwiceIsOneMispredictionAtItsSeq(t *testing.T) {
	o := outsider{uses: func(seq int64) int { return map[bool]int{false: 1, true: 2}[seq == 50] }}
	o.play(t, 100, "server.inputs=queue")
	if len(o.cases) != 1 || len(o.batch.Mispredictions) != 1 {
		t.Fatalf("%+v", o.batch.Mispredictions)
	}
	if c := o.cases[0]; c.From != 49 || c.Step != 50 || c.Distance != c.Inputs[1][0] || c.ServerSteps != nil {
		t.Errorf("%+v", c)
	}
	for _, turn := range o.batch.Turns[20:] {
		if !slices.Equal(turn.Delays, []time.Duration{6 * slider.Period}) || turn.Progress != 1 {
			t.Fatalf("want one input with a delay of six turns: %+v", turn)
		}
	}
}

func TestABotGoesOnAfterAllItsInputsWereLost(t *testing.T) {
	o := outsider{lost: func(turn int) bool { return turn >= 20 && turn < 220 }}
	o.play(t, 300, "server.inputs=newest")
	if tail := o.steps[260:]; slices.Min(tail) != 1 || slices.Max(o.steps) != 1 || len(o.batch.Mispredictions) != 1 {
		t.Errorf("steps in each turn: %v; %d mispredictions", o.steps, len(o.batch.Mispredictions))
	}
}
