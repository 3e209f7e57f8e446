package engine

import (
	"slices"
	"testing"

	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

type magazine struct{ ammo uint8 }

type gunner struct {
	id       string
	pose     world.Pose
	magazine *magazine
	target   *gunner
	mood     any
	recent   []float32
}

// armory keeps something of each kind that a Go world can. Each step changes them all.
type armory struct {
	gunners []*gunner
	clock   int
	heat    map[*gunner]magazine
	scores  map[string]int
	seen    map[float64]bool
}

func (a *armory) CreateBody(_, id string, _ world.Record) world.Body {
	a.gunners = append(a.gunners, &gunner{id: id, mood: 0})
	return a.gunners[len(a.gunners)-1]
}
func (a *armory) RemoveBody(world.Body)                   {}
func (a *armory) ReadPose(b world.Body, into *world.Pose) { *into = b.(*gunner).pose }
func (a *armory) WritePose(b world.Body, pose world.Pose) { b.(*gunner).pose = pose }
func (a *armory) Step(float64) {
	a.clock++
	a.heat, a.scores, a.seen = map[*gunner]magazine{}, map[string]int{}, map[float64]bool{0.5: true}
	for _, g := range a.gunners {
		g.magazine, g.target, g.mood, g.recent = &magazine{7}, a.gunners[0], 3, append(g.recent, 0.1)
		a.heat[g], a.scores[g.id] = magazine{2}, 5
	}
}

func TestAGoWorldTakesAnothersUnexportedFields(t *testing.T) {
	schema, err := layout.Compile(world.Schema{{Name: "gunners", Fields: []world.Field{{Name: "x", Type: world.F32}}, Body: map[string]string{"x": "x"}}})
	if err != nil {
		t.Fatal(err)
	}
	host := Native(&world.Definition{New: func(world.Context) world.Stepper { return &armory{} }}, schema, nil)
	open := func() World {
		w := host.Open(Options{Inspect: true})
		w.Create(0, schema.Collections[0], "a", []float64{0})
		w.Create(1, schema.Collections[0], "b", []float64{0})
		return w
	}
	list := func(w World) (variables []Variable) {
		w.(Inspector).Variables(&variables)
		if err := host.Collect(); err != nil {
			t.Fatal(err)
		}
		return variables
	}
	fresh, played := open(), open()
	played.Step(1, 1)
	start := list(fresh)
	var names []string
	for _, change := range Changes(start, list(played)) {
		names = append(names, change.Name)
		fresh.(Inspector).SetVariables(change.Set)
	}
	if want := []string{"clock", "heat", "magazine", "mood", "recent", "scores", "seen", "target"}; !slices.Equal(names, want) {
		t.Errorf("a step changed %v, want %v", names, want)
	}
	a := fresh.Stepper().(*armory)
	if b := a.gunners[1]; a.clock != 1 || a.heat[b].ammo != 2 || a.scores["b"] != 5 || !a.seen[0.5] ||
		b.magazine.ammo != 7 || b.target != a.gunners[0] || b.mood != 3 || !slices.Equal(b.recent, []float32{0.1}) {
		t.Errorf("got %+v and %+v", a, b)
	}
	for _, change := range Changes(list(fresh), start) {
		fresh.(Inspector).SetVariables(change.Set)
	}
	if left := Changes(list(fresh), start); len(left) > 0 {
		t.Errorf("not undone: %v", left)
	}
}

func TestTheRowsThatAWorldKeepsAreNotItsVariables(t *testing.T) {
	type spawner struct {
		armory
		rows world.Rows
	}
	host := Native(&world.Definition{New: func(c world.Context) world.Stepper { return &spawner{rows: c.Rows} }}, &layout.Schema{}, nil)
	var variables []Variable
	host.Open(Options{Inspect: true}).(Inspector).Variables(&variables)
	if !slices.Contains(variables, Variable{NoBody, ".clock", "0"}) || slices.ContainsFunc(variables, func(v Variable) bool { return Within(v.Name(), "rows") }) {
		t.Errorf("got %v", variables)
	}
}

func TestAVariableIsNamedWithoutItsScopeOrKeys(t *testing.T) {
	for path, want := range map[string]string{
		".ammo": "ammo", "{3-0}.frameTime": "frameTime", ".timers[body]": "timers", ".contacts[2].depth": "contacts[].depth", "[2]": "[2]",
	} {
		if got := (Variable{Path: path}).Name(); got != want {
			t.Errorf("%s is named %s, want %s", path, got, want)
		}
	}
	if !Within("cache[].depth", "cache") || !Within("cache", "cache") || Within("cached", "cache") {
		t.Error("Within does not go by whole names")
	}
}
