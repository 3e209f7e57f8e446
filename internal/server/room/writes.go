package room

import (
	"cmp"
	"reflect"
	"runtime"
	"slices"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/evidence"
)

// maxWrites is how many runs of writes a row remembers. The one that ended first makes way.
const maxWrites = 16

// author is the room code that is running.
type author struct {
	hook string
	// told says that the code is in another language, which gives its location. Go's is in callers.
	told     bool
	location string
	callers  [3]uintptr
}

// writeRun is one line's writes to the same fields, ahead of consecutive steps.
type writeRun struct {
	author
	fields   uint64
	from, to int64
}

// Attribute says which hook and line of a module in another language make the next writes.
func (r *Room) Attribute(hook, location string) {
	r.author = author{hook: hook, told: true, location: location}
}

// noteWrite remembers who set some fields, or with none, who took the body itself. Only a predicted body's matter.
func (e *Entity) noteWrite(fields uint64) {
	if e.Slot >= 0 && (e.Player >= 0 || e.Maker >= 0 || e.Layout.Predicted) {
		e.room.noteWrite(&e.writes, fields)
	}
}

func (r *Room) noteWrite(runs *[]writeRun, fields uint64) {
	if r.game.Scenario.Diagnosis.Off {
		return
	}
	run := writeRun{author: r.author, fields: fields, from: r.step + 1, to: r.step + 1}
	if run.hook != "" && !run.told {
		var callers [3]uintptr
		runtime.Callers(3, callers[:])
		run.callers = callers
	}
	oldest := 0
	for i := range *runs {
		other := &(*runs)[i]
		if other.to >= r.step && other.fields == fields && other.author == run.author {
			other.to = run.to
			return
		}
		if other.to < (*runs)[oldest].to {
			oldest = i
		}
	}
	if len(*runs) < maxWrites {
		*runs = append(*runs, run)
	} else {
		(*runs)[oldest] = run
	}
}

// Writes returns what room code lately did to a row, and when it took the stepper.
func (r *Room) Writes(serial uint32) (writes []evidence.Write) {
	entities := r.Entities()
	at, found := slices.BinarySearchFunc(entities, serial, func(e *Entity, serial uint32) int { return cmp.Compare(e.Serial, serial) })
	if !found {
		return nil
	}
	for _, run := range slices.Concat(entities[at].writes, r.stepperUses) {
		writes = append(writes, evidence.Write{Hook: run.hook, Location: r.locate(run.author), Fields: run.fields, From: run.from, To: run.to})
	}
	return writes
}

// locate is an author's line. A system's columns are written once it has returned, so theirs is its first.
func (r *Room) locate(a author) string {
	if a.told || a.hook == "" {
		return a.location
	}
	location := engine.GameLine(a.callers[:])
	for _, s := range r.script.systems {
		if location == "" && s.Name == a.hook {
			location = engine.GameLine([]uintptr{reflect.ValueOf(s.Run).Pointer() + 1})
		}
	}
	return location
}
