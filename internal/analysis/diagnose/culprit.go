package diagnose

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/evidence"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

// focus narrows a swap to a part of it. Its zero value leaves each swap whole.
type focus struct {
	// entries, if set, are the only ones of a starting state that are taken from the server.
	entries []entry
	// omits says that a write to a field of the subject is left out. A step of anyStep stands for all.
	omits func(step int64, field int) bool
	// blend, if set, takes only some of the other bodies from the server.
	blend *blend
	// freshened are the slots of the predicted bodies that are put back on the case's record ahead of each step.
	freshened []int
}

// entry is one number of a predicted body's vector.
type entry struct {
	body  *evidence.Body
	index int
}

func (f *focus) takes(b *evidence.Body, index int) bool {
	return f.entries == nil || slices.Contains(f.entries, entry{b, index})
}

var plainMessages = map[cause.Kind]string{
	cause.BotLag:        "a bot itself sent its input too late",
	cause.TickOffset:    "the server applied each input one step away from the one it was meant for",
	cause.QueryCap:      "a query matched more bodies than its cap, and the two sides kept different ones",
	cause.DroppedInput:  "the server ran no step for an input",
	cause.RepeatedInput: "the server ran a step with no new input",
	cause.OtherBody:     "the server gave another's body more or fewer steps than the client did",
}

// plainCulprit is for a cause that has nothing smaller to name. It is nil for any other.
func plainCulprit(kind cause.Kind, parts []cause.Kind) *cause.Culprit {
	message := plainMessages[kind]
	if kind == cause.Mixed {
		message = "only these together explain it: " + strings.ReplaceAll(strings.Trim(fmt.Sprint(parts), "[]"), " ", ", ")
	}
	if message == "" {
		return nil
	}
	return &cause.Culprit{Cause: kind, Message: message}
}

// nameCulprit narrows the swap that proved the cause. It leaves other bodies to
// [NameBody] and variables to a [Tracer], since both can be slow.
func (e *exam) nameCulprit() {
	proved := len(e.Trials)
	switch e.Cause {
	case cause.Precision:
		e.nameRounded()
	case cause.HiddenState:
		if e.proved == unmapped {
			e.nameUnmapped()
		}
	case cause.PerFrame:
		e.nameUpdatedField()
	case cause.ServerWrite:
		e.nameWriter()
	case cause.ServerOnly:
		e.nameFirstToPart()
	case cause.OtherBody:
		// It may turn out to be an overflow, and a cause cannot wait. Nor can the saved worlds.
		if e.beneath != nil {
			e.nameOtherBeneath()
		} else if e.othersOverflow() {
			e.nameOtherBody()
		}
	case cause.Timestep:
		e.blame(cause.Culprit{}, "the client steps %.6g ms and the server %.6g ms", e.Case.Timestep*1000, float64(e.game.Timestep)*1000)
	case cause.LateInput:
		then := ""
		if e.game.Scenario.Server.MissingInput == "idle" {
			then = ", so it let the player idle; try server.missing_input: repeat"
		}
		e.blame(cause.Culprit{}, "a bot's input had not reached the server in time%s", then)
	default:
		e.Culprit = plainCulprit(e.Cause, e.Parts)
	}
	e.Trials = e.Trials[:proved]
}

func (e *exam) blame(culprit cause.Culprit, format string, args ...any) {
	culprit.Cause, culprit.Message = e.Cause, fmt.Sprintf(format, args...)
	e.Culprit = &culprit
}

// narrowedTo keeps the last trial in which the error vanished as the proof of the culprit.
func (e *exam) narrowedTo(format string, args ...any) {
	for _, trial := range slices.Backward(e.Trials) {
		if trial.Vanished && len(trial.Swaps) > 0 {
			trial.Swaps = []string{"only " + fmt.Sprintf(format, args...)}
			e.Narrowed = &trial
			return
		}
	}
}

// culpritIn starts the culprit of a body's field, which may be empty.
func culpritIn(collection *layout.Collection, id, field string) cause.Culprit {
	// A row that a bot's step made never has its id again, so it is counted as the bot's own body is.
	maker, _ := engine.SpawnedBy(collection, id)
	return cause.Culprit{Body: engine.BodyName(collection.Name, id), Field: field, Owned: collection.Owned || maker != ""}
}

func (e *exam) subjectsCulprit(field string) cause.Culprit {
	return culpritIn(e.tolerance.Collection, e.subject.ID, field)
}

// maxNeeded ends the narrowing of a swap that needs many of its parts.
const maxNeeded = 6

// fewest returns the items without any of which the rest are not enough, in their
// order. All of them must be enough, and none not. The likeliest go first.
func fewest[T any](items []T, enough func([]T) bool) []T {
	var needed []T
	for len(items) > 0 {
		if len(needed) == maxNeeded {
			return slices.Concat(items, needed)
		}
		last := 0
		if len(items) > 1 && !enough(slices.Concat(items[:1], needed)) {
			last = 1 + sort.Search(len(items)-2, func(i int) bool { return enough(slices.Concat(items[:i+2], needed)) })
		}
		needed, items = slices.Insert(needed, 0, items[last]), items[:last]
		if len(items) > 0 && enough(needed) {
			break
		}
	}
	return needed
}

// narrowStart returns the first of the fewest entries that a swap of the starting state needs.
func (e *exam) narrowStart(swap swaps) entry {
	var differing []entry
	for i := range e.Case.Bodies {
		// The subject's are the likeliest.
		b := &e.Case.Bodies[(e.Case.Subject+i)%len(e.Case.Bodies)]
		if b.Vectors == nil {
			continue
		}
		for index, value := range e.start(b, swap) {
			if value != b.Vectors[e.index(e.From)][index] {
				differing = append(differing, entry{b, index})
			}
		}
	}
	defer func() { e.entries = nil }()
	return fewest(differing, func(some []entry) bool {
		e.entries = some
		return e.try(swap)
	})[0]
}

func (e *exam) nameRounded() {
	found := e.narrowStart(unrounded)
	collection := e.collection(found.body)
	culprit := culpritIn(collection, found.body.ID, collection.EntryName(found.index))
	binding := bindingOf(collection, found.index)
	e.narrowedTo("%s of %s as the server had it", culprit.Field, culprit.Body)
	if value := e.shown(found.body, e.From)[found.index]; binding.Clamps(value) {
		e.blameOverflow(culprit, binding, value)
	} else {
		e.blame(culprit, "%s of %s is rounded to %s on the wire", culprit.Field, culprit.Body, aType(binding.Type))
	}
}

func (e *exam) blameOverflow(culprit cause.Culprit, binding *layout.Binding, value float64) {
	e.Cause, culprit.Value = cause.Overflow, value
	e.blame(culprit, "%s of %s is %.10g in %s, so the client gets %.10g", culprit.Field, culprit.Body, value, aType(binding.Type), binding.Round(value))
}

func aType(t world.Type) string {
	if strings.HasPrefix(string(t), "i") || strings.HasPrefix(string(t), "f") {
		return "an " + string(t)
	}
	return "a " + string(t)
}

// bindingOf returns the binding of a vector's entry, or nil.
func bindingOf(collection *layout.Collection, entry int) *layout.Binding {
	if at := slices.IndexFunc(collection.Bindings, func(b layout.Binding) bool { return b.Entry == entry }); at >= 0 {
		return &collection.Bindings[at]
	}
	return nil
}

func (e *exam) nameUnmapped() {
	found := e.narrowStart(unmapped)
	culprit := culpritIn(e.collection(found.body), found.body.ID, "")
	culprit.Variable = layout.ChannelNames[found.index]
	e.narrowedTo("%s of %s as the server had it", culprit.Variable, culprit.Body)
	e.blame(culprit, "the schema does not map %s of %s, so a rebase does not restore it", culprit.Variable, culprit.Body)
}

// nameFirstToPart names the field in which the server's build first leaves the client's.
func (e *exam) nameFirstToPart() {
	var first *layout.Binding
	var client, server layout.Vector
	for step := e.From + 1; step <= e.Case.Step && first == nil; step++ {
		client, server = e.subject.Vectors[e.index(step)], e.fact(step, e.subject.Serial).After
		most := 0.0
		for i, gap := range e.gapsOf(client, e.rowOf(server)) {
			b := &e.tolerance.Bindings[i]
			rounding := min(e.tolerance.Limits[i], b.LastBits(server[b.Entry]))
			if excess := gap / e.tolerance.Limits[i]; gap > rounding && excess > most {
				first, most = b, excess
			}
		}
	}
	if first == nil {
		e.blame(e.subjectsCulprit(""), "the server's build of the world does something that the client's does not")
		return
	}
	culprit := e.subjectsCulprit(e.tolerance.Fields[first.Field].Name)
	e.blame(culprit, "%s of %s parts first in the server's build%s", culprit.Field, culprit.Body, hint(first.Entry, client, server))
}

// hint says what the way in which two vectors differ in an entry suggests.
func hint(entry int, client, server layout.Vector) string {
	if direction := layout.Direction(entry, client, server); direction != nil {
		return cause.InDirection + direction.String()
	}
	if unit := TurnApart(client[entry], server[entry]); unit != "" {
		return "; the two values are a whole turn apart, so give the field the type " + unit
	}
	return ""
}

// TurnApart returns the type of angle in which two values are a whole turn apart, if there is one.
func TurnApart(a, b float64) string {
	for unit, turn := range map[string]float64{"degrees": 360, "radians": 2 * math.Pi} {
		if math.Abs(math.Abs(a-b)-turn) < turn/1000 {
			return unit
		}
	}
	return ""
}
