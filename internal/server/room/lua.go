package room

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/server/luascript"
	"simulate.example/simulate/world"
)

// openLua queues the scenario's scripts, if it has any, for the start of the next tick.
func (r *Room) openLua() {
	if r.game.Scripts == nil {
		return
	}
	if r.script.exists = true; r.lua == nil {
		r.lua = luascript.New(scriptsRoom{r}, r.game, measure.Meter{Cap: r.game.Scenario.Server.QueryCap, Tally: &r.tally})
	}
	r.lua.Reload()
	r.fail(r.adoptMortals(r.script.Mortal))
	r.remember()
}

// Reload revives every callback that was disabled, and has the scripts start afresh. The rows stay.
func (r *Room) Reload() error {
	for _, g := range r.guards {
		g.streak, *g.unit = 0, unit{}
	}
	r.openLua()
	return r.fault
}

// Profile tells the scripts how the server spent the tick that has just ended.
func (r *Room) Profile(tick *measure.Tick) {
	if r.lua != nil {
		r.lua.SetFrame(tick.Frame())
	}
}

// inLua runs the scripts' part of a stage.
func (r *Room) inLua(part func(*luascript.Scripts)) {
	if r.lua != nil && r.fault == nil {
		part(r.lua)
		r.author = author{}
	}
}

// scriptsRoom is the [luascript.Room].
type scriptsRoom struct{ *Room }

func (r scriptsRoom) Guard(script, name, stage string) (luascript.Guard, error) {
	known := len(r.guards)
	g := r.guard(name, stage)
	if len(r.guards) > known {
		if at := slices.IndexFunc(r.guards, func(other *guard) bool { return other.script == script }); at >= 0 {
			g.unit = r.guards[at].unit
		}
		g.script = script
	}
	if g.script != script || g.cost.Stage != stage {
		return nil, fmt.Errorf("%q is taken", name)
	}
	return func(decisive bool, callback func() *fault.Fault) time.Duration { return r.run(g, decisive, callback) }, nil
}

func (r scriptsRoom) Mortal(checks world.Mortal) error { return r.addMortal(checks) }

func (r scriptsRoom) SetFallHeight(height float64) error {
	err := errors.New("no collection is mortal, so none can fall to its death; call World.Mortal first")
	for _, t := range r.tables {
		if t.mortal != nil {
			t.mortal.FallHeight, err = &height, nil
		}
	}
	return err
}

func (r scriptsRoom) Settings() (**world.Settings, error) {
	if why := r.lacksSettings(); why != "" {
		return nil, errors.New("this world cannot take settings: " + why)
	}
	return &r.script.Settings, nil
}

func (r scriptsRoom) lacksSettings() (why string) {
	_, takes := r.world.Stepper().(world.Configurer)
	switch {
	case r.game.Plain != nil:
		return "a plain game has no hook for them, so keep them in its step"
	case !r.game.Predicts:
		return "it has no stepper"
	case !takes && r.host.PID() == 0:
		return "its stepper has no Configure"
	}
	return r.game.LacksSettings
}

// Removed implements [luascript.Row].
func (e *Entity) Removed() bool { return e.removed }

// Leader implements [luascript.Row].
func (e *Entity) Leader() (leader world.Row, local world.Pose, welded bool) {
	if e.leader == nil {
		return nil, local, false
	}
	return e.leader, e.local, e.welded
}

// Rested implements [luascript.Row].
func (e *Entity) Rested() (position world.Vec3, stepped bool) {
	return e.After.Position(), e.room.step > e.born
}
