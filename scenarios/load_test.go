package scenarios

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"simulate.example/simulate/world"
)

const ms = time.Millisecond

var ignorePlaces = cmpopts.IgnoreUnexported(Scenario{})

func parse(t *testing.T, text string, overrides ...string) *Scenario {
	t.Helper()
	s, err := Parse("s.yaml", []byte(text), overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func sample(t testing.TB) string {
	data, err := os.ReadFile("testdata/version1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryKey(t *testing.T) {
	got := parse(t, sample(t))
	play := func() Play {
		return Play{
			Predict: true,
			Network: Network{RTT: 80 * ms, Jitter: 10 * ms, Loss: 0.007, Burst: 2.5, Reorder: 0.03},
			Behavior: Behavior{Intents: map[string]Pattern{
				"steer": {Choose: []float64{-1, 0, 1}, Every: 400 * ms},
				"aim":   {Between: &world.Range{Min: -3, Max: 3}},
				"home":  {Seek: &Seek{"z", -2}},
				"gear":  {Choose: []float64{2}},
				"boost": {Press: 100 * ms, Every: time.Second},
			}},
			Prediction: Prediction{
				Epsilon: world.Epsilon{"default": 0.02, "vx": 0.5, "fuel": 0}, MaxPredictedBodies: new(5),
				SmoothingHalfLife: new(0 * ms), SmoothingSnapUnits: new(9.0), RenderLagTicks: new(7),
				Rebase: "always", Proxies: "extrapolated", Timestep: 0.017, InputRedundancy: 6, SendEvery: 2,
			},
		}
	}
	mobile, watchers := Cohort{"mobile", 0.3, 0, play()}, Cohort{"watchers", 0, 2, play()}
	mobile.Network, mobile.Prediction.Epsilon["vx"] = presets["mobile"], 1
	mobile.Behavior.Intents["gear"] = Pattern{Choose: []float64{1}}
	watchers.Predict, watchers.Network.Loss, watchers.Behavior = false, 0, Behavior{Script: "./idle.ts"}
	var fields []world.Field
	for _, name := range strings.Fields("z x vx steer aim home") {
		fields = append(fields, world.Field{Name: name, Type: world.F32})
	}
	for _, name := range strings.Fields("gear boost fuel") {
		fields = append(fields, world.Field{Name: name, Type: world.U8})
	}
	dir, _ := os.Getwd()
	want := &Scenario{
		File: "s.yaml", Dir: dir, World: World{Module: "./wörld files/world.ts"}, Room: "./room.ts",
		Params: map[string]any{"crates": 40.0, "map": map[string]any{"name": "007", "wrap": true, "walls": []any{1.0, 2.5}}},
		Schema: world.Schema{{
			Name: "skaters", Owned: true, Predicted: true, Fields: fields,
			Body:    map[string]string{"x": "x", "z": "z", "vx": "vx"},
			Intents: []string{"steer", "aim", "home", "gear", "boost"}, State: []string{"fuel"},
			Spawn: map[string]world.Range{"x": {Min: -20, Max: 20}, "fuel": {Min: 100, Max: 100}},
		}, {Name: "cones", Count: 4, Fields: []world.Field{{Name: "x", Type: world.F64}}}},
		Bots: 50, Seed: math.MaxUint64, Ramp: time.Second, Warmup: 500 * ms, Duration: 90 * time.Second,
		Server: Server{
			TickRate: 30, SnapshotEvery: 3, MaxPasses: 4, MaxFrameTime: 250 * ms, RoomSize: 10, MissingInput: "idle",
			QueryCap: 8, History: 240, PassCost: ms, BodyCost: 2 * time.Microsecond, CallbackBudget: time.Second,
		},
		Play: play(), Cohorts: []Cohort{mobile, watchers},
		Events: []Event{
			{At: 10 * time.Second, Stall: 150 * ms}, {At: 20 * time.Second, Blackout: 500 * ms, Cohort: "mobile"},
			{At: 21 * time.Second, Wake: true}, {At: 22 * time.Second, Join: 3}, {At: 23 * time.Second, Leave: 4},
		},
		Check: Check{Allow: []string{"hidden-state"}, Hash: "00e1"}, Diagnosis: Diagnosis{PerSecond: 20},
		Thresholds: []string{"mispredictions.distance.p99 < 0.25", "tick.overrun_rate < 0.1%"},
	}
	if diff := cmp.Diff(want, got, ignorePlaces); diff != "" {
		t.Error(diff)
	}

	encoded, _ := json.Marshal(got)
	var decoded *Scenario
	if err := json.Unmarshal(encoded, &decoded); err != nil || !cmp.Equal(want, decoded, ignorePlaces) {
		t.Errorf("through JSON: %v %s", err, cmp.Diff(want, decoded, ignorePlaces))
	}
}

func TestDefaults(t *testing.T) {
	settings := parse(t, "world: runner").Settings()
	for pair := range strings.FieldsSeq(`bots=200 seed=1 ramp=2s warmup=2s duration=30s predict=true network.rtt=0s network.loss=0%
		server.tick_rate= server.snapshot_every=2 server.max_passes=0 server.visible_bodies=32 server.missing_input=repeat server.query_cap=64
		server.callback_budget=250ms prediction.epsilon.default= prediction.rebase=on-mismatch prediction.proxies=latest
		prediction.input_redundancy=3 prediction.input_margin=2 prediction.send_every=1`) {
		if key, want, _ := strings.Cut(pair, "="); settings[key] != want {
			t.Errorf("%s is %q, want %q", key, settings[key], want)
		}
	}
}

func TestFilesAsSaved(t *testing.T) {
	clean := sample(t)
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": windows, "UTF-16LE": little, "UTF-16BE": big,
		"blank lines": strings.ReplaceAll(clean, "\n", "  \n\n"), "markers": "---\n" + clean + "---\n# nothing\n",
	} {
		if diff := cmp.Diff(parse(t, clean), parse(t, text), ignorePlaces); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSpellings(t *testing.T) {
	for _, same := range [][]string{
		{"warmup: 100ms", "warmup: 100 ms", "warmup: 0.1s", `warmup: "100 MS"`, "warmup: 100\u00a0ms", "warmup: 0.1 seconds", "warmup: 100 milliseconds"},
		{"duration: 1m30s", "duration: 1 min 30 sec", "duration: 90s", "duration: 1.5 minutes"},
		{"ramp: 0s", "ramp: 0"},
		{"network: {loss: 5%}", "network: {loss: 5 %}", "network: {loss: 0.05}", `network: {loss: "0.05"}`},
		{"bots: 1000", `bots: "1000"`, "bots: 1e3", "bots: 1000.0", "bots: 1_000", "bots: 01000"},
		{"seed: 1000", `seed: "1000"`, "seed: 1e3", "seed: 1000.0", "seed: +1_000", "seed: 01000"},
		{"params: {a: 40}", "params: {a: 040}", "params: {a: 40.0}", "params: {a: 4e1}", "params: {a: +4_0}", "params: {a: 0x28}", "params: {a: 0o50}"},
		{`params: {a: "off"}`, "params: {a: 'off'}", "params: {a: !!str off}"},
		{"network: mobile", "network: Mobile", "network: {preset: MOBILE}"},
		{"schema: {a: {fields: {x: f32}}}", "schema: {a: {fields: {x: F32}}}"},
		{"predict: false", "predict: No", `predict: "FALSE"`},
		{"diagnosis: off", "diagnosis: false"},
		{"prediction: {timestep: 20ms}", "prediction: {timestep: 1/50}", "prediction: {timestep: 1 / 50 s}"},
		{"", "network:\nserver:\nthresholds:\nbehavior:\nparams:\nschema:\ncohorts:\nevents:"},
		{"thresholds: [bots.joined > 1]", "thresholds: bots.joined > 1"},
		{
			"cohorts: [{name: a, count: 1, network: lan}, {name: b, count: 2, network: lan}]",
			"cohorts: [&a {name: a, count: 1, network: lan}, {name: b, <<: *a, count: 2}]",
		},
	} {
		want := parse(t, "world: w\n"+same[0])
		for _, text := range same[1:] {
			if diff := cmp.Diff(want, parse(t, "world: w\n"+text), ignorePlaces); diff != "" {
				t.Errorf("%s: %s", text, diff)
			}
		}
	}
}

func TestOverrides(t *testing.T) {
	for _, c := range []struct{ file, override, want string }{
		{"bots: 5", "bots=7", "bots: 7"},
		{"bots: 5", "bots=null", ""},
		{"", "server.max_passes=3", "server: {max_passes: 3}"},
		{"network: mobile", "network.loss=9%", "network: {preset: mobile, loss: 9%}"},
		{"network: {rtt: 1s, reorder: 1%}", "network=lan", "network: lan"},
		{"prediction: {epsilon: 2}", "prediction.epsilon.vx=3", "prediction: {epsilon: {default: 2, vx: 3}}"},
		{"thresholds: [bots.joined > 1]", "thresholds=[]", ""},
		{"", "thresholds=[bots.joined == 1]", "thresholds: [bots.joined == 1]"},
		{"cohorts: [{name: a, count: 1}]", "cohorts.a.count=2", "cohorts: [{name: a, count: 2}]"},
		{"cohorts: [{name: a, count: 1}]", "cohorts.0.count=2", "cohorts: [{name: a, count: 2}]"},
		{"cohorts: [{name: a, count: 1}]", "network=wifi", "network: wifi\ncohorts: [{name: a, count: 1, network: wifi}]"},
		{"params: {a: &x {n: 1}, b: *x}", "params.a.n=2", "params: {a: {n: 2}, b: {n: 1}}"},
		{"params: {network: 1}", "params.network.n=2", "params: {network: {n: 2}}"},
	} {
		if diff := cmp.Diff(parse(t, "world: w\n"+c.want), parse(t, "world: w\n"+c.file, c.override), ignorePlaces); diff != "" {
			t.Errorf("%s over %s: %s", c.override, c.file, diff)
		}
	}
}

// Reports are compared by their settings, so no change may leave them alike.
func TestSettingsShowEveryChange(t *testing.T) {
	base := parse(t, sample(t))
	for key, value := range base.Settings() {
		if _, err := Parse("s.yaml", []byte(sample(t)), key+"="+value); err != nil && !strings.HasPrefix(key, "cohorts.") && !strings.Contains(key, "behavior.gear") && !strings.Contains(key, "spawn.fuel") {
			t.Errorf("a setting cannot be set: %v", err)
		}
	}
	for _, override := range []string{
		"world=./b.ts", "params.map.wrap=false", "schema.cones.fields.x=f32", "schema.skaters.spawn.x.between.1=21", "seed=2",
		"behavior.home.seek={x: -2}", "behavior=./b.ts", "cohorts.mobile.share=31%", "cohorts.watchers.network.rtt=1ms",
		"events.1.cohort=watchers", "diagnosis=off", "prediction.timestep=1/60", "check.hash=ab",
	} {
		if cmp.Equal(base.Settings(), parse(t, sample(t), override).Settings()) {
			t.Errorf("%s does not show", override)
		}
	}
}

func TestWhere(t *testing.T) {
	s := parse(t, "world: w\ncohorts:\n  - name: a\n    count: 1\n    behavior:\n      jump: 1\n", "bots=3")
	for key, want := range map[string]string{
		"cohorts.a.behavior.jump": "s.yaml:6", "cohorts.a.network.rtt": "s.yaml:3", "bots": "--set bots=3", "seed": "s.yaml",
	} {
		if got := s.Where(key); got != want {
			t.Errorf("%s is at %s, want %s", key, got, want)
		}
	}
}

func TestLoad(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "mes scénarios")
	if err := os.MkdirAll(filepath.Join(dir, "runner"), 0o755); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(dir, "été.yaml")
	if err := os.WriteFile(file, []byte("world: ./a b.ts"), 0o644); err != nil {
		t.Fatal(err)
	}
	if s, err := Load(file); err != nil || s.Path(s.World.Module) != filepath.Join(dir, "a b.ts") {
		t.Errorf("got %v, %v", s, err)
	}
	if s, err := Load(file, `world=.\src\w.ts`); err != nil || s.Path(s.World.Module) != filepath.Join(dir, "src", "w.ts") {
		t.Errorf("a path typed on Windows: got %v, %v", s, err)
	}
	t.Chdir(dir)
	if err := os.WriteFile("w.ts", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	s, err := Load("w.ts", "bots=3", "prediction.epsilon.pos.x=2")
	if err != nil || s.Path(s.World.Module) != s.Path("w.ts") || s.Bots != 3 || s.Prediction.Epsilon["pos.x"] != 2 || s.Where("world") != "w.ts" {
		t.Errorf("a module alone: got %v, %v", s, err)
	}
	for _, name := range append(Builtins(), "Runner") {
		if s, err := Load(name); err != nil || s.World.Name == "" {
			t.Errorf("%s: got %v, %v", name, s, err)
		}
	}
	for name, want := range map[string]string{"été.yml": `did you mean "été.yaml"?`, "runer": `did you mean "runner"?`, ".": "is a folder", "w.js": `did you mean "w.ts"?`} {
		if _, err := Load(name); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}
