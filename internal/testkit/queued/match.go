package queued

import (
	"cmp"
	"math"
	"testing"

	"simulate.example/simulate/internal/base/rng"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/predict"
	"simulate.example/simulate/world"
)

// Match is a game, a player and a server.
type Match struct {
	Seed  uint64
	Steps int
	// Grip is how fast the velocity follows the input, or 0 for at once.
	Speed, Grip float64
	// Every is the inputs between snapshots, give or take one if Uneven. Lag is how many the client is ahead.
	Every, Lag int
	Uneven     bool
	// Single sends f32, Unsent leaves the velocity out, and Counts has the step depend on a counter that is not sent.
	Single, Unsent, Counts bool
	Walls, Fan             bool
	// Epsilon, if set, replaces the default.
	Epsilon float64
	// Numbered is a server that goes by step, and Newest one that keeps only the newest input.
	Numbered, Newest bool
	// Steer, if set, replaces the random inputs.
	Steer func(seq int) Input
	Fault Fault
}

// Fault is what the server does that the client does not.
type Fault struct {
	// Shove is added to x, and Kick to vx, every 2 s. Wind is added to x in each step.
	Shove, Kick, Wind float64
	// Drop, Double and Hold are the chances that an input is skipped, applied twice, or gives way to the one before.
	Drop, Double, Hold float64
	// Wait is the chance of a step with no input before one.
	Wait             float64
	DropAt, StunFrom int
	// HeldUp is how many inputs in a row come too late, every 2 s. The server goes on with the one before them.
	HeldUp int
	// Timestep replaces the client's, and Jitter is the share by which it varies.
	Timestep, Jitter float64
	AckBehind        bool
	// RoundSent and RoundState round to two decimals, in snapshots or after each step.
	RoundSent, RoundState bool
}

// Generate returns a healthy match of 20 s.
func Generate(seed uint64) Match {
	random := rng.New(seed, 0, "match")
	return Match{
		Seed: seed, Steps: 1200, Speed: rng.Between(random, 3, 9), Grip: float64(seed%2) * rng.Between(random, 2, 12),
		Every: 1 + random.IntN(6), Lag: 1 + random.IntN(12), Uneven: seed%4 > 1, Single: seed%3 == 0, Walls: seed%8 > 3,
	}
}

// Snapshot is the server's word after an input.
type Snapshot struct {
	Ack int
	State
	Fan float64
}

// Inputs are by their sequence number, from 1. Each axis is held for 0.1 to 0.9 s.
func (m *Match) Inputs() []Input {
	random, inputs := rng.New(m.Seed, 0, "inputs"), make([]Input, m.Steps+1)
	var until [2]int
	for seq := 1; seq <= m.Steps; seq++ {
		inputs[seq] = inputs[seq-1]
		for axis := range until {
			if seq >= until[axis] {
				inputs[seq][axis], until[axis] = float64(random.IntN(3)-1), seq+6+random.IntN(49)
			}
		}
		if m.Steer != nil {
			inputs[seq] = m.Steer(seq)
		}
	}
	return inputs
}

func (s State) rounded() State {
	round := func(value float64) float64 { return math.Round(value*100) / 100 }
	return State{round(s.X), round(s.Z), round(s.VX), round(s.VZ), s.Count}
}

// Serve returns every snapshot. The first has the spawn.
func (m *Match) Serve() []Snapshot {
	random, f, inputs := rng.New(m.Seed, 0, "server"), m.Fault, m.Inputs()
	s := State{X: rng.Between(random, -5, 5), Z: rng.Between(random, -5, 5)}
	snapshots, due, fan := []Snapshot{{State: s}}, m.Every, 0.0
	for seq := 1; seq <= m.Steps; seq++ {
		input, times := inputs[seq], 1
		switch lot := random.Float64(); {
		case lot < f.Drop || seq == f.DropAt || f.StunFrom > 0 && seq >= f.StunFrom:
			times = 0
		case lot < f.Double:
			times = 2
		case lot < f.Wait:
			s = m.Move(s, [2]float64{}, Timestep, 0)
		case lot < f.Hold:
			input = inputs[seq-1]
		}
		late := seq%120 - 60
		heldUp := late > 0 && late <= f.HeldUp
		if heldUp {
			input = inputs[seq-late]
		}
		if m.Fan {
			fan = 20 * math.Sin(float64(seq)/40)
		}
		for range times {
			s = m.Move(s, input, cmp.Or(f.Timestep, Timestep)*(1+f.Jitter*rng.Between(random, -1, 1)), fan)
		}
		if s.X += f.Wind; seq%120 == 90 {
			s.X, s.VX = s.X+f.Shove, s.VX+f.Kick
		}
		if f.RoundState {
			s = s.rounded()
		}
		if seq < due || heldUp && m.Newest {
			continue
		}
		if due = seq + m.Every; m.Uneven {
			due += random.IntN(3) - 1
		}
		snapshot := Snapshot{seq, s, fan}
		if f.AckBehind {
			snapshot.Ack--
		}
		if f.RoundSent {
			snapshot.State = s.rounded()
		}
		if snapshot.Ack > 0 {
			snapshots = append(snapshots, snapshot)
		}
	}
	return snapshots
}

// Predict plays the match with a bot's predictor, and hands over the case of each misprediction.
func (m *Match) Predict(t testing.TB, g *game.Game, host engine.Host, tell func(*evidence.Case)) {
	t.Helper()
	p := predict.Config{
		Schema: g.Layout, World: host.Open(engine.Options{Side: world.Client}), Tuning: g.Cohorts[0].Tuning, Proxies: "latest", KeepsPast: true,
		Witness: func(_ int64, _ uint32, _ bool, _ float64, gather func() *evidence.Case) { tell(gather()) },
	}.Start()
	inputs, kind := m.Inputs(), g.Layout.Input[0].Type
	for i, s := range m.Serve() {
		for i > 0 && int(p.Present()) < min(s.Ack+m.Lag, m.Steps) {
			input := inputs[p.Present()+1]
			p.Advance(input[:])
		}
		rows := []predict.Row{{Serial: 1, ID: "me", Own: true, Values: []float64{0, 0, kind.Round(s.X), kind.Round(s.Z), kind.Round(s.VX), kind.Round(s.VZ)}}}
		if m.Fan {
			rows = append(rows, predict.Row{Serial: 2, Collection: 1, ID: "0", Values: []float64{kind.Round(s.Fan)}})
		}
		p.Observe(&predict.Snapshot{Step: int64(s.Ack), Rows: rows, Complete: true})
		if _, err := p.Settle(); err != nil {
			t.Fatal(err)
		}
	}
}
