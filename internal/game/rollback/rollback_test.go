package rollback_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/rollback"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/testkit/pile"
	"simulate.example/simulate/world"
)

// act is one call, as a client that never goes back would have made it.
type act struct {
	do func(engine.World)
	// step is set for a step, and lasts for a call that outlasts a rewind.
	step  int64
	lasts bool
}

// client makes random calls on a world that goes back, and keeps those that still count.
type client struct {
	rollback.World
	random  *rand.Rand
	boxes   *layout.Collection
	history []act
	slots   []int
	made    int
	present int64
}

func (c *client) call(a act) {
	a.do(c)
	c.history = append(c.history, a)
}

func (c *client) somewhere() []float64 {
	return []float64{float64(c.random.IntN(400)) / 100, 0.4 + float64(c.random.IntN(200))/100, 0, 0}
}

func (c *client) play() {
	row, slot := c.somewhere(), 0
	if len(c.slots) > 0 {
		slot = c.slots[c.random.IntN(len(c.slots))]
	}
	switch choice := c.random.IntN(20); {
	case len(c.slots) < 6 || choice == 0:
		for slot = 0; slices.Contains(c.slots, slot); slot++ {
		}
		id := strconv.Itoa(c.made)
		c.slots, c.made = append(c.slots, slot), c.made+1
		c.call(act{lasts: true, do: func(w engine.World) { w.Create(slot, c.boxes, id, row) }})
	case choice == 1:
		c.slots = slices.DeleteFunc(c.slots, func(other int) bool { return other == slot })
		c.call(act{lasts: true, do: func(w engine.World) { w.Remove(slot) }})
	case choice == 2 && slot%3 == 0:
		c.call(act{lasts: true, do: func(w engine.World) { w.Pin(slot, &layout.Pin{Vector: c.boxes.NewVector(row)}) }})
	case choice == 3:
		c.call(act{do: func(w engine.World) { w.Write(slot, c.boxes.NewVector(row)) }})
	default:
		c.present++
		step := c.present
		c.call(act{step: step, do: func(w engine.World) { w.Step(step, 1.0/60) }})
	}
}

func (c *client) goBack(to int64) {
	c.Rewind(to)
	end := slices.IndexFunc(c.history, func(a act) bool { return a.step == to }) + 1
	c.history = append(c.history[:end], slices.DeleteFunc(c.history[end:], func(a act) bool { return !a.lasts })...)
	c.present = to
}

func (c *client) read(w engine.World) (all []float64) {
	for _, slot := range c.slots {
		vector := make(layout.Vector, c.boxes.Width())
		w.Read(slot, vector)
		all = append(all, vector...)
	}
	return all
}

func startHost(t *testing.T, g *game.Game) engine.Host {
	t.Helper()
	host, err := g.StartHost()
	if err != nil {
		t.Fatal(err)
	}
	return host
}

func TestARestoredWorldIsOneThatNeverRanTheLaterSteps(t *testing.T) {
	g := pile.Toy{}.MustGame(t)
	options := engine.Options{Side: world.Client}
	for seed := range uint64(10) {
		host := startHost(t, g)
		c := &client{World: rollback.Open(host, options, "world").(rollback.World), random: rand.New(rand.NewPCG(seed, 0)), boxes: g.Layout.Find("boxes")}
		for latest := int64(0); latest < 200; {
			latest += 1 + c.random.Int64N(6)
			for lead := 1 + c.random.Int64N(40); c.present < latest+lead; {
				c.play()
			}
			if c.random.IntN(8) == 0 {
				c.goBack(latest)
			}
			c.Confirm(latest)
		}
		straight := host.Open(options)
		for _, a := range c.history {
			a.do(straight)
		}
		if got, want := c.read(c), c.read(straight); !slices.Equal(got, want) || host.Collect() != nil {
			t.Fatalf("seed %d: %v\ngot  %v\nwant %v", seed, host.Collect(), got, want)
		}
	}
}

func TestWhatARewindTakes(t *testing.T) {
	w := rollback.Open(startHost(t, pile.Toy{}.MustGame(t)), engine.Options{Side: world.Client}, "world").(rollback.World)
	for step := range int64(100) {
		w.Step(step+1, 1.0/60)
		w.Confirm(max(0, step-9))
	}
	// It saved as it opened, at each 16th step, and where it went back to. It held those of steps 80 and 96.
	got := w.Rewind(90)
	if got.Restores != 1 || got.Saves != 8 || got.Steps != 10 || got.HeldBytes != 2*pile.SaveBytes {
		t.Errorf("got %+v", got)
	}
	if got := w.Rewind(95); got.Restores+got.Saves+got.Steps != 0 {
		t.Errorf("going to a step that has not been run took %+v", got)
	}
}
