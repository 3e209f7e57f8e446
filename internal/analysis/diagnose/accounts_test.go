package diagnose_test

import (
	"cmp"
	"slices"
	"testing"

	"simulate.example/simulate/internal/analysis/diagnose"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/testkit/slider"
	"simulate.example/simulate/world"
)

// Every case spans these steps. The server has the steps around them too.
const first, middle, last = 10, 12, 14

const sliderSerial, crateSerial = 1, 2

// incident is what befell one slider. Both sides' accounts are worked out from
// it by arithmetic, so that they owe nothing to the code under test. With
// nothing set, the slider starts at 0 and moves 1 a step on both sides.
type incident struct {
	start float64
	// input is what the bot meant for a step.
	input func(step int64) float64
	// sentLate is the step whose input the bot was slow to send.
	sentLate int64
	// pace is the client's timestep over the server's.
	pace float64
	// clientSlip and serverSlip move the slider in the middle step, for no reason that a row shows.
	clientSlip, serverSlip float64

	// missed has the server repeat an input in the middle step, and frozen has room code zero it.
	missed, frozen bool
	// inputDelay is how many steps late the server applies each input, unaware.
	inputDelay int64
	// mislabelled is what the server's steps are ahead of the numbers on its snapshots.
	mislabelled int64
	// shove is what room code adds to x ahead of the middle step, and respawn
	// what it adds between the last step and its snapshot.
	shove, respawn float64
	// wind is added in each step by the server's build alone.
	wind float64
	// crate is where one that the client cannot see stops the slider.
	crate float64

	// drift is how far the client was already off when the case starts.
	drift float64
	// crowded says that the room has more bodies than the server will tell of.
	crowded bool
	// forget may change the server's nth answer, or fail it.
	forget func(nth int, truth *evidence.Truth) error
	// impure is added to the slider in each step of a trial.
	impure func() float64
}

// reverse is a bot that turns round in the middle step.
func reverse(step int64) float64 {
	if step < middle {
		return 1
	}
	return -1
}

func vectorAt(x float64) layout.Vector {
	vector := make(layout.Vector, layout.PoseChannels)
	vector[layout.X], vector[layout.QW] = x, 1
	return vector
}

func rounded(x float64) float64 { return float64(float32(x)) }

func rowAt(x, steer float64) []float64 { return []float64{rounded(x), 0, steer} }

func (in incident) steer(step int64) float64 {
	if in.input == nil {
		return 1
	}
	return in.input(step)
}

func (in incident) serverAccount() *evidence.Truth {
	truth, x := &evidence.Truth{From: first}, in.start
	for step := int64(first); step <= last+in.mislabelled; step++ {
		fact, steer, from := evidence.Fact{Serial: sliderSerial, ID: "p0"}, in.steer(step-in.inputDelay), x
		if step == middle {
			if fact.Missed, fact.Overridden = in.missed, in.frozen; in.missed {
				steer = in.steer(step - 1)
			} else if in.frozen {
				steer = 0
			}
			if x += in.shove; in.shove != 0 {
				fact.Before = vectorAt(x)
			}
			x += in.serverSlip
		}
		if step > first {
			x += steer + in.wind
		}
		var others []evidence.Fact
		if in.crate != 0 {
			x = min(x, in.crate)
			others = append(others, evidence.Fact{Serial: crateSerial, Collection: 1, ID: "a", After: vectorAt(in.crate), Applied: []float64{in.crate, 0}})
		}
		fact.After, fact.Applied = vectorAt(x), rowAt(from, steer)
		truth.Steps = append(truth.Steps, append([]evidence.Fact{fact}, others...))
	}
	return truth
}

func (in incident) clientAccount(truth *evidence.Truth) *evidence.Case {
	pace := cmp.Or(in.pace, 1)
	x, end := rounded(truth.Find(first+in.mislabelled, sliderSerial).After[layout.X]), truth.Find(last+in.mislabelled, sliderSerial)
	c := &evidence.Case{
		From: first, Step: last, Whole: in.drift == 0, Timestep: pace * slider.Period.Seconds(),
		Row: rowAt(end.After[layout.X]+in.respawn, end.Applied[slider.Steer]),
	}
	x += in.drift
	body := evidence.Body{Serial: sliderSerial, ID: "p0", Own: true, Created: rowAt(x, 0)}
	for step := int64(first); step <= last; step++ {
		from := x
		if step > first {
			x += in.steer(step) * pace
		}
		if step == middle {
			x += in.clientSlip
		}
		body.Vectors, body.Rows = append(body.Vectors, vectorAt(x)), append(body.Rows, rowAt(from, in.steer(step)))
		c.Inputs, c.SentLate = append(c.Inputs, []float64{in.steer(step)}), append(c.SentLate, step == in.sentLate)
	}
	c.Bodies, c.Inputs = []evidence.Body{body}, append(c.Inputs, []float64{in.steer(last + 1)})
	return c
}

// answer is what a server gives for a request: other bodies only if it is asked for them.
func (in incident) answer(request evidence.Request) *evidence.Truth {
	all := in.serverAccount()
	truth := &evidence.Truth{From: max(request.From, all.From), Everyone: !in.crowded && (in.crate == 0 || request.Nearest > 0)}
	for step := truth.From; step <= request.To && all.At(step) != nil; step++ {
		truth.Steps = append(truth.Steps, slices.DeleteFunc(all.At(step), func(fact evidence.Fact) bool {
			return request.Nearest == 0 && !slices.Contains(request.Serials, fact.Serial)
		}))
	}
	return truth
}

func (in incident) afterMove(side world.Side, bodies []*slider.Body) {
	for _, b := range bodies {
		if b.Crate {
			continue
		}
		if side == world.Server {
			b.X += in.wind
		}
		if in.impure != nil {
			b.X += in.impure()
		}
		for _, other := range bodies {
			if other.Crate {
				b.X = min(b.X, other.X)
			}
		}
	}
}

func (in incident) examine(t *testing.T) (*evidence.Proof, error) {
	g, host := slider.World{AfterMove: in.afterMove}.Start(t)
	asked := 0
	return diagnose.Examine(g, host, in.clientAccount(in.serverAccount()), func(request evidence.Request) (*evidence.Truth, error) {
		truth := in.answer(request)
		if asked++; in.forget != nil {
			return truth, in.forget(asked, truth)
		}
		return truth, nil
	})
}
