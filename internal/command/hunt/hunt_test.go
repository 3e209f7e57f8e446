package hunt_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/analysis/check"
	"simulate.example/simulate/internal/command/hunt"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/testkit/cases"
	"simulate.example/simulate/internal/testkit/testenv"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// planted is a fault that the plain check does not reach.
type planted struct {
	name, kind string
	// inputs is the most that the shrunk trail may have.
	inputs int
	build  func(mended bool) variant
}

func pick[T any](mended bool, right, wrong T) T {
	if mended {
		return right
	}
	return wrong
}

func quirk(do func(t *toy, w *walker)) variant { return variant{quirk: do} }

var faults = []planted{
	{"300 units out", "nondeterministic", 1, func(mended bool) variant {
		return quirk(func(_ *toy, w *walker) {
			if w.x > 300 {
				w.x = pick(mended, 0, rand.Float64())
			}
		})
	}},
	{"four presses", "non-finite", 8, func(mended bool) variant {
		return quirk(func(_ *toy, w *walker) {
			if w.combo == 4 {
				w.z = pick(mended, 0, math.NaN())
			}
		})
	}},
	{"far timer", "hidden-state", 1, func(mended bool) variant {
		return quirk(func(_ *toy, w *walker) {
			if w.charge++; w.z < -70 {
				w.x += pick(mended, 0.5, math.Mod(w.charge, 2))
			}
		})
	}},
	{"far wind", "server-only", 1, func(mended bool) variant {
		return quirk(func(t *toy, w *walker) {
			if w.x < -70 && (mended || t.Side == world.Server) {
				w.z += 0.5
			}
		})
	}},
	{"a post that a client walks through", "proxy", 1, func(mended bool) variant {
		return quirk(func(t *toy, w *walker) {
			for _, post := range t.bodies {
				if post.post && (mended || !post.proxy) {
					w.x = min(w.x, post.x)
				}
			}
		})
	}},
	{"proxies that cannot be counted", "crash", 0, func(mended bool) variant {
		return quirk(func(t *toy, _ *walker) {
			if !mended && slices.ContainsFunc(t.bodies, func(w *walker) bool { return w.proxy }) {
				panic("a proxy")
			}
		})
	}},
	{"an unsorted query", "query-cap", 0, func(mended bool) variant {
		return quirk(func(t *toy, w *walker) {
			near := slices.DeleteFunc(slices.Clone(t.bodies), func(other *walker) bool { return other.post })
			if mended {
				slices.SortFunc(near, func(a, b *walker) int { return cmp.Compare(a.id, b.id) })
			}
			if slices.Contains(world.Cap(t.Queries, "wind", near), w) {
				w.z += 0.1
			}
		})
	}},
	{"room code that throws", "crash", 1, func(mended bool) variant {
		return variant{rule: func(_ world.Room, row world.Row) {
			if row.Get("x") > 70 && !mended {
				panic("off the map")
			}
		}}
	}},
	{"a score that room code overfills", "overflow", 1, func(mended bool) variant {
		return variant{rule: func(_ world.Room, row world.Row) {
			row.Set("score", min(math.Abs(row.Get("z"))*4, pick(mended, 255.0, 1e9)))
		}}
	}},
	{"a boost that four presses start", "hidden-state", 8, func(mended bool) variant {
		return quirk(func(_ *toy, w *walker) {
			if w.combo == 4 {
				w.combo, w.charge = 0, 30
			}
			if w.charge > 0 && !mended {
				w.charge, w.x = w.charge-1, w.x+0.1
			}
		})
	}},
	{"a place that only room code leads to", "nondeterministic", 1, func(mended bool) variant {
		return variant{
			quirk: func(_ *toy, w *walker) {
				if w.z > 1e5 {
					w.z = pick(mended, 0, rand.Float64())
				}
			},
			// Rows come and go, and a body is changed in a way that no journal shows.
			rule: func(room world.Room, row world.Row) {
				if row.Body().(*walker).charge++; row.Get("x") > 20 {
					row.SetPose(world.Pose{Z: 2e5, QW: 1})
				}
				if room.Step()%50 == 0 {
					room.Add("posts", "", nil).SetLifetime(time.Second / 2)
				}
			},
		}
	}},
}

func search(t *testing.T, g *game.Game, options hunt.Options) *hunt.Result {
	t.Helper()
	result, err := hunt.Run(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantVerdict(t *testing.T, g *game.Game, trail *hunt.Trail, want report.Verdict) {
	t.Helper()
	if got := must(hunt.Replay(t.Context(), g, *trail)); got.Verdict != want {
		t.Errorf("the replay should %s: %+v", want, got)
	}
}

func TestPlantedFaults(t *testing.T) {
	t.Parallel()
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			faulty, mended := fault.build(false).game(t), fault.build(true).game(t)
			if checked := must(check.Run(t.Context(), faulty, check.Options{Quick: true})); len(checked.Findings) > 0 {
				t.Fatalf("it needs no hunt: %+v", checked.Findings)
			}
			result := search(t, faulty, hunt.Options{Steps: 200_000})
			if len(result.Findings) != 1 || result.Findings[0].Kind != fault.kind || len(result.Trail.Inputs) > fault.inputs {
				t.Fatalf("got %+v, by %+v", result, result.Trail)
			}
			t.Log(result.Covered.Steps, result.Trail.Steps, result.Trail.Players, result.Trail.Lines(faulty), result.Findings[0].Message)
			if fault.kind == "hidden-state" && result.Findings[0].Variable != "charge" {
				t.Errorf("the variable is %q", result.Findings[0].Variable)
			}
			wantVerdict(t, faulty, result.Trail, report.Fail)
			wantVerdict(t, mended, result.Trail, report.Pass)
			if twin := search(t, mended, hunt.Options{Steps: result.Covered.Steps + 2000}); len(twin.Findings) > 0 {
				t.Errorf("false alarm: %+v", twin.Findings)
			}
		})
	}
}

func TestACountOfStepsRepeatsOnAnyNumberOfWorkers(t *testing.T) {
	t.Parallel()
	for _, v := range []variant{{}, faults[1].build(false)} {
		one := search(t, v.game(t), hunt.Options{Steps: 20_000, Workers: 1})
		if many := search(t, v.game(t), hunt.Options{Steps: 20_000, Workers: 7}); !reflect.DeepEqual(one, many) {
			t.Errorf("one worker gave %+v, and seven %+v", one, many)
		}
		if other := search(t, v.game(t, "seed=2"), hunt.Options{Steps: 20_000}); reflect.DeepEqual(one, other) {
			t.Error("the seed changes nothing")
		}
	}
}

func TestCoverageIsWhatWasReached(t *testing.T) {
	t.Parallel()
	penned := quirk(func(_ *toy, w *walker) { w.x, w.z = min(max(w.x, -4), 4), 0 })
	covered := search(t, penned.game(t), hunt.Options{Steps: 3000}).Covered
	// The walkers' five places of 2 units, and the post's one.
	if covered.PlaceSize != 2 || covered.Places != 6 || covered.Steps < 3000 || covered.NotRun != nil {
		t.Errorf("got %+v", covered)
	}
	if want := []report.Extent{{Collection: "walkers", Field: "x", Min: -4, Max: 4}, {Collection: "walkers", Field: "z"}}; !slices.Equal(covered.Reached[:2], want) {
		t.Errorf("got %+v", covered.Reached)
	}
}

func TestAllowedAndKnownWarningsAreNotFound(t *testing.T) {
	t.Parallel()
	timer := faults[2].build(false)
	steps := search(t, timer.game(t), hunt.Options{Steps: 200_000}).Covered.Steps
	for allow, want := range map[string]int{"hidden-state": 0, "hidden-state:charge": 0, "hidden-state:other": 1} {
		if got := search(t, timer.game(t, "check.allow=["+allow+"]"), hunt.Options{Steps: steps}).Findings; len(got) != want {
			t.Errorf("allowing %s: %+v", allow, got)
		}
	}
	known := []report.Finding{{Kind: "hidden-state", Variable: "charge"}}
	if got := search(t, timer.game(t), hunt.Options{Steps: steps, Known: known}).Findings; len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestTimeEndsAHuntAndAnInterruptionIsAnError(t *testing.T) {
	t.Parallel()
	if result := search(t, variant{}.game(t), hunt.Options{Time: time.Millisecond}); result.Trail != nil {
		t.Errorf("got %+v", result)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := hunt.Run(ctx, variant{}.game(t), hunt.Options{Time: time.Hour, Progress: func(int64, int) { cancel() }})
	if !errors.Is(err, context.Canceled) || result.Covered.Steps == 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func loadFile(t *testing.T, path string, overrides ...string) *game.Game {
	return must(load.Game(t.Context(), must(scenarios.Load(path, overrides...)), nil))
}

func TestTheFarTeleporterGetsItsLine(t *testing.T) {
	t.Parallel()
	faulty, mended := loadFile(t, cases.Write(t, "far-teleporter", false)), loadFile(t, cases.Write(t, "far-teleporter", true))
	result := search(t, faulty, hunt.Options{Steps: 50_000, Workers: 1})
	if len(result.Findings) != 1 || result.Findings[0].Kind != "random" || !strings.HasSuffix(*result.Findings[0].Location, "world.ts:7") {
		t.Fatalf("got %+v", result)
	}
	if trail := result.Trail; len(trail.Players) != 1 || len(trail.Inputs) != 1 || trail.Steps > 601 {
		t.Errorf("got %+v", trail)
	}
	wantVerdict(t, mended, result.Trail, report.Pass)
	if twin := search(t, mended, hunt.Options{Steps: result.Covered.Steps, Workers: 1}); len(twin.Findings) > 0 || twin.Covered.Reached[0].Max < 59 {
		t.Errorf("got %+v", twin)
	}
}

// The lock's progress is in no row, so only the branches of its code lead the way.
func TestBranchesLeadThroughALock(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "node")
	result := search(t, loadFile(t, "testdata/lock/scenario.yaml"), hunt.Options{Steps: 30_000, Workers: 2})
	if len(result.Findings) != 1 || result.Findings[0].Kind != "crash" || !strings.HasSuffix(*result.Findings[0].Location, "room.ts:22") {
		t.Fatalf("got %+v", result)
	}
	t.Log(result.Covered.Steps, result.Trail)
	mended := loadFile(t, "testdata/lock/scenario.yaml", "behavior.d=0")
	one := search(t, mended, hunt.Options{Steps: 2000, Workers: 1})
	lines := strings.Join(one.Covered.NotRun, " ")
	if len(one.Findings) > 0 || !strings.Contains(lines, "room.ts:18") || strings.Contains(lines, "room.ts:14") {
		t.Errorf("got %+v", one)
	}
	if many := search(t, mended, hunt.Options{Steps: 2000, Workers: 2}); !reflect.DeepEqual(one, many) {
		t.Errorf("one worker gave %+v, and two %+v", one, many)
	}
}
