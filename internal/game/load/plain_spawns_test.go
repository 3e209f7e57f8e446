package load_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"simulate.example/simulate/report"
)

// documented returns a reference page's blocks of code.
func documented(t *testing.T, page string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile("../../../docs/reference/" + page)
	must(t, err)
	for _, match := range regexp.MustCompile("(?s)```ts\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// cannon fires every 20 steps, so 4 bots make 24 shells in 2 s. A shell flies for 10 steps.
func cannon(fires, muzzle string) string {
	return pushInput + `class Vec { constructor(public x = 0) {} add(v, k) { this.x += v.x * k; } }
class Shell { pos = new Vec(); vel = new Vec(); age = 0; kind = 'slug'; live = false; fly(dt) { this.pos.add(this.vel, dt); } }
export const spawn = () => ({ x: 0, clock: 0, flying: 0 });
export function step(p, { push }, dt, { rows, side, metrics }) {
  p.x += push * dt;
  metrics.gauge('shells', rows.all('shells').length);
  if ((p.clock = (p.clock + 1) % 20) === 0 && ` + fires + `) rows.add('shells', { pos: new Vec(p.x + ` + muzzle + `), vel: { x: 30 + push }, kind: 'flare', live: true });
}
export const spawnable = { shells: { spawn: () => new Shell(), step(shell, dt, { rows, maker, others }) {
  if (!maker || others.includes(maker) || shell.kind !== 'flare' || shell.live !== true) throw new Error('it lost what it was made with');
  shell.fly(dt);
  if (++shell.age === 10) rows.remove(shell);
} } };`
}

func TestAPlainGamesStepFires(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ game, want, finding string }{
		"clean":                        {cannon("true", "0"), "{24 0 0} {24 0 0} 0/240", ""},
		"the server's gun is jammed":   {cannon("side === 'client'", "0"), "{0 24 0} {0 0 0} 0/0", "shells/p0@20 was made"},
		"the server's muzzle is ahead": {cannon("true", "(side === 'server' ? 0.5 : 0)"), "{24 0 0} {24 0 0} 24/240", "pos.x of shells/p0@20"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := plainGame(t, c.game, "server.snapshot_every=1", "warmup=1s", "prediction.rebase=always")
			contains(t, g.Notes[1], "Inferred for its shells: position pos.x; velocity vel.x; state age, kind (string), live (bool)")
			found := findings(t, g)
			equal(t, "the check passed: "+found, found == "", c.finding == "")
			contains(t, found, c.finding)
			m := playPlain(t, g).Mispredictions
			equal(t, "spawns", fmt.Sprintf("%v %v %d/%d", m.Spawns.Made, m.Spawns.Removed, m.Spawns.Count, m.Spawns.Judged), c.want)
			equal(t, "players' mispredictions", m.Count, 0)
		})
	}
}

func TestTheDocumentedBulletsHitOtherPlayers(t *testing.T) {
	t.Parallel()
	blocks := documented(t, "plain-games.md")
	g := plainGame(t, blocks[len(blocks)-1])
	equal(t, "findings", findings(t, g), "")
	m := playPlain(t, g).Mispredictions
	if m.Spawns.Made == (report.Sides{}) || m.Fields["health"] == 0 || m.Fields["health"] != m.Count {
		t.Errorf("spawns %+v, fields %v", m.Spawns, m.Fields)
	}
}

func TestMistakesWithSpawnablesAreNamed(t *testing.T) {
	t.Parallel()
	const bullets = "{ bullets: { spawn: () => ({ x: 0, age: 0, by: null }), step() {}, synced: ['x', 'by'] } }"
	for _, c := range []struct{ spawnable, call, want string }{
		{"undefined", "rows.add('bullets')", "first export const spawnable"},
		{bullets, "rows.add('bulets')", "the game's spawnable has bullets"},
		{bullets, "rows.add('bullets', { y: 1 })", "was given y, which its spawn does not make"},
		{bullets, "rows.add('bullets', { age: 1 })", "was given age, which its synced leaves out"},
		{bullets, "rows.add('bullets', { by: p })", "A row holds no reference"},
		{bullets, "rows.remove({})", "pass the object that step got"},
		{"{ bullets: {} }", "", "spawnable.bullets needs a spawn and a step"},
		{"{ bullets: { spawn: () => ({ x: new Array(70).fill(0) }), step() {} } }", "", "spawnable.bullets: the object has 70 fields"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			g, err := loadPlain(t, files{"game.ts": "export const spawn = () => ({ x: 0 }), spawnable = " + c.spawnable + ";\nexport function step(p, input, dt, { rows }) { " + c.call + " }"})
			if strings.HasPrefix(c.want, "spawnable") {
				contains(t, fmt.Sprint(err), c.want)
				return
			}
			must(t, err)
			contains(t, findings(t, g), c.want)
		})
	}
}

func TestSpawnsWithAQueueOfInputsAreBadInput(t *testing.T) {
	t.Parallel()
	_, err := loadPlain(t, files{"game.ts": cannon("true", "0")}, "server.inputs=queue")
	contains(t, fmt.Sprint(err), "needs `server.inputs: step`")
}
