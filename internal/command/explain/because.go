package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/result/recording"
)

// because tells a proved cause in the episode's own terms.
func (t *teller) because(kind cause.Kind) string {
	switch kind {
	case cause.LateInput:
		return "The bot's input had not reached the server in time" + t.otherInput() + "."
	case cause.BotLag:
		return "The bot itself sent its input too late" + t.otherInput() + "."
	case cause.DroppedInput:
		return "The server ran no step for an input that the bot had predicted" + t.firstInput(func(m recording.Moment) bool { return m.Dropped }) + "."
	case cause.RepeatedInput:
		return "The server ran a step with no new input, which the bot never predicts" + t.firstInput(func(m recording.Moment) bool { return m.Repeats > 0 }) + "."
	case cause.TickOffset:
		return "The server applied each input one step away from the one the client meant it for."
	case cause.ServerWrite:
		return t.write()
	case cause.OtherBody:
		return "Another body was not where the client had it, or did not give way as it does on the server." + t.neighbour()
	case cause.Timestep:
		t.Ratio = t.episode.Timestep / t.serverStep
		return fmt.Sprintf("The client steps %.6g ms and the server %.6g ms, a ratio of %.6g.", t.episode.Timestep*1000, t.serverStep*1000, t.Ratio)
	case cause.ServerOnly:
		return "The server's build of the world does something that the client's does not." + t.force()
	case cause.Precision:
		return "The client rebased on values that the snapshot had rounded, and the rounding error grew past epsilon."
	case cause.Overflow:
		return "The server held a value that its field's type cannot carry, so the client was sent another."
	case cause.PerFrame:
		return "The world's update runs once for each frame and is never replayed, so the two sides did not run it alike."
	case cause.QueryCap:
		return "A query matched more bodies than its cap, and the two sides kept different ones."
	case cause.HiddenState:
		return t.hidden()
	case cause.Unexamined:
		return "The server's record of these steps was not available, so no cause was proved."
	}
	return "The steps were run again with the server's data, but nothing made the error vanish."
}

func (t *teller) otherInput() string {
	for _, s := range t.Steps[1:] {
		for _, name := range t.intents {
			if s.True != nil && s.True[name] != s.Predicted[name] {
				return fmt.Sprintf(": step %d ran with %s = %s, not %s", s.Step, name,
					cmp.Or(t.word(name, s.True), number(s.True[name])), cmp.Or(t.word(name, s.Predicted), number(s.Predicted[name])))
			}
		}
	}
	return ""
}

// firstInput names the first input that a moment fits.
func (t *teller) firstInput(fits func(recording.Moment) bool) string {
	if at := slices.IndexFunc(t.episode.Moments, fits); at >= 0 {
		return fmt.Sprintf(": see step %d", t.Steps[at].Step)
	}
	return ""
}

func (t *teller) write() string {
	for at := 1; at < len(t.Steps); at++ {
		if fields := t.written(at); fields != 0 {
			return fmt.Sprintf("Room code, which no client runs, wrote %s at step %d.", list(t.names(fields)), t.Steps[at].Step)
		}
	}
	return "Room code, which no client runs, changed the body or its row."
}

func (t *teller) neighbour() string {
	n := t.episode.Nearest
	// The nearest may be a bystander, so it is told of only where no culprit was found.
	if n == nil || t.Culprit != nil {
		return ""
	}
	text := fmt.Sprintf(" The nearest was %s, %s away at step %d. ", n.Body, figure.Number(n.Distance), n.Step)
	if n.Misplaced == nil {
		return text + "It was out of the client's view."
	}
	return text + fmt.Sprintf("The client had placed it %s from its true position.", figure.Number(*n.Misplaced))
}

// force is the way that the server's body went from the client's, if the two parted in a position or a velocity.
func (t *teller) force() string {
	predicted := t.last().Predicted
	truth := slices.Clone(predicted)
	entry := -1
	for _, b := range t.tolerance.Bindings {
		if truth[b.Entry] -= b.Miss(predicted[b.Entry], t.episode.Sent[b.Field]); t.tolerance.Fields[b.Field].Name == t.Parted.Field {
			entry = b.Entry
		}
	}
	direction := layout.Direction(entry, predicted, truth)
	if direction == nil {
		return ""
	}
	t.Direction = (*[3]float64)(direction)
	return " It moves the body in the direction " + direction.String() + "."
}

func (t *teller) hidden() string {
	if t.Culprit != nil && t.Culprit.Variable == cause.Solver {
		return "The solver keeps contacts and impulses that no row holds, and the client's were not the server's. With the same on both sides, too little of the error is left to be its cause."
	}
	text := "The server's world held something that is not in its rows: given the same rows and inputs, a fresh world gets a different result."
	if len(t.Trials) > 0 && !t.Trials[0].Vanished {
		text = "The client's world held something that a rebase does not restore: given the same start and inputs, a fresh world predicts something else."
	} else if unmapped := t.unmapped(); len(unmapped) > 0 {
		return fmt.Sprintf("The schema does not map %s, so the rebase left the client's own value, which was not the server's.", list(unmapped))
	}
	if t.Culprit != nil && t.Culprit.Variable != "" {
		return text
	}
	var idle []string
	for i, field := range t.tolerance.Fields {
		if !slices.Contains(t.tolerance.IntentFields, i) && !slices.ContainsFunc(t.tolerance.Bindings, func(b layout.Binding) bool { return b.Field == i }) {
			idle = append(idle, field.Name)
		}
	}
	if len(idle) > 0 {
		text += fmt.Sprintf(" Fields that are not under `state`, and so are not restored: %s.", strings.Join(idle, ", "))
	}
	return text
}

// unmapped names the pose channels outside the schema in which the two sides began apart.
func (t *teller) unmapped() (names []string) {
	start := &t.episode.Moments[0]
	for channel, name := range layout.ChannelNames {
		if _, mapped := t.tolerance.Body[name]; !mapped && start.True != nil && start.True[channel] != start.Predicted[channel] {
			names = append(names, name)
		}
	}
	return names
}

func list(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
