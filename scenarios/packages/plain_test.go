package packages_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/report"
)

func TestPlainGamesOfFifteenLinesGetALiveReport(t *testing.T) {
	for _, file := range []string{"plain/prismarine.ts", "plain/planck.ts"} {
		t.Run(file, func(t *testing.T) {
			text, err := os.ReadFile(file)
			must(t, err)
			if lines := bytes.Count(text, []byte("\n")); lines > 15 {
				t.Errorf("it has %d lines", lines)
			}
			g, err := loadGame(t, file, "bots=3", "ramp=0s", "warmup=500ms", "duration=1500ms")
			must(t, err)
			rep, err := run.New(g, run.Options{}).Run(t.Context())
			must(t, err)
			// A busy machine may leave a live run inconclusive.
			if rep.Verdict != report.Pass && rep.Verdict != report.Inconclusive || rep.Mode != report.Live || rep.Bots.Predicting != 3 || rep.Validity.Judged == 0 {
				t.Errorf("%s: %q, bots = %+v, validity = %+v", rep.Verdict, rep.Reasons, rep.Bots, rep.Validity)
			}
			if len(rep.Check.Findings) > 0 || strings.Contains(strings.Join(rep.Check.Notes, " "), "ever moved") {
				t.Errorf("check = %+v", rep.Check)
			}
		})
	}
}

func TestPrismarineMispredictsNothingWithNoLateInput(t *testing.T) {
	t.Parallel()
	g, err := loadGame(t, "plain/prismarine.ts", "bots=4", "duration=5s", "network.rtt=150ms", "prediction.rebase=always", "prediction.epsilon=0")
	must(t, err)
	rep, err := run.Virtual(t.Context(), g, run.Options{Checked: &report.Check{}})
	must(t, err)
	if rep.Validity.Judged < 190 || rep.Mispredictions.Count != 0 {
		t.Errorf("%d mispredictions in %d", rep.Mispredictions.Count, rep.Validity.Judged)
	}
}

func TestPrismarineFailsTheCheckWithoutANeededField(t *testing.T) {
	t.Parallel()
	game, err := filepath.Abs("plain/prismarine.ts")
	must(t, err)
	for synced, want := range map[string]int{"'pos', 'vel', 'onGround', 'jumpTicks'": 0, "'pos', 'vel', 'onGround'": 1} {
		file := filepath.Join(t.TempDir(), "game.ts")
		must(t, os.WriteFile(file, []byte("export * from '"+filepath.ToSlash(game)+"'; export const synced = ["+synced+"];"), 0o644))
		g, err := loadGame(t, file)
		must(t, err)
		checked, err := check.Run(t.Context(), g, check.Options{Quick: true})
		must(t, err)
		if len(checked.Findings) != want || want > 0 && checked.Findings[0].Kind != "hidden-state" {
			t.Errorf("with %s, findings = %+v", synced, checked.Findings)
		}
	}
}

func TestAPlayerMayBeAColyseusSchema(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	installed, err := filepath.Abs("node_modules")
	must(t, errors.Join(err, os.Symlink(installed, filepath.Join(dir, "node_modules")), os.WriteFile(filepath.Join(dir, "game.ts"), []byte(`import { schema, t } from '@colyseus/schema';
const Player = schema({ x: t.number(), dashing: t.boolean(), cooldowns: t.array('number'), bag: t.map('number') });
export const inputs = { steer: [-1, 0, 1] };
export function spawn() { const p = new Player(); p.x = 0; p.cooldowns.push(0, 1); return p; }
export function step(p, { steer }) { p.x += (p.dashing ? 2 : 1) + p.cooldowns[1]; p.dashing = steer > 0; p.cooldowns[1] = steer; }`), 0o644)))
	g, err := loadGame(t, filepath.Join(dir, "game.ts"))
	must(t, err)
	if notes := strings.Join(g.Notes, " "); !strings.Contains(notes, "position x; state dashing (any), cooldowns.0, cooldowns.1; inputs") || !strings.Contains(notes, "bag is a collection") {
		t.Errorf("notes = %s", notes)
	}
	checked, err := check.Run(t.Context(), g, check.Options{Quick: true})
	must(t, err)
	if len(checked.Findings) > 0 {
		t.Errorf("findings = %+v", checked.Findings)
	}
}
