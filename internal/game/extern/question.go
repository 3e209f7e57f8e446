package extern

import (
	"encoding/json"
	"fmt"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// question is what room code wants of the room, while it waits.
type question struct {
	Ask string
	// Row and Other are handles, or 0.
	Row, Other     int
	Collection, ID string
	Values         map[string]float64
	// Pose has only the channels that were given.
	Pose json.RawMessage
	// At is the line that asks, where it writes a row.
	At       string
	Seconds  float64
	Step     int64
	Settings world.Settings
	Fault    fault.Fault
}

// endings are the questions that say that the callback is over, and waits for nothing.
var endings = map[string]string{"threw": fault.Crash, "halted": fault.Hang}

// over lays the question's channels over a pose.
func (q *question) over(pose world.Pose) world.Pose {
	_ = json.Unmarshal(q.Pose, &pose) // Node sends only finite channels
	return pose
}

// answer replies to the last question with numbers, or with a message for the
// room's code to throw at its own line.
func (r *rules) answer(room world.Room, overdue bool) {
	var q question
	err := json.Unmarshal(r.question, &q)
	if kind, over := endings[q.Ask]; over {
		panic(&fault.Fault{
			Kind: kind, Message: text([]byte(q.Fault.Message)),
			Location: figure.CleanLines(q.Fault.Location), Stack: text([]byte(q.Fault.Stack)),
		})
	}
	var numbers []float64
	if err == nil {
		numbers, err = r.attempt(room, &q)
	}
	var refusal string
	if err != nil {
		refusal = err.Error()
	}
	r.world.host.begin(frame.Answer).Bool(overdue).Text(refusal).F64(numbers...)
}

// attempt turns the panic with which a room refuses a call into an error.
func (r *rules) attempt(room world.Room, q *question) (numbers []float64, err error) {
	defer func() {
		if refusal := recover(); refusal != nil {
			err = fmt.Errorf("%v", refusal)
		}
	}()
	r.attribute(room, figure.CleanLines(q.At))
	switch q.Ask {
	case "add":
		row := room.Add(q.Collection, q.ID, q.Values)
		return []float64{float64(r.mirror.add(r.world.host.schema.Find(q.Collection), row).handle)}, nil
	case "remove":
		r.row(q.Row).Remove()
		r.mirror.syncMembers(room)
	case "pose":
		return appendPose(nil, r.row(q.Row).Pose()), nil
	case "setPose":
		r.row(q.Row).SetPose(q.over(r.row(q.Row).Pose()))
		r.mirror.update(r.mirror.byHandle[q.Row], false)
	case "setParent":
		r.row(q.Row).SetParent(r.row(q.Other), q.over(world.Pose{QW: 1}))
	case "weld":
		r.row(q.Row).Weld(r.row(q.Other))
	case "setLifetime":
		r.row(q.Row).SetLifetime(duration(q.Seconds))
	case "rewind":
		return r.rewind(room.Rewind(q.Step)), nil
	case "pastPose":
		if pose, existed := room.Rewind(q.Step).Pose(q.Collection, q.ID); existed {
			return appendPose(nil, pose), nil
		}
	case "settings":
		r.settings = q.Settings
	}
	return nil, nil
}

// row returns nil for the handle 0.
func (r *rules) row(handle int) world.Row {
	if known := r.mirror.byHandle[handle]; known != nil {
		return known.row
	}
	return nil
}

// rewind returns the step that was found, and then each row's handle and pose.
// One answer for all is far cheaper than a question for each target of a shot.
func (r *rules) rewind(past world.Past) []float64 {
	numbers := append(r.past[:0], float64(past.Step()))
	for _, table := range r.mirror.tables {
		for _, known := range table {
			if !known.collection.Physical() {
				break
			}
			if pose, existed := past.Pose(known.collection.Name, known.row.ID()); existed {
				numbers = appendPose(append(numbers, float64(known.handle)), pose)
			}
		}
	}
	r.past = numbers
	return numbers
}

func appendPose(numbers []float64, pose world.Pose) []float64 {
	var channels [layout.PoseChannels]float64
	layout.Vector(channels[:]).SetPose(&pose)
	return append(numbers, channels[:]...)
}
