package load_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

// These worlds do nothing. Each has a configure hook that can be taken out.
const (
	stillInC = `#include "simulate.h"
static SimWorld *open_world(const char *params) { (void)params; return malloc(1); }
static SimBody *create(SimWorld *w, const char *id, const SimRecord *r) { (void)w, (void)id, (void)r; return NULL; }
static void drop(SimWorld *w, SimBody *b) { (void)w, (void)b; }
static void get(SimWorld *w, SimBody *b, SimPose *p) { (void)w, (void)b, (void)p; }
static void set(SimWorld *w, SimBody *b, const SimPose *p) { (void)w, (void)b, (void)p; }
static void step(SimWorld *w, double dt) { (void)w, (void)dt; }
void configure(SimWorld *w, const SimSettings *s) { (void)w, (void)s; }
const SimGame sim_game = {.open = open_world, .create_body = create, .remove_body = drop, .read_pose = get, .write_pose = set, .step = step, .configure = configure};
`
	stillInTypeScript = `export const world = () => ({ createBody() {}, removeBody() {}, readPose() {}, writePose() {}, step() {}, configure() {} });`
)

func TestAScriptsGravityIsAnErrorInAWorldWithNoConfigure(t *testing.T) {
	t.Parallel()
	header, err := filepath.Abs("../wasm/simulate.h")
	must(t, err)
	inC := "#define SIMULATE_MAIN\n" + strings.Replace(stillInC, "simulate.h", filepath.ToSlash(header), 1)
	for name, c := range map[string]struct {
		file, source, hook, remedy string
		build                      func(t *testing.T, path string) string
	}{
		"TypeScript": {"world.ts", stillInTypeScript, ", configure() {}", "give its stepper a configure", func(t *testing.T, path string) string {
			testenv.Need(t, "node")
			return "'" + path + "'"
		}},
		"exec": {"world.c", inC, ", .configure = configure", `"configures": true`, func(t *testing.T, path string) string {
			return "{exec: ['" + testenv.CProgram(t, path) + "']}"
		}},
		"wasm": {"world.c", inC, ", .configure = configure", "export sim_configure", func(t *testing.T, path string) string {
			return "'" + testenv.Wasm(t, path) + "'"
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			failures := func(source string) (messages string) {
				dir := t.TempDir()
				must(t, os.WriteFile(filepath.Join(dir, c.file), []byte(source), 0o644))
				must(t, os.WriteFile(filepath.Join(dir, "moon.lua"), []byte("function Update() game.Physics.Gravity = Vector3.new(0, -2, 0) end"), 0o644))
				scenario, err := scenarios.Parse(filepath.Join(dir, "moon.yaml"), []byte("world: "+c.build(t, filepath.Join(dir, c.file))+`
scripts: [./moon.lua]
schema: {players: {owned: true, fields: {x: f32}, body: {x: x}}}
bots: 1
ramp: 0s
warmup: 0s
duration: 200ms`))
				must(t, err)
				g, err := load.Game(t.Context(), scenario, nil)
				must(t, err)
				rep, err := run.Virtual(t.Context(), g, run.Options{Checked: &report.Check{}})
				must(t, err)
				for _, failure := range rep.Tick.Failures {
					messages += failure.Message
				}
				return messages
			}
			equal(t, "failures with the hook", failures(c.source), "")
			if got := failures(strings.Replace(c.source, c.hook, "", 1)); !strings.Contains(got, "cannot take settings") || !strings.Contains(got, c.remedy) {
				t.Errorf("without the hook: %q", got)
			}
		})
	}
}
