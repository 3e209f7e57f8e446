package engine_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// spy notes each call, and panics in the one that it is told to. Its bodies are their ids.
type spy struct {
	calls    []string
	panicsIn string
}

func (s *spy) note(call string, details ...any) {
	if call == s.panicsIn {
		panic("broken " + call)
	}
	s.calls = append(s.calls, strings.TrimSpace(call+" "+fmt.Sprintln(details...)))
}

func (s *spy) CreateBody(_, id string, _ world.Record) world.Body {
	if s.note("create", id); id == "ghost" {
		return nil
	}
	return id
}

func (s *spy) RemoveBody(b world.Body)                            { s.note("remove", b) }
func (s *spy) ReadPose(b world.Body, into *world.Pose)            { s.note("read", b); into.X = 7 }
func (s *spy) WritePose(b world.Body, pose world.Pose)            { s.note("pose", b, pose.X) }
func (s *spy) ReadState(b world.Body, _ world.Record)             { s.note("read-state", b) }
func (s *spy) WriteState(b world.Body, state world.Record)        { s.note("state", b, state.Get("fuel")) }
func (s *spy) SetKinematic(b world.Body, _ bool)                  { s.note("kinematic", b) }
func (s *spy) ApplyIntent(_ string, b world.Body, r world.Record) { s.note("intent", b, r.Get("go")) }
func (s *spy) Configure(world.Settings)                           { s.note("configure") }
func (s *spy) Update(float64)                                     { s.note("update") }
func (s *spy) PhysicsUpdate(float64)                              { s.note("physics-update") }
func (s *spy) Step(dt float64)                                    { s.note("step", dt) }

func spyOn(t *testing.T, s *spy, behavior world.Behavior) (engine.Host, *layout.Collection) {
	t.Helper()
	schema, err := layout.Compile(world.Schema{{
		Name: "cars", Owned: true,
		Fields: []world.Field{{Name: "east", Type: world.F32}, {Name: "fuel", Type: world.U8}, {Name: "go", Type: world.I8}},
		Body:   map[string]string{"x": "east"}, State: []string{"fuel"}, Intents: []string{"go"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	definition := &world.Definition{
		New:       func(world.Context) world.Stepper { s.note("new"); return s },
		Behaviors: map[string]func() world.Behavior{"drive": func() world.Behavior { return behavior }},
	}
	return engine.Native(definition, schema, nil), schema.Collections[0]
}

// exercise makes every kind of call.
func exercise(host engine.Host, cars *layout.Collection) {
	w := host.Open(engine.Options{})
	w.Create(5, cars, "a", []float64{1, 10, 0})
	w.Create(0, cars, "b", []float64{2, 20, 0})
	w.SetRow(5, []float64{99, 99, -1})
	pin := &layout.Pin{Vector: cars.NewVector([]float64{3, 30, 0}), Drift: world.Vec3{X: 1}, From: 10, Span: 4}
	w.Pin(0, pin)
	w.Pin(0, pin)
	w.Update(0.5)
	w.Configure(&world.Settings{})
	w.Step(12, 0.5)
	w.Write(5, cars.NewVector([]float64{4, 40, 0}))
	w.Read(5, make(layout.Vector, cars.Width()))
	w.Remove(5)
	w.Step(99, 0.5)
}

func TestTheOrderOfCallsIntoAStepper(t *testing.T) {
	s := &spy{}
	exercise(spyOn(t, s, nil))
	want := []string{
		"new", "create a", "pose a 1", "state a 10", "create b", "pose b 2", "state b 20",
		"kinematic b", "update", "configure",
		"intent a -1", "pose b 5", "state b 30", "physics-update", "step 0.5",
		"pose a 4", "state a 40", "read a", "read-state a", "remove a",
		"pose b 7", "state b 30", "physics-update", "step 0.5",
	}
	if !slices.Equal(s.calls, want) {
		t.Errorf("got  %q\nwant %q", s.calls, want)
	}
}

func TestAWriteToAProxyLeavesItsPinAlone(t *testing.T) {
	s := &spy{}
	host, cars := spyOn(t, s, nil)
	w := host.Open(engine.Options{})
	w.Create(0, cars, "a", []float64{1, 10, 0})
	w.Pin(0, &layout.Pin{Vector: cars.NewVector([]float64{3, 30, 0})})
	s.calls = nil
	w.Write(0, cars.NewVector([]float64{4, 40, 0}))
	w.Step(1, 0.5)
	if want := []string{"pose a 4", "state a 40", "pose a 3", "state a 30", "physics-update", "step 0.5"}; !slices.Equal(s.calls, want) {
		t.Errorf("got  %q\nwant %q", s.calls, want)
	}
}

func TestAPanicInAnyCallIsAFaultAtItsLineAndEndsTheCalls(t *testing.T) {
	whole := &spy{}
	exercise(spyOn(t, whole, nil))
	for _, call := range strings.Fields("new create pose state kinematic update configure intent physics-update step read read-state remove") {
		s := &spy{panicsIn: call}
		host, cars := spyOn(t, s, nil)
		exercise(host, cars)
		failure, ok := errors.AsType[*fault.Fault](host.Collect())
		if !ok || failure.Kind != fault.Crash || failure.Message != "panic: broken "+call || !strings.Contains(failure.Location, "native_test.go:") {
			t.Errorf("%s: got %+v", call, failure)
		}
		if before := slices.IndexFunc(whole.calls, func(c string) bool { return strings.Fields(c)[0] == call }); len(s.calls) != before {
			t.Errorf("%s: the calls went on: %q", call, s.calls[before:])
		}
	}
}

func TestWhatAStepperLeavesAlone(t *testing.T) {
	host, cars := spyOn(t, &spy{}, nil)
	w, got := host.Open(engine.Options{Audit: true}), make(layout.Vector, cars.Width())
	w.Create(0, cars, "a", []float64{1, 10, 0})
	if w.Read(0, got); got[layout.X] != 7 || got[layout.Y] != engine.Unfilled || got[layout.PoseChannels] != 10 {
		t.Errorf("a skipped channel or state field: %v", got)
	}
	written := cars.NewVector([]float64{2, 20, 0})
	w.Create(1, cars, "ghost", []float64{1, 10, 0})
	w.Write(1, written)
	w.Step(1, 1)
	if w.Read(1, got); !slices.Equal(got, written) {
		t.Errorf("a row with no body: %v", got)
	}
}

func TestCheckFiniteNamesTheField(t *testing.T) {
	_, cars := spyOn(t, &spy{}, nil)
	for entry, want := range map[int]string{layout.X: "east", layout.WZ: "wz", layout.PoseChannels: "fuel"} {
		vector := make(layout.Vector, cars.Width())
		if err := engine.CheckFinite(9, cars, "a", vector); err != nil {
			t.Error(err)
		}
		vector[entry] = math.Inf(-1)
		if err := engine.CheckFinite(9, cars, "a", vector); fmt.Sprint(err) != want+" of cars/a became -Inf at step 9" {
			t.Errorf("got %v", err)
		}
	}
}

func TestAScriptSetsIntentsAndSendsEvents(t *testing.T) {
	intent := "go"
	host, _ := spyOn(t, &spy{}, func(view *world.View, controls world.Controls) {
		controls.Set(intent, float64(view.Bot))
		controls.Send("honk", []int{1})
	})
	script, decision := host.Script("drive", nil), engine.Decision{Input: []float64{0}}
	script.Decide(&world.View{Bot: 3}, &decision)
	if host.Collect() != nil || decision.Input[0] != 3 || len(decision.Events) != 1 || string(decision.Events[0].Data) != "[1]" {
		t.Errorf("got %+v, %v", decision, host.Collect())
	}
	intent = "fly"
	script.Decide(&world.View{}, &decision)
	if err := host.Collect(); err == nil || !strings.Contains(err.Error(), `"fly"`) {
		t.Errorf("got %v", err)
	}
}
