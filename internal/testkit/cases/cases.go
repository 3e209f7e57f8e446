// Package cases holds small games, each with one fault that real games have
// shipped, and the edit that mends it. Only tests import it.
package cases

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"simulate.example/simulate/internal/testkit/testenv"
)

//go:embed testdata
var games embed.FS

// edit replaces some text of one of a game's files.
type edit struct{ file, old, mended string }

const scenario, world = "scenario.yaml", "world.ts"

var mends = map[string][]edit{
	"conveyor": {{"room.ts", "room.step % 180 ? 3 : -3", "3"}, {scenario, "spawn: {x: 15}", "spawn: {x: 15, vx: 3}"}},
	"cooldown-in-update": {
		{world, "    body.vx = body.input.move * 4;\n", "    body.vx = body.input.move * 4;\n    body.cooldown = Math.max(0, body.cooldown - 1);\n"},
		{world, "    update() { for (const body of stepper.bodies) body.cooldown = Math.max(0, body.cooldown - 1); },\n", ""},
	},
	"empty-gun": {
		{world, "skin: 3 }, []", "skin: 3 }, ['ammo']"},
		{scenario, "score: u16}", "score: u16, ammo: u8}"}, {scenario, "[move, fire]", "[move, fire], state: [ammo], spawn: {ammo: 20}"},
	},
	"far-teleporter":  {{world, "-10 * Math.random()", "-10"}},
	"flag-overflow":   {{scenario, "flags: u16", "flags: u32"}},
	"frame-time":      {{world, "(body) =>", "(body, dt) =>"}, {world, "body.vx * frameTime", "body.vx * dt"}},
	"idle-on-missing": {{scenario, "missing_input: idle", "missing_input: repeat"}, {scenario, "input_redundancy: 1", "input_redundancy: 6, input_margin: 6"}},
	"unseen-wall":     {{scenario, "visible_bodies: 4", "visible_bodies: 0"}},
	"wide-box":        {{scenario, "half: u8", "half: u16"}},
	"yaw-range":       {{scenario, "yaw: f32", "yaw: degrees"}},
}

// Write puts a game, or its mended twin, in a new folder, and returns the path of its scenario.
func Write(t testing.TB, name string, mended bool) string {
	t.Helper()
	testenv.Need(t, "node")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	all, err := fs.Sub(games, "testdata")
	must(err)
	must(os.CopyFS(dir, all))
	if mends[name] == nil {
		t.Fatalf("there is no game %q", name)
	}
	for _, e := range mends[name] {
		path := filepath.Join(dir, name, e.file)
		text, err := os.ReadFile(path)
		if must(err); !strings.Contains(string(text), e.old) {
			t.Fatalf("%s has no %q", path, e.old)
		}
		if mended {
			must(os.WriteFile(path, []byte(strings.Replace(string(text), e.old, e.mended, 1)), 0o644))
		}
	}
	return filepath.Join(dir, name, scenario)
}
