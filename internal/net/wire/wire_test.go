package wire

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"flag"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

var update = flag.Bool("update", false, "rewrite the protocol's test vectors")

var schema = func() *layout.Schema {
	var every []world.Field
	for _, t := range []world.Type{world.U8, world.I8, world.U16, world.I16, world.U32, world.I32, world.F32, world.F64} {
		every = append(every, world.Field{Name: "a_" + string(t), Type: t})
	}
	compiled, err := layout.Compile(world.Schema{{
		Name: "skaters", Owned: true, Body: map[string]string{"x": "x"}, Intents: []string{"steer"}, State: []string{"fuel"},
		Fields: []world.Field{{Name: "x", Type: world.F32}, {Name: "steer", Type: world.I8}, {Name: "fuel", Type: world.U8}},
	}, {Name: "samples", Fields: every}})
	if err != nil {
		panic(err)
	}
	return compiled
}()

var (
	skaters, samples = schema.Collections[0], schema.Collections[1]
	extremes         = []float64{255, -128, 65535, -32768, math.MaxUint32, math.MinInt32, -0.25, 0.1}

	inputs = []Input{{Sequence: 1, Values: []float64{}}, {Sequence: 300, Ack: 149, Step: 1 << 32, Count: 3, Values: []float64{-1, 0, 1}}}
	first  = Header{Complete: true, Sequence: 1, Step: 120, Due: 2 * time.Second, Sent: 2001 * time.Millisecond, Echo: 2, EchoArrived: 1990 * time.Millisecond, Received: 2}
	second = Header{Sequence: 3, Step: 124, Due: 2066667 * time.Microsecond, Sent: 2067 * time.Millisecond, Echo: 6, EchoArrived: 2060 * time.Millisecond, Received: 5, InputsDue: 2, InputsLate: 1}
	third  = Header{Complete: true, Sequence: 4, Step: 126, Due: 2100 * time.Millisecond, Sent: 2100 * time.Millisecond, Echo: 6, EchoArrived: 2060 * time.Millisecond, Received: 5, InputsDue: 4, InputsLate: 3}

	snapshots = [][]byte{
		AppendEnter(AppendEnter(first.Append(nil), 7, true, skaters, "p0", []float64{1.5, 0, 100}), 40, false, samples, "é", extremes),
		AppendUpdate(AppendUpdate(second.Append(nil), 7, skaters, 0b011, []float64{1.75, -1, 0}), 40, samples, 0b10000000, []float64{7: 2}),
		AppendGone(AppendUpdate(third.Append(nil), 7, skaters, 0, nil), 40),
	}
	views = []map[uint32][]float64{
		{7: {1.5, 0, 100}, 40: extremes},
		{7: {1.75, -1, 100}, 40: append(extremes[:7:7], 2)},
		{7: {1.75, -1, 100}},
	}
	truth = &evidence.Truth{From: 123, Everyone: true, Steps: [][]evidence.Fact{
		{{Serial: 7, ID: "p0", After: layout.Vector{0: 1.6, 6: 1, 13: 100}, Applied: []float64{1.5, 1, 100}, Missed: true}},
		{{Serial: 7, ID: "p0", Before: layout.Vector{0: 1.85, 6: 1, 13: 100}, After: layout.Vector{0: 1.75, 6: 1, 13: 100}, Applied: []float64{1.85, -1, 100}, Overridden: true}},
	}}
)

func TestMessagesDecodeToWhatWasEncoded(t *testing.T) {
	for _, want := range inputs {
		got := Input{Values: []float64{}}
		if err := got.Decode(want.Append(nil, schema.Input), schema.Input); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	mirror := NewMirror(schema)
	for i, want := range []Header{first, second, third} {
		var got Header
		entries, err := got.Decode(snapshots[i])
		if err != nil || got != want || mirror.Apply(entries) != nil || mirror.Len() != len(views[i]) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
		for _, row := range mirror.Listed {
			if !reflect.DeepEqual(row.Values, views[i][row.Serial]) || row.Own != (row.Serial == 7) {
				t.Errorf("snapshot %d: %+v", i, row)
			}
		}
	}
	if got, err := DecodeTruth(AppendTruth(nil, truth), schema); err != nil || !reflect.DeepEqual(got, truth) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnInputCannotPoisonAWorld(t *testing.T) {
	fields := []world.Field{{Name: "aim", Type: world.F32}}
	for _, value := range []float64{math.NaN(), math.Inf(-1)} {
		payload := (&Input{Sequence: 1, Step: 5, Count: 1, Values: []float64{value}}).Append(nil, fields)
		if new(Input).Decode(payload, fields) == nil {
			t.Errorf("%v was accepted", value)
		}
	}
}

func TestTheDocumentedVectorsAreCurrent(t *testing.T) {
	type object = map[string]any
	vectors := object{"schema": schema.Source, "schema_hash": schema.Source.Hash()}
	var inputVectors, snapshotVectors []object
	for _, in := range inputs {
		inputVectors = append(inputVectors, object{
			"hex": hex.EncodeToString(in.Append(nil, schema.Input)), "sequence": in.Sequence, "ack": in.Ack, "step": in.Step, "count": in.Count, "values": in.Values,
		})
	}
	for i, h := range []Header{first, second, third} {
		snapshotVectors = append(snapshotVectors, object{
			"hex": hex.EncodeToString(snapshots[i]), "complete": h.Complete, "sequence": h.Sequence, "step": h.Step, "due": h.Due.Microseconds(),
			"sent": (h.Sent - h.Due).Microseconds(), "echo": h.Echo, "echo_arrived": (h.EchoArrived - h.Due).Microseconds(),
			"received": h.Received, "inputs_due": h.InputsDue, "inputs_late": h.InputsLate, "view_afterwards": views[i],
		})
	}
	vectors["inputs"], vectors["snapshots"] = inputVectors, snapshotVectors
	vectors["truth"] = object{"hex": hex.EncodeToString(AppendTruth(nil, truth)), "meaning": truth}
	want, err := json.MarshalIndent(vectors, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	const path = "../../../docs/reference/protocol-vectors.json"
	if want = append(want, '\n'); *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want) {
		t.Errorf("the wire format changed, which breaks every server written from the document (%v)", err)
	}
}

func FuzzInput(f *testing.F) {
	for _, in := range inputs {
		f.Add(in.Append(nil, schema.Input))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		var in, again Input
		if in.Decode(payload, schema.Input) != nil {
			return
		}
		if err := again.Decode(in.Append(nil, schema.Input), schema.Input); err != nil || !reflect.DeepEqual(in, again) || len(in.Values) != in.Count {
			t.Errorf("%+v came back as %+v, %v", in, again, err)
		}
	})
}

func FuzzSnapshot(f *testing.F) {
	f.Add(snapshots[0], snapshots[1])
	f.Add(snapshots[0], snapshots[2])
	f.Fuzz(func(t *testing.T, a, b []byte) {
		mirror := NewMirror(schema)
		for _, payload := range [][]byte{a, b} {
			entries, err := new(Header).Decode(payload)
			if err != nil || mirror.Apply(entries) != nil {
				return
			}
			for _, row := range mirror.Listed {
				if len(row.Values) != len(row.Collection.Fields) || row.Own && !row.Collection.Owned {
					t.Errorf("%+v does not fit its collection", row)
				}
			}
		}
	})
}

func FuzzTruth(f *testing.F) {
	f.Add(AppendTruth(nil, truth))
	f.Fuzz(func(t *testing.T, payload []byte) {
		if decoded, err := DecodeTruth(payload, schema); err == nil && len(AppendTruth(nil, decoded)) > len(payload) {
			t.Errorf("%x decoded to more than it held", payload)
		}
	})
}

func FuzzMessages(f *testing.F) {
	f.Add(`{"protocol":1,"role":"bot","bot":3}` + "\n{}\n")
	f.Fuzz(func(t *testing.T, text string) {
		read := 0
		for reader := NewMessageReader(strings.NewReader(text), 256); reader.Read(new(Hello)) == nil; {
			read++
		}
		if read > strings.Count(text, "\n")+1 {
			t.Errorf("%d messages in %q", read, text)
		}
	})
}
