package cases_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

var seeds = flag.Int("seeds", 1, "generated worlds for each culprit")

// plot is a quarry and its link, drawn from a seed, and the culprit that was planted in it.
type plot struct {
	quarry
	random    *rand.Rand
	overrides []string
	want      report.Culprit
}

func (p *plot) set(overrides ...string) { p.overrides = append(p.overrides, overrides...) }

func draw(seed int) *plot {
	random := rand.New(rand.NewPCG(uint64(seed), 2))
	p := &plot{random: random, quarry: quarry{speed: 3 + 9*random.Float64(), inertia: float64(random.IntN(2)) * 0.9 * random.Float64(), line: new("")}}
	p.set(
		fmt.Sprint("seed=", seed), fmt.Sprintf("network.rtt=%dms", 30+random.IntN(220)), fmt.Sprint("server.snapshot_every=", 1+random.IntN(3)),
		"prediction.proxies="+[]string{"latest", "interpolated", "extrapolated"}[random.IntN(3)], "prediction.rebase=always",
		fmt.Sprintf("behavior.steer={choose: [-1, 0, 1], every: %dms}", 100+random.IntN(300)),
		fmt.Sprintf("behavior.fire={press: %dms, every: 800ms}", 200+random.IntN(300)),
	)
	return p
}

func when(condition bool, value float64) float64 {
	if condition {
		return value
	}
	return 0
}

func hidden(body, variable string, push func(*pit, *cart) float64) func(*plot) {
	return func(p *plot) {
		p.push, p.want = push, report.Culprit{Cause: "hidden-state", Body: body, Variable: variable}
	}
}

func shoves(hook string) func(*plot) {
	return func(p *plot) {
		p.shover, p.want = hook, report.Culprit{Cause: "server-write", Body: "carts/*", Field: "x", Hook: hook}
	}
}

func (p *plot) anyBelt() string { return fmt.Sprint("belts/", p.random.IntN(belts)) }

func (p *plot) anyState() string { return []string{"heat", "load", "paint"}[p.random.IntN(3)] }

// plants has the ways to plant each cause.
var plants = map[string][]func(*plot){
	"hidden-state": {
		hidden("carts/*", "timer", func(_ *pit, c *cart) float64 { return when(c.timer < 9, 6) }),
		hidden("carts/*", "charge", func(_ *pit, c *cart) float64 { return 6 * c.charge }),
		hidden("carts/*", "gear", func(_ *pit, c *cart) float64 { return when(c.gear, 3) }),
		hidden("carts/*", "gun.ammo", func(_ *pit, c *cart) float64 { return when(c.fire > 0 && c.gun.ammo > 0, -6) }),
		hidden("", "gusts", func(w *pit, _ *cart) float64 { return when(w.gusts < 20, 3) }),
		hidden("", "cooldowns", func(w *pit, c *cart) float64 { return when(w.cooldowns[c.name] == 20, 30) }),
	},
	"other-body": {
		func(p *plot) {
			p.want = report.Culprit{Cause: "other-body", Body: p.anyBelt(), Field: "vx", Sight: "stale"}
			p.push = func(w *pit, _ *cart) float64 { return w.find(p.want.Body).pose.VX }
		},
		func(p *plot) {
			p.want = report.Culprit{Cause: "other-body", Body: p.anyBelt(), Field: "power", Sight: "stale"}
			p.push = func(w *pit, _ *cart) float64 { return w.find(p.want.Body).state["power"] }
		},
		func(p *plot) {
			p.want = report.Culprit{Cause: "other-body", Body: p.anyBelt(), Sight: "out-of-view"}
			p.push = func(w *pit, _ *cart) float64 { return when(w.find(p.want.Body).name != "", -1) }
			p.set("server.visible_bodies=5", "schema.belts.spawn.x={between: [80, 90]}")
		},
		func(p *plot) {
			p.want = report.Culprit{Cause: "other-body", Body: p.anyBelt(), Sight: "proxy"}
			p.push = func(w *pit, _ *cart) float64 { return when(w.find(p.want.Body).proxy, 2) }
		},
	},
	"server-write": {shoves("update"), shoves("physics-update"), shoves("tolls"), shoves("magnets")},
	"precision": {
		func(p *plot) {
			p.want = report.Culprit{Cause: "precision", Body: "carts/*", Field: "x"}
			p.set("schema.carts.spawn.x=100000", "prediction.epsilon={default: 0.002, vx: 1}", "server.visible_bodies=0")
		},
		func(p *plot) {
			p.want = report.Culprit{Cause: "precision", Body: "carts/*", Field: "z"}
			p.after = func(_ *pit, c *cart) { c.pose.Z += when(c.isCart, p.speed/100) }
			p.set("schema.carts.spawn.z=100000", "prediction.epsilon={default: 0.002, vx: 1}", "server.visible_bodies=0")
		},
	},
	"overflow": {
		func(p *plot) {
			p.want = report.Culprit{Cause: "overflow", Body: "carts/*", Field: p.anyState()}
			p.push = func(_ *pit, c *cart) float64 { return when(c.state[p.want.Field] > 255, 3) }
			// All three overflow, but the other two are worked out afresh.
			p.after = func(_ *pit, c *cart) {
				for _, field := range stateFields[:3] {
					c.state[field] = when(c.isCart && c.fire > 0, 300)
				}
			}
		},
		func(p *plot) {
			p.want = report.Culprit{Cause: "overflow", Body: p.anyBelt(), Field: "size"}
			p.push = func(w *pit, _ *cart) float64 { return w.find(p.want.Body).state["size"] / 30 }
			p.after = func(_ *pit, c *cart) { c.state["size"] = 300 }
		},
	},
	"per-frame": {
		func(p *plot) {
			p.want = report.Culprit{Cause: "per-frame", Variable: "frameTime", Hook: "update"}
			p.push = func(w *pit, _ *cart) float64 { return 300 * w.frameTime }
			p.set("events=[{at: 500ms, stall: 50ms}, {at: 1500ms, stall: 80ms}, {at: 2500ms, stall: 50ms}]")
		},
		func(p *plot) {
			p.want, p.cools = report.Culprit{Cause: "per-frame", Body: "carts/*", Field: "heat", Hook: "update"}, true
			p.after = func(_ *pit, c *cart) { c.state["heat"] += when(c.fire > 0 && c.state["heat"] == 0, 30) }
		},
	},
	"server-only": {
		func(p *plot) {
			p.want = report.Culprit{Cause: "server-only", Body: "carts/*", Field: "z"}
			p.after = func(w *pit, c *cart) { c.pose.Z += when(c.isCart && w.side == world.Server, 0.02) }
		},
		func(p *plot) {
			// The position is wrong too, but a step later.
			p.want = report.Culprit{Cause: "server-only", Body: "carts/*", Field: p.anyState()}
			p.push = func(_ *pit, c *cart) float64 { return c.state[p.want.Field] }
			p.after = func(w *pit, c *cart) {
				c.state[p.want.Field] = when(c.fire > 0, c.state[p.want.Field]+1+when(w.side == world.Server, 1))
			}
		},
	},
}

func (p *plot) play(t *testing.T) *report.Report {
	t.Helper()
	scenario, err := scenarios.Parse("quarry.yaml", []byte(quarryScenario), p.overrides...)
	must(t, err)
	g, err := load.Game(t.Context(), scenario, []world.Definition{p.definition()})
	must(t, err)
	rep := play(t, g)
	p.want.Location = *p.line
	return rep
}

// score counts examined mispredictions. One that names nothing is neither right nor wrong.
type score struct {
	worlds, quiet, total, right, wrong int64
	mistakes                           []string
}

func (s *score) add(t *testing.T, rep *report.Report, want report.Culprit) {
	t.Helper()
	m := rep.Mispredictions
	if m == nil {
		t.Fatalf("%+v: %s %v", want, rep.Verdict, rep.Reasons)
	}
	// A variable that goes round is harmless on a link where each replay takes it a whole turn.
	if m.Count == 0 {
		s.quiet++
		return
	}
	s.worlds, s.total = s.worlds+1, s.total+m.Count-m.Causes["unexamined"]
	missed := m.Count - m.Causes["unexamined"]
	for _, c := range m.Culprits {
		named := c
		named.Count, named.Message, named.Value = 0, "", 0
		if named == want {
			s.right, missed = s.right+c.Count, missed-c.Count
			continue
		}
		if named != (report.Culprit{Cause: want.Cause}) {
			s.wrong += c.Count
		}
		s.mistakes = append(s.mistakes, fmt.Sprintf("%+v for %+v", c, want))
	}
	if missed > 0 {
		s.mistakes = append(s.mistakes, fmt.Sprintf("%d of %d missed %+v: %v", missed, m.Count, want, rep.Notes))
	}
}

func (s *score) check(t *testing.T, planted string) {
	t.Helper()
	share := func(count int64) float64 { return 100 * float64(count) / float64(s.total) }
	t.Logf("| %s | %d | %d | %.1f%% | %.1f%% | %.1f%% |", planted, s.worlds, s.total, share(s.right), share(s.wrong), share(s.total-s.right-s.wrong))
	if s.quiet*5 > s.worlds {
		t.Errorf("%d worlds mispredicted, and %d did not", s.worlds, s.quiet)
	}
	if !(share(s.right) >= 95 && share(s.wrong) < 1) {
		t.Errorf("too few are right:\n%s", strings.Join(s.mistakes, "\n"))
	}
}

// With -v this prints the table in the guide to causes.
func TestCulpritsOfGeneratedWorlds(t *testing.T) {
	for _, kind := range slices.Sorted(maps.Keys(plants)) {
		t.Run(kind, func(t *testing.T) {
			var s score
			for i, plant := range plants[kind] {
				for seed := range *seeds {
					p := draw(1 + i + 100*seed)
					plant(p)
					s.add(t, p.play(t), p.want)
				}
			}
			s.check(t, "`"+kind+"`")
		})
	}
	t.Run("no fault", func(t *testing.T) {
		for seed := range 5 * *seeds {
			wantNothing(t, draw(seed+1).play(t))
		}
	})
}

// hideouts are the places where JavaScript can keep a variable. Each has two that count alike.
const hideouts = `import { line } from '../line.ts';
let tide = 0, waves = 0;
class Gun {
  #ammo = 0;
  #shots = 0;
  fire() { this.#shots++; this.#ammo = (this.#ammo + 1) %% %[1]d; }
  read() { return this.#ammo; }
}
function clock() {
  let phase = 0, ticks = 0;
  return { tick() { ticks++; phase = (phase + 1) %% %[1]d; }, read: () => phase };
}
export function world() {
  const { tick, read } = clock();
  const stepper = Object.assign(line({ timer: 0, age: 0 }, [], (body, dt) => {
    body.age++;
    body.timer = (body.timer + 1) %% %[1]d;
    if (body.input.fire) body.gun.fire();
    body.x += (body.input.move * %[2]g + (%[3]s < 9 ? 6 : 0)) * dt;
  }), { gust: 0, steps: 0 });
  const { step, createBody } = stepper;
  stepper.createBody = (collection) => Object.assign(createBody(collection), { gun: new Gun() });
  stepper.step = (dt) => {
    waves++, stepper.steps++, tick();
    tide = (tide + 1) %% %[1]d;
    stepper.gust = (stepper.gust + 1) %% %[1]d;
    step(dt);
  };
  return stepper;
}`

func TestCulpritsOfGeneratedJavaScript(t *testing.T) {
	var s score
	for i, c := range []struct{ read, body, variable string }{
		{"body.timer", "players/*", "timer"}, {"body.gun.read()", "players/*", "gun.#ammo"},
		{"stepper.gust", "", "gust"}, {"read()", "", "phase"}, {"tide", "", "tide"},
	} {
		for seed := range *seeds {
			p := draw(1 + i + 100*seed)
			link := slices.DeleteFunc(p.overrides, func(o string) bool { return strings.HasPrefix(o, "behavior.steer") })
			g := rewritten(t, "empty-gun", fmt.Sprintf(hideouts, []int{23, 29, 31}[p.random.IntN(3)], p.speed, c.read), append(link, "bots=2", "duration=2s")...)
			s.add(t, play(t, g), report.Culprit{Cause: "hidden-state", Body: c.body, Variable: c.variable})
		}
	}
	s.check(t, "`hidden-state` in JavaScript")
}
