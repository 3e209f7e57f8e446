package infer

import (
	"encoding/binary"
	"math"
	"slices"

	"simulate.example/simulate/internal/model/cause"
)

const (
	// maxRun is the most inputs in a row that are tried as dropped, and maxRepeats the most extra steps on one.
	maxRun     = 32
	maxRepeats = 8
	// Two faults at once are tried on legs of up to maxPaired steps.
	maxPaired = 8
	// maxEditSteps bounds the steps of one round of edits.
	maxEditSteps = 4000
	// turnsWeighed is how many earlier changes of input a shift is held to.
	turnsWeighed = 8
)

// shiftedInputs tries a server whose snapshots are labelled one step off. A shift shows only
// where the input changes, and there it often equals one dropped or repeated input. But it
// must show at every change, so the earlier ones decide.
func (q *inquiry) shiftedInputs(l *leg) (fits []fit) {
	for _, by := range []int64{1, -1} {
		t := q.shifted(l, by)
		if t == nil {
			continue
		}
		if q.run(t); !q.fits(l, t.end) {
			continue
		}
		var legs []*leg
		var trials []*trial
		for _, earlier := range q.earlier(l, 1) {
			if t := q.shifted(earlier, by); t != nil && len(trials) < turnsWeighed {
				legs, trials = append(legs, earlier), append(trials, t)
			}
		}
		q.runPlain(legs, trials...)
		if s := q.supportOf(trials); s.refuted <= s.confirmed {
			message := "the server has applied one input more than its snapshot says"
			if by < 0 {
				message = "the server has applied one input fewer than its snapshot says"
			}
			fits = append(fits, fit{Finding{Cause: cause.TickOffset, Message: message}, s.lasting()})
		}
	}
	return fits
}

// shifted returns nil if the shift changes nothing, or needs an input that is not known.
func (q *inquiry) shifted(l *leg, by int64) *trial {
	var inputs [][]float64
	for step := l.from.Step + 1; step <= l.to.Step; step++ {
		input := q.Past.Input(step + by)
		if input == nil {
			return nil
		}
		inputs = append(inputs, input)
	}
	if slices.EqualFunc(inputs, l.inputs, slices.Equal) {
		return nil
	}
	t := q.trial(l)
	t.inputs = inputs
	return t
}

// edit is a list of inputs that a server may have applied in place of a leg's.
type edit struct {
	Finding
	inputs [][]float64
	// size is how many inputs it drops or adds.
	size int
}

var (
	skippedInput  = Finding{Cause: cause.DroppedInput, Message: "the server counted an input as applied, and took no step for it"}
	idleInput     = Finding{Cause: cause.DroppedInput, Message: "the server stepped with no input in place of one"}
	replacedInput = Finding{Cause: cause.DroppedInput, Message: "the server stepped with the input before or after in place of one"}
	staleInput    = Finding{Cause: cause.DroppedInput, Message: "the server went on with an earlier input in place of several"}
	repeatedInput = Finding{Cause: cause.RepeatedInput, Message: "the server took more than one step for an input"}
	extraStep     = Finding{Cause: cause.RepeatedInput, Message: "the server took a step with no input while it waited for one"}
	bothInputs    = Finding{
		Cause: cause.Mixed, Parts: []cause.Kind{cause.DroppedInput, cause.RepeatedInput},
		Message: "the server dropped one input and repeated another",
	}
	heldUpInputs = Finding{Cause: cause.Mixed, Parts: bothInputs.Parts, Message: "the server went on stepping while inputs were held up, and then dropped them"}
)

// editedInputs tries one fault of the kind that such a server is open to, then the other
// kind, and then two faults. Searched is false if there were too many to try.
func (q *inquiry) editedInputs(l *leg) (fits []fit, searched bool) {
	before := q.Past.Input(l.from.Step)
	uneven := slices.Concat(drops(l.inputs, maxRun), repeats(before, l.inputs, maxRepeats))
	idle, replaced := stands(before, l.inputs, q.Past.Input(l.to.Step+1))
	rounds := [][]edit{slices.Concat(idle, replaced), uneven, q.stale(l)}
	if server := q.game.Scenario.Server; server.Acknowledges() {
		rounds = [][]edit{slices.Concat(uneven, idle), waits(l.inputs), replaced}
		if server.Inputs == "newest" {
			rounds = append(rounds, holdUps(before, l.inputs, server.SnapshotEvery))
		}
	}
	// Such a server may have dropped or repeated any of a long leg's inputs, in more ways than are tried.
	searched = q.game.Scenario.Server.Inputs != "newest" || len(l.inputs) <= q.game.Scenario.Server.SnapshotEvery+2
	for round := 0; round <= len(rounds) && len(fits) == 0; round++ {
		var edits []edit
		if round < len(rounds) {
			edits = rounds[round]
		} else if len(l.inputs) <= maxPaired {
			edits = pairs(before, l.inputs)
		}
		fitting, all := q.tryEdits(l, edits)
		searched = searched && all
		for _, e := range fitting {
			fits = append(fits, fit{Finding: e.Finding})
		}
		if len(fitting) > 0 && q.heldStill(l, fitting[0].size) {
			fits = append(fits, fit{Finding: Finding{Cause: cause.ServerSide}})
		}
	}
	return fits, searched
}

// tryEdits returns the edits that fit, smallest first.
func (q *inquiry) tryEdits(l *leg, edits []edit) (fitting []edit, all bool) {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.size - b.size })
	trials := map[string]*trial{spell(l.inputs): {end: l.plain}}
	var fresh []*trial
	of, steps := make([]*trial, 0, len(edits)), 0
	for _, e := range edits {
		key := spell(e.inputs)
		if trials[key] == nil {
			if steps += len(e.inputs); steps > maxEditSteps {
				break
			}
			t := q.trial(l)
			t.inputs, trials[key], fresh = e.inputs, t, append(fresh, t)
		}
		of = append(of, trials[key])
	}
	q.run(fresh...)
	for i, t := range of {
		if q.fits(l, t.end) {
			fitting = append(fitting, edits[i])
		}
	}
	return fitting, len(of) == len(edits)
}

// heldStill reports whether the server's body stood still for more than one step in which
// the client's moved. A wall or a stun that only the server has does that too.
func (q *inquiry) heldStill(l *leg, dropped int) bool {
	if moved(q.Collection, l.from.Row, l.to.Row) {
		return false
	}
	earlier := q.earlier(l, 1)
	return dropped > 1 || len(earlier) > 0 && !moved(q.Collection, earlier[0].from.Row, l.from.Row) && !q.fits(earlier[0], l.from.Predicted)
}

// spell gives equal lists of inputs one key.
func spell(inputs [][]float64) string {
	var key []byte
	for _, input := range inputs {
		key = append(key, 0)
		for _, value := range input {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(value))
		}
	}
	return string(key)
}

func drops(inputs [][]float64, most int) (edits []edit) {
	for at := range inputs {
		for size := 1; size <= min(most, len(inputs)-at); size++ {
			// Within a run of equal inputs, it is all one which are dropped.
			if at == 0 || !slices.Equal(inputs[at-1], inputs[at+size-1]) {
				edits = append(edits, edit{skippedInput, slices.Concat(inputs[:at], inputs[at+size:]), size})
			}
		}
	}
	return edits
}

// repeats includes the input before the leg, which a server that is waiting may use again.
func repeats(before []float64, inputs [][]float64, most int) (edits []edit) {
	var last []float64
	for at, input := range slices.Concat([][]float64{before}, inputs) {
		for size := 1; size <= most && input != nil && (last == nil || !slices.Equal(input, last)); size++ {
			edits = append(edits, edit{repeatedInput, slices.Concat(inputs[:at], slices.Repeat([][]float64{input}, size), inputs[at:]), size})
		}
		last = input
	}
	return edits
}

// waits adds steps with no input, as a server does that goes on when its queue is empty.
// A long leg is a burst of inputs, and the wait for those lies at its ends.
func waits(inputs [][]float64) (edits []edit) {
	none, short := [][]float64{make([]float64, len(inputs[0]))}, len(inputs) <= maxPaired
	for at := range len(inputs) + 1 {
		for size := 1; size == 1 || at == 0 && size <= maxRun || (short || at == len(inputs)) && size <= maxRepeats; size++ {
			edits = append(edits, edit{extraStep, slices.Concat(inputs[:at], slices.Repeat(none, size), inputs[at:]), size})
		}
		for again := at + 1; again <= len(inputs) && short; again++ {
			edits = append(edits, edit{extraStep, slices.Concat(inputs[:at], none, inputs[at:again], none, inputs[again:]), 2})
		}
	}
	return edits
}

// stands returns the edits that keep the number of steps: some inputs give way to none, or to a neighbour.
func stands(before []float64, inputs [][]float64, after []float64) (idle, replaced []edit) {
	around, none := slices.Concat([][]float64{before}, inputs, [][]float64{after}), make([]float64, len(inputs[0]))
	with := func(input []float64, at, size int) [][]float64 {
		return slices.Concat(inputs[:at], slices.Repeat([][]float64{input}, size), inputs[at+size:])
	}
	for at := range inputs {
		for size := 1; size <= min(maxRepeats, len(inputs)-at); size++ {
			idle = append(idle, edit{idleInput, with(none, at, size), size})
			for _, neighbour := range [][]float64{around[at], around[at+size+1]} {
				if neighbour != nil {
					replaced = append(replaced, edit{replacedInput, with(neighbour, at, size), size})
				}
			}
		}
	}
	return idle, replaced
}

// stale is a server with numbered steps whose inputs have been late since before the leg, as they are behind a lost message.
func (q *inquiry) stale(l *leg) (edits []edit) {
	for back := range int64(maxRun) {
		held := q.Past.Input(l.from.Step - 1 - back)
		for size := 1; size <= len(l.inputs) && held != nil && !slices.Equal(held, q.Past.Input(l.from.Step-back)); size++ {
			edits = append(edits, edit{staleInput, slices.Concat(slices.Repeat([][]float64{held}, size), l.inputs[size:]), size})
		}
	}
	return edits
}

// holdUps is a server that keeps the newest input, when many come at once. It took about a step
// for each while it waited. The inputs before and after them lie within a snapshot of the leg's ends.
func holdUps(before []float64, inputs [][]float64, every int) (edits []edit) {
	around, none := slices.Concat([][]float64{before}, inputs), make([]float64, len(inputs[0]))
	for from := 0; from < min(every, maxPaired); from++ {
		for to := len(inputs) - 1; to >= max(len(inputs)-min(every, maxPaired), from+2); to-- {
			for _, held := range [][]float64{around[from], none} {
				for steps := max(to-from-2, 1); steps <= to-from+2 && held != nil; steps++ {
					edits = append(edits, edit{heldUpInputs, slices.Concat(inputs[:from], slices.Repeat([][]float64{held}, steps), inputs[to:]), to - from})
				}
			}
		}
	}
	return edits
}

func pairs(before []float64, inputs [][]float64) (edits []edit) {
	singles := func(inputs [][]float64) []edit { return slices.Concat(drops(inputs, 2), repeats(before, inputs, 2)) }
	for _, first := range singles(inputs) {
		for _, second := range singles(first.inputs) {
			if second.size += first.size; second.Cause != first.Cause {
				second.Finding = bothInputs
			}
			edits = append(edits, second)
		}
	}
	return edits
}
