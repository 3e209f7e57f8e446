package extern

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/world"
)

// rules is a room module in Node. The Go room owns the rows: each callback sends
// those that changed, runs the code, and answers its questions until it returns.
type rules struct {
	world    *remoteWorld
	mirror   mirror
	settings world.Settings
	seeded   bool
	// names are those of the callbacks as the module has them, and hook is the one that is running.
	names []string
	hook  string
	// hadEvents says that Node holds events, which it must be told to forget.
	hadEvents bool
	// sets and question are from the last reply. With no question the callback has returned.
	sets     []fieldSet
	question []byte
	// past is the memory of the answers to rewinds.
	past []float64
}

// roomExports is what a room module exports. Callbacks are named by their index in Hooks, and then in Systems.
type roomExports struct {
	Hooks []string
	// PerPass is the name under which the module exports the hook "tick".
	PerPass string
	Systems []struct {
		Name  string
		Phase world.Phase
	}
	Mortal []struct {
		Collection, Health       string
		FallHeight, RespawnAfter *float64
	}
	Settings *world.Settings
}

// arguments are those of any callback.
type arguments struct {
	dt     float64
	player int
	row    world.Row
	cause  world.Death
	from   world.Pose
}

func newRules(_ engine.Host, in engine.World, _ world.Context) (game.Rules, error) {
	w, ok := in.(*remoteWorld)
	if !ok {
		return game.Rules{}, errors.New("a room module runs only beside its own world")
	}
	var text []byte
	w.begin(frame.OpenRules)
	w.host.await(awaited{description: &text})
	if err := w.host.Collect(); err != nil {
		return game.Rules{}, err
	}
	var exports roomExports
	if err := json.Unmarshal(text, &exports); err != nil {
		return game.Rules{}, fmt.Errorf("the module's exports: %w", err)
	}
	r := &rules{world: w, mirror: newMirror(w)}
	return game.Rules{Rules: r.bind(exports)}, nil
}

func (r *rules) bind(exports roomExports) (bound world.Rules) {
	for i, hook := range exports.Hooks {
		r.names = append(r.names, hook)
		timed := func(room world.Room, dt float64) { r.call(room, i, arguments{dt: dt}) }
		ofPlayer := func(room world.Room, player int) { r.call(room, i, arguments{player: player}) }
		switch hook {
		case "opened":
			bound.Opened = func(room world.Room) { r.call(room, i, arguments{}) }
		case "update":
			bound.Update = timed
		case "tick":
			bound.PhysicsUpdate, r.names[i] = timed, exports.PerPass
		case "joined":
			bound.Joined = ofPlayer
		case "left":
			bound.Left = ofPlayer
		case "died":
			bound.Died = func(room world.Room, row world.Row, cause world.Death) {
				r.call(room, i, arguments{row: row, cause: cause})
			}
		case "respawned":
			bound.Respawned = func(room world.Room, row world.Row, from world.Pose) {
				r.call(room, i, arguments{row: row, from: from})
			}
		}
	}
	for i, system := range exports.Systems {
		r.names = append(r.names, system.Name)
		bound.Systems = append(bound.Systems, world.System{
			Name: system.Name, Phase: system.Phase,
			Run: func(room world.Room, _ world.Query, dt float64) {
				r.call(room, len(exports.Hooks)+i, arguments{dt: dt})
			},
		})
	}
	for _, m := range exports.Mortal {
		mortal := world.Mortal{Collection: m.Collection, Health: m.Health, FallHeight: m.FallHeight, RespawnAfter: -1}
		if m.RespawnAfter != nil {
			mortal.RespawnAfter = duration(*m.RespawnAfter)
		}
		bound.Mortal = append(bound.Mortal, mortal)
	}
	if exports.Settings != nil {
		r.settings = *exports.Settings
		bound.Settings = &r.settings
	}
	return bound
}

// call runs one callback. It panics with a [*fault.Fault] if the code throws or the host fails.
func (r *rules) call(room world.Room, callback int, args arguments) {
	h := r.world.host
	h.calling, r.hook = r, r.names[callback]
	defer func() { h.calling = nil }()

	r.mirror.sync(room)
	r.sendEvents(room.Events())
	limit := r.haltAfter(room)
	request := r.world.begin(frame.Call).U32(callback).U32(int(limit.Milliseconds())).F64(float64(room.Step()), args.dt).
		U32(args.player).U32(r.mirror.handle(args.row)).Text(string(args.cause)).F64(appendPose(nil, args.from)...)
	if !r.seeded {
		r.seeded = true
		writeSeed(request, room.Random)
	}
	for start, questions := time.Now(), 0; ; questions++ {
		r.sets, r.question = r.sets[:0], r.question[:0]
		if err := h.Collect(); err != nil {
			panic(err)
		}
		for _, set := range r.sets {
			r.attribute(room, set.location)
			r.mirror.apply(room, set)
		}
		if len(r.question) == 0 {
			return
		}
		// Code that keeps asking looks alive to the watchdogs. Few questions in
		// much time may only mean a starved machine.
		spent := time.Since(start)
		r.answer(room, spent > cmp.Or(limit, execPatience) && questions > 10_000 || spent > time.Minute)
	}
}

// haltAfter is when Node stops the running callback, or 0 for one that the room cannot do without.
// It is well past the usual budget, which a virtual run does not enforce, and before the process counts as hung.
func (r *rules) haltAfter(room world.Room) time.Duration {
	budgeted, ok := room.(interface{ CallbackBudget() time.Duration })
	if !ok || r.hook == "opened" {
		return 0
	}
	return min(max(budgeted.CallbackBudget(), time.Second), 2500*time.Millisecond)
}

// attribute tells the room which line makes the next write.
func (r *rules) attribute(room world.Room, location string) {
	if told, ok := room.(interface{ Attribute(hook, location string) }); ok {
		told.Attribute(r.hook, location)
	}
}

func (r *rules) sendEvents(events []world.Event) {
	if len(events) == 0 && !r.hadEvents {
		return
	}
	r.hadEvents = len(events) > 0
	request := r.world.begin(frame.Events)
	for _, event := range events {
		request.Text(event.Name).U32(event.Player).F64(float64(event.Step)).Text(string(event.Data))
	}
}

// duration turns seconds into a time, and holds it within a century.
func duration(seconds float64) time.Duration {
	const century = 100 * 365 * 24 * 3600
	return time.Duration(min(max(seconds, -century), century) * float64(time.Second))
}
