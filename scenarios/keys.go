package scenarios

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/report"
)

// Limits on what a scenario asks for.
const (
	maxBots    = 100_000
	maxRows    = 100_000
	maxCohorts = 64
	maxEvents  = 10_000
	// maxEntries is for params, thresholds, patterns, the values to choose from, and epsilon keys.
	maxEntries = 1_000
	maxTime    = 7 * 24 * time.Hour
)

func defaults() *Scenario {
	return &Scenario{
		Bots: 200, Seed: 1, Ramp: 2 * time.Second, Warmup: 2 * time.Second, Duration: 30 * time.Second,
		Server: Server{
			SnapshotEvery: 2, VisibleBodies: 32, MissingInput: "repeat", QueryCap: 64,
			CallbackBudget: 250 * time.Millisecond,
		},
		Play: Play{
			Predict:    true,
			Prediction: Prediction{Rebase: "on-mismatch", Proxies: "latest", InputRedundancy: 3, InputMargin: 2, SendEvery: 1},
		},
	}
}

func (s *Scenario) shape() shape {
	return section(slices.Concat([]key{
		{"version", version(), "The scenario format: 1."},
		{"world", s.World.shape(), "A built-in world's name, a .ts, .js, .lua or .wasm file, or {exec: [program, arguments]}."},
		{"room", module(&s.Room), "A TypeScript or JavaScript module of server-only rules."},
		{"adapter", s.Adapter.shape(), "How bots speak to your own server: a .ts or .js file, {colyseus: {room: NAME}}, or a registered Go adapter's name."},
		{"params", params(&s.Params), "Handed to the world."},
		{"schema", schema(&s.Schema), "The collections of rows. Replaces the world's own."},
		{"bots", integer(&s.Bots, 1, maxBots), "How many bots play."},
		{"seed", seed(&s.Seed), "Seeds behaviours, spawn points and the network."},
		{"ramp", duration(&s.Ramp, 0, maxTime), "Bots join over this time."},
		{"warmup", duration(&s.Warmup, 0, maxTime), "Unmeasured time after the last join."},
		{"duration", duration(&s.Duration, time.Millisecond, maxTime), "The time that is measured."},
		{"server", s.Server.shape(s.ownServerKeys()), "The server's loop."},
	}, s.scriptKeys(), s.keys(), []key{
		{"cohorts", s.cohorts(), "Groups of bots with settings and figures of their own."},
		{"events", list(&s.Events, s.event).atMost(maxEvents).then(s.limitJoins), "What happens during the run."},
		{"check", s.Check.shape(), "The checks of the world alone."},
		{"diagnosis", s.Diagnosis.shape(), "How many mispredictions have their cause proved: off, or {per_second: N}."},
		{"thresholds", list(&s.Thresholds, threshold).atMost(maxEntries), "Limits on figures of the report, such as `tick.overrun_rate < 0.1%`."},
	})...).require("world", "runner").then(func(n *node) {
		s.checkOwnServer(n)
	})
}

func version() shape {
	return scalar(new(int), object{"const": 1}, func(n *node) int {
		if written, _ := parseNumber(n.scalar()); written != 1 {
			n.fail("this build reads version 1, not %.20q; upgrade simulate, or write `version: 1`", n.scalar())
		}
		return 1
	}, func(int) string { return "" })
}

func threshold(value *string) shape {
	return text(value).then(func(n *node) {
		if _, err := report.ParseThreshold(*value); err != nil {
			n.doc.fail(n.place, "%v", err)
		}
	})
}

func (w *World) shape() shape {
	name := cmp.Or(w.Name, w.Module, w.Wasm, w.Lua)
	short := text(&name).then(func(n *node) {
		switch {
		case IsModule(name):
			w.Module = name
		case isWasm(name):
			w.Wasm = name
		case IsLua(name):
			w.Lua = name
		case strings.ContainsAny(name, `/\`):
			n.fail("%.100q is not a .ts, .js, .lua or .wasm file; to run a program, write {exec: [%s]}", name, printable(name))
		default:
			w.Name = name
		}
	})
	both := section(append(w.wasmKeys(),
		key{"exec", list(&w.Exec, argument).shownIf(w.Wasm == ""), "A program that speaks the frame protocol, and its arguments."},
	)...).then(w.checkWasm).then(func(n *node) {
		if w.Wasm == "" && (len(w.Exec) == 0 || w.Exec[0] == "") {
			n.fail("name a built-in world, a .ts, .js, .lua or .wasm file, or a program as {exec: [./my-world]}")
		}
	}).orShort(short)
	if name != "" && w.Data == "" && w.MemoryMB == 0 {
		both.show = short.show
	}
	return both
}

// argument is text that is kept exactly, even when empty.
func argument(value *string) shape {
	return scalar(value, object{"type": []string{"string", "number", "boolean"}}, func(n *node) string {
		if len(n.children) > 0 {
			n.want("text")
		}
		return n.text
	}, func(s string) string { return s })
}

func module(path *string) shape {
	return text(path).then(func(n *node) {
		if !IsModule(*path) {
			n.want("a .ts or .js file")
		}
	})
}

func (s *Server) shape(more []key) shape {
	return section(append([]key{
		{"tick_rate", number(&s.TickRate, 1, 1000).shownIf(s.TickRate != 0), "Ticks a second. Default: from the world's timestep, else 60."},
		{"snapshot_every", integer(&s.SnapshotEvery, 1, 60), "Ticks between snapshots."},
		{"max_passes", integer(&s.MaxPasses, 0, 10_000), "The most passes in one tick; time beyond them is dropped. 0: unbounded."},
		{"max_frame_time", duration(&s.MaxFrameTime, 0, time.Minute), "The most time that one tick catches up. 0: unbounded."},
		{"room_size", integer(&s.RoomSize, 0, maxBots), "Bots in each room. 0: one room."},
		{"visible_bodies", integer(&s.VisibleBodies, 0, maxRows), "How many of the nearest bodies each client is sent. 0: all."},
		{"snapshot_bytes", integer(&s.SnapshotBytes, 200, 65_536).shownIf(s.SnapshotBytes != 0), "The most bytes in one snapshot. Past 1100, the default, it spans datagrams."},
		{"missing_input", choice(&s.MissingInput, "policy", "repeat", "idle"), "What a step applies when a bot's input has not come."},
		{"query_cap", integer(&s.QueryCap, 0, 1_000_000), "The most hits that a query returns. 0: all."},
		{"history", integer(&s.History, 0, 240), "Steps kept for rewind."},
		{"pass_cost", duration(&s.PassCost, 0, 10*time.Second), "Extra cost of each pass, standing in for game code."},
		{"body_cost", duration(&s.BodyCost, 0, time.Second), "Extra cost of each body in each pass."},
		{"callback_budget", duration(&s.CallbackBudget, time.Millisecond, time.Hour), "The longest that one call of room code may take."},
		{"instruction_budget", integer(&s.InstructionBudget, 1, 100_000_000).shownIf(s.InstructionBudget != 0), "The instructions at which one call of Lua code is halted. Default: 1,000,000."},
	}, append(s.inputKeys(), more...)...)...)
}

func (s *Scenario) cohorts() shape {
	cohorts := list(&s.Cohorts, s.cohort).atMost(maxCohorts).then(func(n *node) {
		var shares float64
		for i, c := range s.Cohorts {
			shares += c.Share
			if slices.Contains(s.cohortNames()[:i], c.Name) {
				n.items()[i].fail("two cohorts are named %q; rename one", c.Name)
			}
		}
		if shares > 1+1e-9 {
			n.fail("the shares add up to %.4g%%; keep them within 100%%", shares*100)
		}
	})
	cohorts.show = func(path string, into map[string]string) {
		for _, c := range s.Cohorts {
			s.cohort(&c).show(join(path, c.Name), into)
		}
	}
	return cohorts
}

func (s *Scenario) cohortNames() (names []string) {
	for _, c := range s.Cohorts {
		names = append(names, c.Name)
	}
	return names
}

func (s *Scenario) cohort(c *Cohort) shape {
	if c.Name == "" { // not read yet: it starts from the scenario's settings
		c.Play = s.Play
	}
	name := text(&c.Name).shownIf(false).then(func(n *node) {
		if checkName(n, c.Name); c.Name == "default" {
			n.fail(`"default" stands for the bots in no cohort; choose another name`)
		}
	})
	return section(append([]key{
		{"name", name, "What reports and events call it."},
		{"share", fraction(&c.Share).shownIf(c.Share > 0), "Its share of the bots."},
		{"count", integer(&c.Count, 0, maxBots).shownIf(c.Share == 0), "How many bots it has, in place of a share."},
	}, c.keys()...)...).require("name", "mobile").then(func(n *node) { n.exactlyOne("share", "count") })
}

func (s *Scenario) event(e *Event) shape {
	cohort := text(&e.Cohort).then(func(n *node) {
		if e.Cohort != "default" && !slices.Contains(s.cohortNames(), e.Cohort) {
			n.fail("%s", suggest.Unknown("cohort", e.Cohort, s.cohortNames()))
		}
	})
	return section(
		key{"at", duration(&e.At, 0, maxTime), "When, from the start of measuring."},
		key{"stall", duration(&e.Stall, time.Microsecond, time.Minute).shownIf(e.Stall > 0), "One server tick takes this long."},
		key{"blackout", duration(&e.Blackout, time.Microsecond, maxTime).shownIf(e.Blackout > 0), "Every packet is dropped for this long."},
		key{"cohort", cohort, "Limits a blackout to one cohort."},
		key{"wake", boolean(&e.Wake).shownIf(e.Wake), "Each room's world is rebuilt from its rows."},
		key{"reload", boolean(&e.Reload).shownIf(e.Reload), "The scripts start afresh, and disabled callbacks are revived."},
		key{"join", integer(&e.Join, 1, maxBots).shownIf(e.Join > 0), "This many more bots join."},
		key{"leave", integer(&e.Leave, 1, maxBots).shownIf(e.Leave > 0), "This many of the newest bots leave."},
	).require("at", "10s").then(func(n *node) {
		n.exactlyOne("stall", "blackout", "wake", "reload", "join", "leave")
		if e.Cohort != "" && e.Blackout == 0 {
			n.child("cohort").fail("only a blackout can be limited to a cohort; remove this key")
		}
		if flag := cmp.Or(n.child("wake"), n.child("reload")); flag != nil && !e.Wake && !e.Reload {
			flag.fail("false does nothing; write true, or remove the event")
		}
	})
}

func (s *Scenario) limitJoins(n *node) {
	total := s.Bots
	for _, e := range s.Events {
		total += e.Join
	}
	if total > maxBots {
		n.fail("the joins take the run past the limit of %d bots; lower them", maxBots)
	}
}

func (c *Check) shape() shape {
	return section(
		key{"allow", list(&c.Allow, warning), "Warnings that do not fail `simulate check`: kinds, hidden-state:VARIABLE or overflow:FIELD."},
		key{"hash", text(&c.Hash), "The state hash that the world must give."},
	)
}

func (d *Diagnosis) shape() shape {
	on := !d.Off
	short := boolean(&on).then(func(*node) { d.Off = !on })
	short.schema = func() object { return object{"enum": []any{"on", "off", true, false}} }
	both := section(
		key{"per_second", integer(&d.PerSecond, 1, 1_000_000).shownIf(d.PerSecond > 0), "The most mispredictions examined per measured second."},
	).orShort(short)
	if d.Off {
		both.show = func(path string, into map[string]string) { into[path] = "off" }
	}
	return both
}
