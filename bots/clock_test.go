package bots_test

import (
	"slices"
	"testing"
	"time"

	"simulate.example/simulate/bots"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/net/wire"
	"simulate.example/simulate/internal/testkit/slider"
)

const ms = time.Millisecond

// timing is a path to a server whose clock is far from the bot's.
type timing struct {
	// up is how long the datagram of a turn takes. Snapshots always take down.
	up     func(turn int) time.Duration
	down   time.Duration
	margin string
}

// clockTurn is what one of a bot's turns showed of its clock.
type clockTurn struct {
	// steps were predicted, and the last one's input reached the server so many whole steps early.
	steps, early int
	snapshots    []measure.Snapshot
}

// play runs a bot for 200 turns against a server that only echoes it, once a step.
func (path timing) play(t *testing.T) (turns []clockTurn) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	g, host := slider.World{}.Start(t, "behavior={steer: 0}", "prediction.input_margin="+path.margin)
	var batch measure.Batch
	bot := bots.New(bots.Config{Game: g, Host: host, Batch: &batch}, 0)
	defer bot.Close()

	// The server's clock is the bot's plus ahead. It packs each snapshot 3 ms after its step is due.
	const ahead, firstStep = time.Hour + 10*ms, int64(time.Hour/slider.Period) + 1
	var arrivals []time.Duration
	header := wire.Header{Complete: true, Step: firstStep - 1}
	for turn := range 200 {
		now := time.Duration(turn) * slider.Period
		for due := time.Duration(header.Step+1) * slider.Period; due+3*ms+path.down <= now+ahead; due += slider.Period {
			header.Sequence, header.Step, header.Due, header.Sent = header.Sequence+1, header.Step+1, due, due+3*ms
			for i, arrived := range arrivals {
				if arrived <= header.Sent {
					header.Echo, header.EchoArrived = int64(i+1), arrived
				}
			}
			snapshot := wire.AppendEnter(header.Append(nil), 1, true, g.Layout.Collections[0], "p0", make([]float64, 3))
			must(bot.Receive(snapshot, header.Sent+path.down-ahead))
		}
		for more := true; more; {
			var err error
			more, err = bot.Absorb(now)
			must(err)
			must(host.Collect())
		}
		must(bot.Advance(now, 0))
		var input wire.Input
		must(input.Decode(bot.Packet(now), g.Layout.Input))
		must(host.Collect())
		_, err := bot.Finish(now)
		must(err)

		arrived := now + ahead + path.up(turn)
		arrivals = append(arrivals, arrived)
		turns = append(turns, clockTurn{
			steps: batch.Turns[turn].Steps, early: int(input.Step - 1 - int64(arrived/slider.Period)), snapshots: slices.Clone(batch.Snapshots),
		})
		batch.Snapshots = nil
	}
	return turns
}

func always(d time.Duration) func(int) time.Duration { return func(int) time.Duration { return d } }

// settled is a turn by which a bot has synced on every path here.
const settled = 40

func requireOneStepATurn(t *testing.T, turns []clockTurn, from int) {
	t.Helper()
	for i := from; i < len(turns); i++ {
		if turns[i].steps != 1 {
			t.Fatalf("turn %d predicted %d steps", i, turns[i].steps)
		}
	}
}

func TestInputsArriveEarlyByTheMargin(t *testing.T) {
	for name, c := range map[string]struct {
		timing
		want int
	}{
		"near":              {timing{always(2 * ms), 2 * ms, "2"}, 2},
		"far":               {timing{always(160 * ms), 160 * ms, "2"}, 2},
		"slow only upwards": {timing{always(200 * ms), 5 * ms, "2"}, 2},
		"no margin":         {timing{always(40 * ms), 40 * ms, "0"}, 0},
		"a wide margin":     {timing{always(40 * ms), 40 * ms, "5"}, 5},
	} {
		t.Run(name, func(t *testing.T) {
			turns := c.play(t)
			requireOneStepATurn(t, turns, settled)
			if got := turns[len(turns)-1].early; got != c.want {
				t.Errorf("inputs arrive %d steps early, want %d", got, c.want)
			}
		})
	}
}

func TestRoundTripAndAgeLeaveOutTheClocksDifference(t *testing.T) {
	for _, turn := range (timing{always(40 * ms), 40 * ms, "2"}).play(t)[settled:] {
		// The server's wait for its tick is no part of the round trip, and its 3 ms of work is part of the age.
		if s := turn.snapshots; len(s) != 1 || !s[0].Timed || s[0].RTT != 80*ms || s[0].Age != 43*ms {
			t.Fatalf("want one snapshot, with a round trip of 80 ms and an age of 43 ms: %+v", s)
		}
	}
}

func TestAFewStrayPacketsDoNotMoveTheClock(t *testing.T) {
	// The server echoes only the newest datagram, so a slow one shows only if those after it are lost.
	slow := func(turn int) time.Duration {
		switch {
		case turn < 100 || turn >= 110:
			return 40 * ms
		case turn < 103:
			return 140 * ms
		}
		return time.Hour
	}
	quick := func(turn int) time.Duration {
		if turn >= 100 && turn < 103 {
			return 0
		}
		return 100 * ms
	}
	for name, up := range map[string]func(int) time.Duration{"slow": slow, "quick": quick} {
		t.Run(name, func(t *testing.T) { requireOneStepATurn(t, timing{up, 40 * ms, "2"}.play(t), settled) })
	}
}

func TestAPathThatChangesIsFollowed(t *testing.T) {
	for name, c := range map[string]struct {
		then   time.Duration
		within int // turns
	}{
		"much longer, at once":  {320 * ms, 23},
		"much shorter, at once": {0, 16},
		"a step longer":         {140 * ms, 30},
	} {
		t.Run(name, func(t *testing.T) {
			turns := timing{func(turn int) time.Duration {
				if turn < 100 {
					return 120 * ms
				}
				return c.then
			}, 40 * ms, "2"}.play(t)
			requireOneStepATurn(t, turns, 100+c.within)
			if got := turns[100+c.within].early; got != 2 {
				t.Errorf("inputs arrive %d steps early, want 2", got)
			}
		})
	}
}

func TestJitterAtAStepsEdgeDoesNotMakeTheBotStutter(t *testing.T) {
	// At 50 ms, a datagram arrives just as a step falls due.
	turns := timing{func(turn int) time.Duration { return 48*ms + time.Duration(turn/20%2)*4*ms }, 40 * ms, "2"}.play(t)
	requireOneStepATurn(t, turns, settled)
}
