package extern

import (
	"bytes"
	"encoding/hex"
	"io"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/game/extern/frame"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
	"simulate.example/simulate/world/runner"
)

// recording is a process that replies with given bytes.
type recording struct {
	io.Reader
	io.Writer
}

func (recording) PID() int                        { return 0 }
func (recording) Exited() bool                    { return false }
func (recording) Ending() (how, lastWords string) { return "ended", "" }
func (recording) Kill()                           {}
func (recording) Close()                          {}

// documented returns the bytes of the protocol document's requests or replies.
func documented(t testing.TB, direction string) []byte {
	page, err := os.ReadFile("../../../docs/reference/frame-protocol.md")
	must(t, err)
	var digits string
	for _, block := range regexp.MustCompile("(?s)```"+direction+"(.*?)```").FindAllSubmatch(page, -1) {
		digits += regexp.MustCompile(`#.*|\s`).ReplaceAllString(string(block[1]), "")
	}
	decoded, err := hex.DecodeString(digits)
	must(t, err)
	return decoded
}

func runnerLayout(t testing.TB) *layout.Schema {
	schema, err := layout.Compile(runner.World().Schema)
	must(t, err)
	return schema
}

func TestWeSpeakTheDocumentedBytes(t *testing.T) {
	var sent bytes.Buffer
	h, schema := newHost(recording{bytes.NewReader(documented(t, "reply")), &sent}, ""), runnerLayout(t)
	description, err := h.describe([]byte("{}"))
	must(t, err)
	h.sendSchema(schema)
	w, read := h.Open(engine.Options{Side: world.Server, QueryCap: 64}), make(layout.Vector, 13)
	w.Create(0, schema.Collections[0], "p0", []float64{2, 0, 0, 0, 1, 0})
	w.Step(1, 0.25)
	w.Read(0, read)
	must(t, h.Collect())
	equal(t, "requests", sent.Bytes(), documented(t, "request"))
	equal(t, "description", string(description), `{"runtime":"C"}`)
	equal(t, "pose", read.Pose(), world.Pose{X: 3.5, QW: 1, VX: 6})
}

func TestTheCWorldSpeaksTheDocumentedBytes(t *testing.T) {
	t.Parallel()
	command := exec.Command(cScenario(t).World.Exec[0])
	command.Stdin = bytes.NewReader(documented(t, "request"))
	replies, err := command.Output()
	must(t, err)
	equal(t, "replies", replies, documented(t, "reply"))
}

func framed(write func(w *frame.Writer)) string {
	var w frame.Writer
	write(&w)
	return string(w.Finish())
}

// readWith asks for one body, and gets the given bytes in reply.
func readWith(reply string) (*measure.Tally, error) {
	h, tally := newHost(recording{strings.NewReader(reply), io.Discard}, ""), &measure.Tally{}
	h.Open(engine.Options{Tally: tally}).Read(0, make(layout.Vector, 13))
	return tally, h.Collect()
}

var brokenReplies = map[string]string{
	`"hi\n" where a frame should start`: "hi\n",
	"where the limit is 67108864":       "SIM1\xff\xff\xff\xff",
	"process ended":                     "SIM1\x09\x00\x00\x00\x80",
	"shorter than its contents":         "SIM1\x05\x00\x00\x00\x80\xff\xff\xff\xff",
	"1 result still due":                framed(func(w *frame.Writer) { w.Begin(frame.Done) }),
	"a message after Done":              framed(func(w *frame.Writer) { w.Begin(frame.Done).Begin(frame.Done) }),
	"16 bytes for a body of 13":         framed(func(w *frame.Writer) { w.Begin(frame.Vector).F64(1, 2) }),
	"not asked for":                     framed(func(w *frame.Writer) { w.Begin(frame.Description).Text("{}") }),
	"unknown kind 194":                  framed(func(w *frame.Writer) { w.Begin(frame.Question).Text("{}") }),
	"world 7, which is not open":        framed(func(w *frame.Writer) { w.Begin(frame.Count).U32(7).Text("n").F64(1) }),
	"a.c:3: out of \uFFFD[2Jfuel": framed(func(w *frame.Writer) {
		w.Begin(frame.Fault).Text("odd").Text("out of \x1b[2Jfuel").Text("a.c:3").Text("")
	}),
}

func TestABrokenReplyIsACrash(t *testing.T) {
	for want, reply := range brokenReplies {
		_, err := readWith(reply)
		equal(t, want, faultOf(t, err).Kind, fault.Crash)
		contains(t, err.Error(), want)
	}
}

var replyInParts = framed(func(*frame.Writer) {}) +
	framed(func(w *frame.Writer) { w.Begin(frame.Vector).F64(make([]float64, 13)...) }) +
	framed(func(w *frame.Writer) {
		w.Begin(frame.Queries).U32(0).Text("blast").U32(3).U32(1).U32(36).U32(100).F64(1, 2, 3)
		w.Begin(frame.Count).U32(0).Text("hits").F64(2).Begin(frame.Done)
	})

func TestAReplyMayComeInParts(t *testing.T) {
	tally, err := readWith(replyInParts)
	must(t, err)
	equal(t, "tally", *tally, measure.Tally{
		Sites:    []measure.Site{{Name: "blast", Calls: 3, Truncated: 1, DroppedHits: 36, MaxMatched: 100, At: world.Vec3{X: 1, Y: 2, Z: 3}, Located: true}},
		Counters: []measure.Metric{{Name: "hits", Value: 2}},
	})
}

func TestCallsAllocateNothing(t *testing.T) {
	h, c := newHost(recording{strings.NewReader(strings.Repeat(replyInParts, 30)), io.Discard}, ""), runnerLayout(t).Collections[0]
	w, row := h.Open(engine.Options{Tally: &measure.Tally{}}), c.NewRow(nil)
	pin := &layout.Pin{Vector: c.NewVector(row)}
	equal(t, "allocations", testing.AllocsPerRun(20, func() {
		w.Create(0, c, "id", row)
		w.SetRow(0, row)
		w.Write(0, pin.Vector)
		w.Pin(0, pin)
		w.Step(1, 0.1)
		w.Read(0, pin.Vector)
		w.Remove(0)
		must(t, h.Collect())
	}), 0)
}

func TestALargeFrameArrivesWhole(t *testing.T) {
	want := strings.Repeat("level", 100_000)
	reply := framed(func(w *frame.Writer) { w.Begin(frame.Description).Text(want).Begin(frame.Done) })
	got, err := newHost(recording{strings.NewReader(reply), io.Discard}, "").describe(nil)
	must(t, err)
	equal(t, "the same", string(got) == want, true)
}

func TestAHeaderAloneTakesNoMemory(t *testing.T) {
	h := newHost(recording{strings.NewReader("SIM1\x00\x00\x00\x04"), io.Discard}, "")
	if _, err := h.describe(nil); err == nil || cap(h.buffer) > 1<<20 {
		t.Errorf("got %v, with a buffer of %d bytes", err, cap(h.buffer))
	}
}

func FuzzSaved(f *testing.F) {
	for _, size := range []float64{0, 4096, -1, 1 << 31, math.NaN()} {
		f.Add(framed(func(w *frame.Writer) { w.Begin(frame.Saved).F64(size).Begin(frame.Done) }))
	}
	f.Fuzz(func(t *testing.T, reply string) {
		h, size := newHost(recording{strings.NewReader(reply), io.Discard}, ""), -1
		h.Open(engine.Options{}).(engine.Saver).Save(0, &size)
		if err := h.Collect(); err != nil {
			_ = faultOf(t, err) // any other error fails the test
		} else if size < 0 || size > math.MaxInt32 {
			t.Errorf("took a save of %d bytes", size)
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add(replyInParts)
	f.Add(framed(func(w *frame.Writer) { w.Begin(frame.Decision).U32(1).U32(0).F64(1).Text("shot").Text("{}") }))
	for _, reply := range brokenReplies {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		if _, err := readWith(reply); err != nil && strings.Contains(faultOf(t, err).Error(), "\x1b") {
			t.Errorf("an escape got through: %q", err)
		}
		h := newHost(recording{strings.NewReader(reply), io.Discard}, "")
		h.calling = &rules{}
		(&remoteScript{host: h}).Decide(&world.View{}, &engine.Decision{Input: make([]float64, 1)})
		if err := h.Collect(); err != nil {
			_ = faultOf(t, err) // any other error fails the test
		}
	})
}
