package run

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
)

// plot is a toy with faults planted in it, its netcode or its scenario.
type plot struct {
	toy
	rig       rig
	overrides []string
}

func (p *plot) set(overrides ...string) { p.overrides = append(p.overrides, overrides...) }

func often(step int64) bool { return step%37 == 0 }

// faults plants each cause.
var faults = map[string]func(*plot){
	"server-write": func(p *plot) { p.rules = eachSkater(often, shove(1)) },
	"late-input":   func(p *plot) { p.set("network.loss=25%", "prediction.input_redundancy=1") },
	"bot-lag":      func(p *plot) { p.rig.frozen = freeze(150*time.Millisecond, 500*time.Millisecond).frozen },
	"timestep":     func(p *plot) { p.set("prediction.timestep=17ms") },
	"tick-offset":  func(p *plot) { p.rig.down = relabel },
	"other-body":   func(p *plot) { p.pushing, p.spread = true, 1 },
	"server-only":  func(p *plot) { p.floor = 1 },
	"precision": func(p *plot) {
		p.origin = 100_000
		p.set("prediction.epsilon={default: 0.002, vx: 1}", "prediction.rebase=always")
	},
	"query-cap": func(p *plot) {
		p.pulling, p.crates = true, 12
		p.set("server.query_cap=8")
	},
	"hidden-state": func(p *plot) {
		p.stamina = true
		p.set("prediction.rebase=always")
	},
}

// tally counts what the mispredictions of some runs were put down to.
type tally map[string]int64

func (t tally) add(rep *report.Report) {
	for cause, count := range rep.Mispredictions.Causes {
		t[cause] += count
	}
	for part, count := range rep.Mispredictions.Mixed {
		t["mixed with "+part] += count
	}
}

// score splits a tally into right and wrong. Unknown and unexamined are neither,
// and a mixed cause is wrong once for each part that was not planted.
func (t tally) score(planted ...string) (total, right, wrong int64) {
	for cause, count := range t {
		part, isPart := strings.CutPrefix(cause, "mixed with ")
		switch {
		case isPart && !slices.Contains(planted, part):
			right, wrong = right-count, wrong+count
		case isPart:
		case slices.Contains(planted, cause) || cause == "mixed":
			total, right = total+count, right+count
		case cause == "unknown" || cause == "unexamined":
			total += count
		default:
			total, wrong = total+count, wrong+count
		}
	}
	return total, right, wrong
}

func (t tally) check(test *testing.T, planted ...string) {
	test.Helper()
	maps.DeleteFunc(t, func(_ string, count int64) bool { return count == 0 })
	total, right, wrong := t.score(planted...)
	test.Logf("| %s | %d | %.1f%% | %.1f%% | %v", strings.Join(planted, " + "), total, 100*float64(right)/float64(total), 100*float64(wrong)/float64(total), t)
	if total < 5 || right*100 < total*95 || wrong*100 > total {
		test.Errorf("%v: %d right and %d wrong of %d", planted, right, wrong, total)
	}
}

// generated is a world and a link drawn from a seed.
func generated(seed uint64) plot {
	random := rand.New(rand.NewPCG(seed, 1))
	p := plot{toy: toy{speed: 3 + 9*random.Float64(), inertia: float64(random.IntN(2)) * 0.9 * random.Float64(), spread: 20}}
	p.set(
		fmt.Sprint("seed=", seed), fmt.Sprintf("network.rtt=%dms", random.IntN(250)), fmt.Sprint("server.snapshot_every=", 1+random.IntN(3)),
		"prediction.proxies="+[]string{"latest", "interpolated", "extrapolated"}[random.IntN(3)],
		fmt.Sprintf("behavior.steer={between: [-1, 1], every: %dms}", 100+random.IntN(300)),
	)
	return p
}

func tallyOf(t *testing.T, seeds int, planted ...string) tally {
	counts := tally{}
	for seed := range seeds {
		p := generated(uint64(seed + 1))
		for _, fault := range planted {
			faults[fault](&p)
		}
		counts.add(p.play(t, p.rig, p.overrides...))
	}
	return counts
}

var seeds = flag.Int("seeds", 1, "generated worlds for each pair of faults")

// With -v this prints the confusion table.
func TestCauses(t *testing.T) {
	names := slices.Sorted(maps.Keys(faults))
	t.Run("toys", func(t *testing.T) {
		for _, name := range names {
			var p plot
			faults[name](&p)
			p.set("duration=6s")
			counts := tally{}
			counts.add(p.play(t, p.rig, p.overrides...))
			counts.check(t, name)
		}
	})
	t.Run("alone", func(t *testing.T) {
		for _, name := range names {
			tallyOf(t, 2**seeds, name).check(t, name)
		}
	})
	t.Run("pairs", func(t *testing.T) {
		for i, first := range names {
			for _, second := range names[:i] {
				tallyOf(t, *seeds, second, first).check(t, second, first)
			}
		}
	})
}

func TestErrorsThatFollowARebaseShowAHiddenCounter(t *testing.T) {
	wantClean(t, toy{stamina: true}.play(t, rig{}))
	m := toy{stamina: true, rules: eachSkater(once, shove(3))}.play(t, rig{}, "behavior.steer=1").Mispredictions
	if m.Causes["server-write"] != toyBots || m.Causes["hidden-state"] != m.Count-toyBots || m.Count == toyBots {
		t.Error(m.Causes)
	}
}

func TestAWriteDoesNotCoverUpHiddenState(t *testing.T) {
	always := func(int64) bool { return true }
	m := toy{stamina: true, rules: eachSkater(always, shove(0.02))}.play(t, rig{}, "behavior.steer=1").Mispredictions
	if m.Causes["hidden-state"] == 0 || m.Causes["hidden-state"]+m.Causes["server-write"] != m.Count {
		t.Error(m.Causes)
	}
}

func TestAnImpurityThatTheCheckMissedIsAWorldFault(t *testing.T) {
	var draws atomic.Int64
	rep := toy{afterBirth: func(_ world.Side, b *skater) { b.pose.Z += float64(draws.Add(1)) }}.play(t, rig{})
	if findings := rep.Check.Findings; rep.Verdict != report.WorldFault || findings[0].Kind != "nondeterministic" || findings[0].Field != "z" {
		t.Errorf("%+v; %s", findings, describe(rep))
	}
}

func TestTheSidesKeepDifferentHitsOfAHundred(t *testing.T) {
	m := toy{pulling: true, crates: 100}.play(t, rig{}, "bots=1", "duration=1s", "server.visible_bodies=0").Mispredictions
	if m.Count == 0 || m.Causes["query-cap"] != m.Count {
		t.Error(m.Causes)
	}
}

func TestMendedTwinsAreClean(t *testing.T) {
	for seed := range uint64(10) {
		p := generated(seed)
		if rep := p.play(t, rig{}, p.overrides...); rep.Mispredictions.Count != 0 || rep.Verdict != report.Pass {
			t.Errorf("seed %d: %s", seed, describe(rep))
		}
	}
	for name, rep := range map[string]*report.Report{
		"pushing alone":        toy{pushing: true}.play(t, rig{}, "bots=1"),
		"near the origin":      toy{}.play(t, rig{}, "prediction.epsilon={default: 0.002, vx: 1}", "prediction.rebase=always"),
		"a query at its cap":   toy{pulling: true, crates: 64}.play(t, rig{}, "server.visible_bodies=0"),
		"loss with redundancy": toy{}.play(t, rig{}, "network.loss=2%", "prediction.input_margin=5", "prediction.input_redundancy=6"),
	} {
		if rep.Mispredictions.Count != 0 {
			t.Errorf("%s: %s", name, describe(rep))
		}
	}
}

func TestASampleIsFairToBursts(t *testing.T) {
	// A second of writes, at every step, amid the steady errors of a wrong timestep.
	burst := eachSkater(func(step int64) bool { return step > 600 && step <= 660 }, func(row world.Row) { row.Set("fuel", 1+row.Get("fuel")) })
	overrides := []string{"bots=20", "duration=20s", "prediction.timestep=17ms", "behavior.steer=1", "server.visible_bodies=1"}
	share := func(m *report.Mispredictions) float64 {
		return float64(m.Count-m.Causes["unexamined"]-m.Causes["timestep"]) / float64(m.Count-m.Causes["unexamined"])
	}
	all := toy{rules: burst}.play(t, rig{}, overrides...).Mispredictions
	some := toy{rules: burst}.play(t, rig{}, append(overrides, "diagnosis.per_second=100")...).Mispredictions
	if all.Causes["unexamined"] != 0 || some.Count != all.Count || some.Causes["unexamined"] < some.Count/2 {
		t.Fatalf("unexamined %d of %d, and %d of %d", all.Causes["unexamined"], all.Count, some.Causes["unexamined"], some.Count)
	}
	if ratio := share(some) / share(all); ratio < 0.75 || ratio > 1.25 {
		t.Errorf("the burst is %.3f of the sample and %.3f of the whole", share(some), share(all))
	}
}

func TestSmallCasesTakeLessOfTheDefaultBudget(t *testing.T) {
	g := toy{floor: 1}.game(t, "bots=10", "duration=2s")
	g.Scenario.World.Name = "" // as for a world in another language
	rep, err := Virtual(t.Context(), g, Options{Checked: &report.Check{}})
	if err != nil {
		t.Fatal(err)
	}
	if m := rep.Mispredictions; m.Count != 600 || m.Causes["server-only"] != m.Count {
		t.Error(m.Count, m.Causes)
	}
}

func TestTheWorstCasesAreKeptOutsideTheSample(t *testing.T) {
	g := toy{rules: eachSkater(once, shove(3))}.game(t, "bots=10", "prediction.timestep=17ms", "diagnosis.per_second=1")
	session := New(g, Options{Virtual: true, Checked: &report.Check{}})
	if _, err := session.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	worst := session.Worst()
	if len(worst) == 0 || worst[0].Case.Distance < 2.9 || worst[0].Cause != "server-write" || cmp.Less(worst[0].Case.Distance, worst[len(worst)-1].Case.Distance) {
		t.Errorf("worst: %+v", worst)
	}
}
