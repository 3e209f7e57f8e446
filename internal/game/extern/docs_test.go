package extern

import (
	"os"
	"regexp"
	"testing"

	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
)

func TestTheDocumentedModulesPlayAndRepeat(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../docs/reference/typescript.md")
	must(t, err)
	code := regexp.MustCompile("(?s)```ts(.*?)```").FindAllStringSubmatch(string(page), -1)
	g := resolve(t, project(t,
		files{"world.ts": code[0][1], "room.ts": code[1][1] + `export const died = (s, row, cause, room) => room.metrics.count('deaths');`, "chase.ts": code[2][1]},
		"room=./room.ts", "behavior=./chase.ts", "bots=4", "ramp=0s", "warmup=0s", "duration=3s", "server.history=30", "network.rtt=60ms",
		`schema={carts: {owned: true, fields: {x: f32, vx: f32, move: i8, health: u8}, body: {x: x, vx: vx}, intents: [move],
  spawn: {x: {between: [-9, 9]}, health: 10}}}`))
	options := run.Options{Workers: 1, Checked: &report.Check{}}
	first, err := run.Virtual(t.Context(), g, options)
	must(t, err)
	options.Workers = 2
	second, err := run.Virtual(t.Context(), g, options)
	must(t, err)
	equal(t, "verdict", first.Verdict, report.Pass)
	equal(t, "digest", second.Digest, first.Digest)
	if first.Counters["deaths"] == 0 {
		t.Error("no shot hit")
	}
}
