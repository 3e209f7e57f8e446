package recording_test

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"simulate.example/simulate/internal/model/journal"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/result/recording"
	toys "simulate.example/simulate/internal/testkit/recordingtest"
)

func TestBlocksPastTheirLimitsAreDamage(t *testing.T) {
	_, whole := recording.Unpack(sample(t, runnerEpisode))
	header, episode, ending := whole[0], whole[2], whole[3]
	padded := func(size int) []byte { return append(bytes.Repeat([]byte(" "), size-len(episode)), episode...) }
	var calls journal.Writer
	room := calls.Room(0)
	room.Open(journal.Open)
	opened := slices.Clone(calls.Take())
	room.Step(1, func(func(int, layout.Vector) bool) {})
	step := calls.Take()
	const sameSettings = 14
	for name, c := range map[string]struct {
		kinds           string
		contents        [][]byte
		episodes, steps int
	}{
		"steps over 32 MiB":     {"S", [][]byte{make([]byte, 32<<20+1)}, 0, 0},
		"calls with no step":    {"S", [][]byte{slices.Concat(opened, bytes.Repeat([]byte{sameSettings}, 1<<21), step)}, 0, 0},
		"one step over again":   {"S", [][]byte{slices.Concat(opened, bytes.Repeat(step, 4097))}, 0, 4096},
		"a block of over 1 MiB": {"EEE", [][]byte{padded(1 << 20), padded(1<<20 + 1), episode}, 1, 0},
		"over 16 MiB of JSON":   {strings.Repeat("E", 16), slices.Repeat([][]byte{padded(1 << 20)}, 16), 15, 0},
	} {
		r := toys.Open(t, recording.Pack("H"+c.kinds+"Z", slices.Concat([][]byte{header}, c.contents, [][]byte{ending})...))
		if steps := countSteps(t, r); !r.Damaged || steps != c.steps || len(r.Episodes) != c.episodes {
			t.Errorf("%s: %d steps and %d episodes. %s", name, steps, len(r.Episodes), r.Flaw())
		}
	}
}

func TestWhatIsWrittenCanBeRead(t *testing.T) {
	r := toys.Open(t, sample(t, runnerEpisode))
	large, huge, infinite := *r.Episodes[0], *r.Episodes[0], *r.Episodes[0]
	large.Unseen, huge.Unseen = []string{strings.Repeat("a", 1e6)}, []string{strings.Repeat("a", 1<<20)}
	infinite.Nearest = &recording.Neighbour{Distance: math.Inf(1)}
	var file bytes.Buffer
	_, err := recording.NewWriter(&file, r.Header).Finish(append([]*recording.Episode{&huge, &infinite}, slices.Repeat([]*recording.Episode{&large}, 17)...), recording.Ending{})
	toys.Must(t, err)
	if read := toys.Open(t, file.Bytes()); read.Flaw() != "" || len(read.Episodes) != 15 {
		t.Errorf("%d episodes. %s", len(read.Episodes), read.Flaw())
	}
	r.Origin.Source = make([]byte, 2<<20)
	if _, err := recording.NewWriter(io.Discard, r.Header).Finish(nil, recording.Ending{}); err == nil {
		t.Error("a header was written that cannot be read")
	}
}
