package wasm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/scenarios"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "simulate-cache")
	if err == nil {
		err = os.Setenv("XDG_CACHE_HOME", cache)
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache) //nolint:errcheck // it is a temporary folder
	m.Run()
}

const toySource = "testdata/toy.c"

var builds struct {
	sync.Mutex
	modules map[string][]byte
}

// built returns a C file as WebAssembly, which it compiles once.
func built(t testing.TB, source string, flags ...string) []byte {
	t.Helper()
	builds.Lock()
	defer builds.Unlock()
	key := fmt.Sprint(source, flags)
	if builds.modules == nil {
		builds.modules = map[string][]byte{}
	}
	if builds.modules[key] == nil {
		builds.modules[key] = contents(t, testenv.Wasm(t, source, flags...))
	}
	return builds.modules[key]
}

const toyYAML = `world: {wasm: ./toy.wasm}
schema:
  sliders: {owned: true, fields: {x: f32, vx: f32, move: i8}, body: {x: x, vx: vx}, intents: [move]}
`

// scenarioWith puts a module in a folder of its own, with the toy's schema.
func scenarioWith(t testing.TB, module []byte, overrides ...string) *scenarios.Scenario {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "toy.wasm"), module, 0o600))
	scenario, err := scenarios.Parse(filepath.Join(dir, "toy.yaml"), []byte(toyYAML), overrides...)
	must(t, err)
	return scenario
}

// planted is the toy with one of the faults in its list.
func planted(t testing.TB, name string, overrides ...string) *scenarios.Scenario {
	t.Helper()
	list := regexp.MustCompile(`(?s)enum \{ (.*?) \}`).FindSubmatch(contents(t, toySource))[1]
	number := slices.Index(strings.Fields(strings.ReplaceAll(string(list), ",", "")), name)
	if number < 0 {
		t.Fatalf("the toy has no fault %s", name)
	}
	return scenarioWith(t, built(t, toySource), append(overrides, fmt.Sprint("params.fault=", number))...)
}

// lineOf is where the toy has a comment with a fault's name.
func lineOf(t testing.TB, name string) string {
	before, _, _ := strings.Cut(string(contents(t, toySource)), "/* "+name+" */")
	return fmt.Sprintf("%s:%d", filepath.FromSlash(toySource), strings.Count(before, "\n")+1)
}

func resolve(t testing.TB, scenario *scenarios.Scenario) *game.Game {
	t.Helper()
	return resolveWith(t, scenario, time.Minute)
}

func resolveWith(t testing.TB, scenario *scenarios.Scenario, patience time.Duration) *game.Game {
	t.Helper()
	var source game.Source
	var err error
	if scenario.World.Wasm == "" {
		source, err = extern.Load(t.Context(), scenario)
	} else {
		source, err = load(t.Context(), scenario, patience)
	}
	must(t, err)
	g, err := game.Resolve(scenario, source)
	must(t, err)
	return g
}

// slider is a world with one slider in slot 0, which moves right.
type slider struct {
	engine.World
	host       engine.Host
	collection *layout.Collection
}

func openSlider(t testing.TB, g *game.Game, options engine.Options) slider {
	t.Helper()
	h, err := g.StartHost()
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	s := slider{h.Open(options), h, g.Layout.Find("sliders")}
	s.Create(0, s.collection, "p0", []float64{0, 0, 1})
	return s
}

// slide takes steps of one second, and returns x after each.
func (s slider) slide(steps int) (xs []float64, err error) {
	for step := range steps {
		read := make(layout.Vector, s.collection.Width())
		s.Step(int64(step), 1)
		s.Read(0, read)
		err = s.host.Collect()
		xs = append(xs, read[layout.X])
	}
	return xs, err
}

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func faultOf(t testing.TB, err error) *fault.Fault {
	t.Helper()
	failure, ok := errors.AsType[*fault.Fault](err)
	if !ok {
		t.Fatalf("got %v, want a fault", err)
	}
	return failure
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
