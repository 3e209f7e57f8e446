package cure

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/run"
	"simulate.example/simulate/internal/testkit/cases"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
)

func search(t *testing.T, scenario string, overrides ...string) (*Result, string) {
	t.Helper()
	result, err := Plan{
		Read: func(more ...string) (*scenarios.Scenario, error) {
			return scenarios.Load(scenario, slices.Concat([]string{"duration=6s", "ramp=0s", "warmup=500ms"}, overrides, more)...)
		},
		Load: func(ctx context.Context, s *scenarios.Scenario) (*game.Game, error) { return load.Game(ctx, s, nil) },
		Run: func(ctx context.Context, g *game.Game, checked *report.Check) (*report.Report, error) {
			return run.Virtual(ctx, g, run.Options{Checked: checked})
		},
		Progress: io.Discard,
	}.Execute(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var text bytes.Buffer
	if err := result.WriteText(&text, "game.yaml"); err != nil {
		t.Fatal(err)
	}
	return result, text.String()
}

func TestTheRealFixComesFirst(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct {
		change, line string
		// bytes is the least and the most that it can add.
		bytes [2]float64
	}{
		"idle-on-missing": {"repeat a missing input", "scenario.yaml:5", [2]float64{-1000, sameBytes}},
		"unseen-wall":     {"send the nearest 8 bodies", "scenario.yaml:5", [2]float64{100, 3000}},
		"flag-overflow":   {"flags of players as u32", "scenario.yaml:7", [2]float64{1, 500}},
		"empty-gun":       {"sync ammo", "scenario.yaml:7", [2]float64{1, 2000}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, text := search(t, cases.Write(t, name, false))
			if result.Verdict != report.Pass || len(result.Cures) == 0 {
				t.Fatal(text)
			}
			best := result.Cures[0]
			if !strings.Contains(best.Change, want.change) || !strings.Contains(best.Location, want.line) || (len(best.Set) == 0) != (name == "empty-gun") ||
				best.Confirmed.After > best.Confirmed.Before/5 || best.Cost.Bytes < want.bytes[0] || best.Cost.Bytes > want.bytes[1] || best.Cost.DelayMs > sameDelayMs {
				t.Error(text)
			}
		})
	}
}

func TestAMendedGameNeedsNoCure(t *testing.T) {
	t.Parallel()
	if result, text := search(t, cases.Write(t, "flag-overflow", true)); result.Verdict != report.Pass || *result.Rate != 0 || len(result.Cures) > 0 || !strings.Contains(text, "nothing to cure") {
		t.Error(text)
	}
}

func TestItSaysWhenNothingHelps(t *testing.T) {
	t.Parallel()
	result, text := search(t, cases.Write(t, "yaw-range", false), "duration=2s")
	if result.Verdict != report.Fail || len(result.Cures) > 0 || len(result.Untried) == 0 || !strings.Contains(text, "nothing that was tried helps") || strings.Contains(text, "epsilon") {
		t.Error(text)
	}
}

func TestAMarginCostsItsStepsOfDelay(t *testing.T) {
	t.Parallel()
	result, text := search(t, "runner", "bots=8", "network={rtt: 100ms, jitter: 60ms}", "prediction.input_margin=0", "behavior.move={choose: [-1, 1], every: 50ms}")
	at := slices.IndexFunc(result.Cures, func(c Cure) bool { return slices.Contains(c.Set, "prediction.input_margin=3") })
	if at < 0 || result.Cures[at].Cost.DelayMs < 47 || result.Cures[at].Cost.DelayMs > 53 {
		t.Errorf("three steps are 50 ms:\n%s", text)
	}
}

func TestBurstsOfLossAreCuredByMarginAndCopiesTogether(t *testing.T) {
	t.Parallel()
	result, text := search(t, "runner", "bots=8", "network={rtt: 100ms, loss: 10%, burst: 3}", "behavior.move={choose: [-1, 1], every: 50ms}")
	if result.Verdict != report.Pass || len(result.Cures) == 0 || result.Cures[0].After > result.Cures[0].Before/2 ||
		!strings.HasSuffix(text, "Next: simulate game.yaml --set prediction.input_margin=5 --set prediction.input_redundancy=6\n") {
		t.Error(text)
	}
}

func TestAPlainGameIsCuredThroughSynced(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	path := filepath.Join(t.TempDir(), "game.ts")
	if err := os.WriteFile(path, []byte(`export const inputs = { fire: [false, true] };
export const synced = ['x'];
export const spawn = () => ({ x: 0, heat: 0, shots: 0 });
export const step = (p, { fire }) => { p.heat = fire ? p.heat + 1 : 0; p.shots += +fire; p.x += p.heat % 7 ? 0.1 : -0.5; };
`), 0o600); err != nil {
		t.Fatal(err)
	}
	result, text := search(t, path, "bots=4", "duration=3s", "network={rtt: 100ms}", "prediction.rebase=always")
	if len(result.Cures) != 1 || !strings.HasPrefix(result.Cures[0].Change, "sync heat") || result.Cures[0].After != 0 {
		t.Error(text)
	}
}

func TestASettingIsNotPlacedInAGamesCode(t *testing.T) {
	for file, want := range map[string]string{"src/game.ts": "the command line", "game.lua": "the command line", "run.yaml": "run.yaml"} {
		scenario, err := scenarios.Parse(file, []byte("world: runner"))
		if err != nil {
			t.Fatal(err)
		}
		if got := setting(&game.Game{Scenario: scenario}, "", "prediction.input_margin", 3).location; got != want {
			t.Errorf("%s: got %s", file, got)
		}
	}
}

func TestARoomConfigsStepperIsNotEdited(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	path := filepath.Join(t.TempDir(), "room.ts")
	if err := os.WriteFile(path, []byte(`import { defineRoom, entity } from 'simulate';
const world = (all = []) => ({
  createBody: () => all[all.push({ x: 0, heat: 0 }) - 1], removeBody: (b) => all.splice(all.indexOf(b), 1),
  writePose: (b, pose) => (b.x = pose.x), readPose: (b, into) => Object.assign(into, { x: b.x, y: 0, z: 0, qx: 0, qy: 0, qz: 0, qw: 1, vx: 0, vy: 0, vz: 0, wx: 0, wy: 0, wz: 0 }),
  applyIntent(_, b, { fire }) { b.heat = fire ? b.heat + 1 : 0; b.x += b.heat % 7 ? 0.1 : -0.5; }, step() {},
});
export default defineRoom({ guns: entity({ x: 'f64', fire: 'bool' }, { physics: { body: { x: 'x' }, intents: ['fire'] } }) }, { physics: { world: () => world() } });
`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, text := search(t, path, "bots=2", "duration=2s", "network={rtt: 100ms}", "prediction.rebase=always"); !strings.Contains(text, "a room config's stepper cannot be changed") {
		t.Error(text)
	}
}

func TestACheaperCureComesFirstOnlyIfItIsNearlyAsGood(t *testing.T) {
	cure := func(change string, after, delayMs, bytes float64) Cure {
		return Cure{Change: change, Rates: Rates{1, after}, Cost: Cost{DelayMs: delayMs, Bytes: bytes}}
	}
	var order string
	for _, c := range rank([]Cure{cure("d", 0.5, 0, 0), cure("c", 0, 17, 0), cure("b", 0.01, 0, 500), cure("a", 0.05, 0, 0)}) {
		order += c.Change
	}
	if order != "abcd" {
		t.Error(order)
	}
}

func TestCPUIsGivenOnlyBeyondItsNoise(t *testing.T) {
	const s = time.Second
	before := []time.Duration{s, 2 * s}
	if share := addedShare(before, []time.Duration{s * 3 / 2, 3 * s}); share == nil || *share != 0.5 {
		t.Errorf("half as much again gave %v", share)
	}
	for _, after := range [][]time.Duration{before, {2 * s, s}, {2 * s, 2 * s}, {0, 0}} {
		if share := addedShare(before, after); share != nil {
			t.Errorf("%v gave %v", after, *share)
		}
	}
}

func TestEveryCauseThatARunSendsHereHasChangesToTry(t *testing.T) {
	for _, kind := range cause.All {
		if cause.Curable(kind) != (suggesters[kind] != nil) {
			t.Errorf("%s: a run's next command and the suggesters disagree", kind)
		}
	}
}
