package room

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// Entity is one row of a room, and its [world.Row]. Callers only read its fields.
type Entity struct {
	// Serial counts from 1 in creation order. It is never reused, and survives a wake.
	Serial uint32
	Layout *layout.Collection
	// Name is the row's id.
	Name string
	// Player steers the row, or is -1 if the server does.
	Player int
	// Maker is the player whose body made the row in a step, or made its maker, or -1.
	Maker int
	// Slot is the body's place in the engine, or -1 if the row has none.
	Slot int
	// Values is the row, rounded to its types. Its body fields follow Now.
	Values []float64
	// Before is the body as the last step began, after room code, and After as
	// it ended. Neither is rounded.
	Before, After layout.Vector
	// Now is After with what room code has set since. Where the two differ,
	// Values shows a write that Written will only report with the next step.
	Now layout.Vector
	// Applied is the row that the last step's intents came from.
	Applied []float64
	// Written says that the last step did not begin where the one before it
	// ended: room code changed the body, or a wake rebuilt it.
	Written bool
	// Overridden says that the last step used other intents than the owner's.
	Overridden bool
	// Held says that the last step was not the body's, and left it where it began.
	Held bool

	room    *Room
	spawns  *rand.Rand
	removed bool
	woken   bool
	// born is the last step before the row was made.
	born, expires int64
	// rested is the body as it was left by the last step, or by its creation.
	rested layout.Vector
	// unflushed are the entries of Now that the body has yet to be given.
	unflushed []int
	// owners holds the owner's intents, and overrides has a bit for each field
	// that room code holds against them for the next step.
	owners    []float64
	overrides uint64
	// writes are the latest that room code made.
	writes []writeRun

	death    world.Death // empty while alive
	respawns int64

	leader    *Entity
	followers []*Entity
	local     world.Pose
	welded    bool
}

// build makes the row's body from its values.
func (e *Entity) build() {
	e.room.world.Create(e.Slot, e.Layout, e.Name, e.Values)
	e.room.world.Read(e.Slot, e.rested)
	copy(e.Applied, e.Values)
	copy(e.Now, e.Layout.NewVector(e.Values))
	e.unflushed = e.unflushed[:0]
}

// Collection implements [world.Row].
func (e *Entity) Collection() string { return e.Layout.Name }

// ID implements [world.Row].
func (e *Entity) ID() string { return e.Name }

// Owner implements [world.Row].
func (e *Entity) Owner() (player int, owned bool) { return e.Player, e.Player >= 0 }

// Get implements [world.Row].
func (e *Entity) Get(field string) float64 { return e.Values[fieldOf(e.Layout, field)] }

// Set implements [world.Row].
func (e *Entity) Set(field string, value float64) { e.set(fieldOf(e.Layout, field), value) }

func (e *Entity) set(field int, value float64) {
	e.room.noteClamped(e.Layout, e.Name, field, value)
	value = e.Layout.Fields[field].Type.Round(value)
	bound := slices.IndexFunc(e.Layout.Bindings, func(b layout.Binding) bool { return b.Field == field })
	if !finite(value) {
		e.refuse(e.Layout.Fields[field].Name, value, bound >= 0)
		return
	}
	if value != e.Values[field] || bound < 0 && slices.Contains(e.Layout.IntentFields, field) {
		e.noteWrite(1 << field)
	}
	e.Values[field] = value
	if bound >= 0 {
		e.write(e.Layout.Bindings[bound].Entry, value)
	} else if e.Player >= 0 && slices.Contains(e.Layout.IntentFields, field) {
		e.overrides |= 1 << field
	}
}

// Pose implements [world.Row].
func (e *Entity) Pose() world.Pose { return e.Now.Pose() }

// SetPose implements [world.Row].
func (e *Entity) SetPose(pose world.Pose) {
	var channels [layout.PoseChannels]float64
	vector := layout.Vector(channels[:])
	vector.SetPose(&pose)
	if entry, value := e.unsendable(vector); entry >= 0 {
		e.refuse(e.Layout.EntryName(entry), value, true)
		return
	}
	if !slices.Equal(vector, e.Now[:len(vector)]) {
		var fields uint64
		for _, b := range e.Layout.Bindings {
			if b.Entry < len(vector) && vector[b.Entry] != e.Now[b.Entry] {
				fields |= 1 << b.Field
			}
		}
		e.noteWrite(fields)
	}
	for entry, value := range vector {
		if value != e.Now[entry] {
			e.write(entry, value)
		}
	}
	e.sync()
}

// Body implements [world.Row].
func (e *Entity) Body() world.Body {
	if e.Slot < 0 {
		return nil
	}
	e.noteWrite(0)
	return e.room.world.Body(e.Slot)
}

// write changes one entry of the body, which gets it when the next step begins.
func (e *Entity) write(entry int, value float64) {
	e.Now[entry] = value
	if !slices.Contains(e.unflushed, entry) {
		e.unflushed = append(e.unflushed, entry)
	}
}

// refuse handles a value from room code that is not finite.
func (e *Entity) refuse(field string, value float64, ofBody bool) {
	if ofBody && e.mortal() != nil {
		e.kill(world.InvalidTransform)
		return
	}
	e.room.fail(e.nonFinite("room code set %s of %s to %v after step %d", field, value))
}

func (e *Entity) nonFinite(format, field string, value float64) error {
	body, step := engine.BodyName(e.Layout.Name, e.Name), e.room.step
	return &fault.Fault{
		Kind: fault.NonFinite, Step: step, Body: body, Field: field,
		Message: fmt.Sprintf(format, field, body, value, step),
	}
}

// unsendable finds an entry that is not finite, or would not be as an f32. It
// returns -1 if there is none.
func (e *Entity) unsendable(vector layout.Vector) (entry int, value float64) {
	if entry = vector.NonFinite(); entry >= 0 {
		return entry, vector[entry]
	}
	for _, b := range e.Layout.Bindings {
		if b.Entry < len(vector) && math.Abs(vector[b.Entry]) > math.MaxFloat32 && b.Storage == fieldtype.F32 {
			return b.Entry, vector[b.Entry]
		}
	}
	return -1, 0
}

func finite(value float64) bool { return !math.IsNaN(value - value) }

func sameBits(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
}
