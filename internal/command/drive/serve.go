package drive

import (
	"bufio"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/world"
)

// Command is the hidden command that the client starts.
const Command = "drive"

// ClientFile is the name of the module that a TypeScript test imports.
const ClientFile = "simulate-testing.mjs"

// Client is its text.
//
//go:embed simulate-testing.mjs
var Client string

const maxCallBytes = 1 << 20

// call is one line from the client.
type call struct {
	Call, Collection, ID, Name string
	Ticks                      int
	Value                      json.RawMessage
}

type answer struct {
	Result any    `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Serve says whether a game's room opened, and then answers each line of JSON
// with another until its input ends. Only a failure to read or write is its error.
func Serve(load func() (*game.Game, error), from io.Reader, to io.Writer) error {
	send := func(result any, err error) error {
		reply := answer{Result: result}
		if err != nil {
			reply = answer{Error: err.Error()}
		}
		if failure, ok := errors.AsType[*fault.Fault](err); ok {
			reply.Error += "\n" + failure.Stack
		}
		return json.NewEncoder(to).Encode(reply)
	}
	g, err := load()
	if err != nil {
		return send(nil, err)
	}
	r, err := Open(g)
	if err != nil {
		return send(nil, err)
	}
	defer r.Close()
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, maxCallBytes)
	for err = send(nil, nil); err == nil && lines.Scan(); {
		err = send(r.answer(lines.Bytes()))
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return send(nil, fmt.Errorf("a call is over the limit of %d MiB", maxCallBytes>>20))
	}
	return cmp.Or(err, lines.Err())
}

func (r *Room) answer(line []byte) (result any, err error) {
	// A room refuses a call by panicking.
	defer func() {
		if refusal := recover(); refusal != nil {
			result, err = nil, fmt.Errorf("%v", refusal)
		}
	}()
	var c call
	if err := json.Unmarshal(line, &c); err != nil {
		return nil, err
	}
	switch c.Call {
	case "join":
		return r.Join()
	case "step":
		return nil, r.Step(c.Ticks)
	case "wake":
		return nil, r.Wake()
	case "send":
		return nil, r.Send(c.ID, c.Name, c.Value)
	case "setIntent":
		intent, err := r.intent(c.Name)
		if err != nil {
			return nil, err
		}
		value, err := numberOf(intent.Type, c.Value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		return nil, r.SetIntent(c.ID, c.Name, value)
	case "ids":
		ids := []string{}
		for _, row := range r.room.Rows(c.Collection) {
			ids = append(ids, row.ID())
		}
		return ids, nil
	case "row", "position", "teleport", "impulse":
		return r.answerOfRow(&c)
	}
	return nil, fmt.Errorf("this simulate has no call %.40q; write %s again with `simulate init test`", c.Call, ClientFile)
}

func (r *Room) answerOfRow(c *call) (any, error) {
	row, err := r.Row(c.Collection, c.ID)
	if err != nil {
		return nil, err
	}
	collection := r.game.Layout.Find(c.Collection)
	if c.Call == "row" {
		values := map[string]any{}
		for i, field := range collection.Fields {
			values[field.Name] = valueOf(collection.Codecs[i], row.Get(field.Name))
		}
		return values, nil
	}
	// An axis that the call leaves out keeps its value.
	vector := row.Pose().Position()
	switch c.Call {
	case "position":
		return map[string]float64{"x": vector.X, "y": vector.Y, "z": vector.Z}, nil
	case "teleport":
		if err = json.Unmarshal(c.Value, &vector); err == nil {
			Teleport(row, vector)
		}
	default:
		vector = world.Vec3{}
		if err = json.Unmarshal(c.Value, &vector); err == nil {
			Impulse(row, vector)
		}
	}
	return nil, err
}

// numberOf reads a number, a boolean or a name.
func numberOf(of world.Type, text json.RawMessage) (float64, error) {
	var value any
	err := json.Unmarshal(text, &value)
	if number, ok := value.(float64); ok || err != nil {
		return number, err
	}
	return fieldtype.Of(string(of)).Lookup(fmt.Sprint(value))
}

func valueOf(codec *fieldtype.Codec, number float64) any {
	switch {
	case codec.Bool:
		return number != 0
	case codec.Words != nil:
		return codec.Word(number)
	}
	return number
}
