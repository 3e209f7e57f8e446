package cause

import (
	"cmp"
	"slices"
)

// Owner says whose a cause is. It is empty where nothing was proved.
type Owner string

// The owners.
const (
	// Game is a fault to fix, and Design is inherent in prediction.
	Game      Owner = "game"
	Design    Owner = "design"
	Network   Owner = "network"
	Generator Owner = "generator"
)

// Remedy is what to do about a cause.
type Remedy struct {
	Owner  Owner
	Advice string
}

// String leads with the owner. A fault of the game stands out.
func (r Remedy) String() string {
	switch r.Owner {
	case "":
		return r.Advice
	case Game:
		return "FIX: " + r.Advice
	default:
		return string(r.Owner) + ": " + r.Advice
	}
}

var remedies = map[Kind]Remedy{
	LateInput:   {Network, "raise prediction.input_margin and input_redundancy"},
	BotLag:      {Generator, "the bots ran late; use fewer bots, or --virtual"},
	OtherBody:   {Design, "predict the bodies that it touches, or soften contact"},
	ServerWrite: {Design, "move the room code that changes it into the step"},
	ServerOnly:  {Game, "give the client the force that only the server has"},
	Timestep:    {Game, "step the client with exactly the server's dt"},
	TickOffset:  {Game, "apply each input at the same step on both sides"},
	Precision:   {Game, "send the field as f64, or set prediction.epsilon.FIELD"},
	QueryCap:    {Game, "narrow the query, or sort its hits before the cap"},
	HiddenState: {Game, "add everything that the world remembers to the schema"},
	Overflow:    {Game, "give the field a type that holds its values"},
	PerFrame:    {Game, "move that work from update into the step"},
	Mixed:       {"", "only several causes together explain these"},
	Unknown:     {"", "none of the known causes explains these"},
	Unexamined:  {"", "to examine more, raise diagnosis.per_second"},

	DroppedInput:  {Design, "the server skipped an input: queue and apply each"},
	RepeatedInput: {Design, "the server reused an input: apply each only once"},
	ServerSide:    {Design, "the server's own rule: share it, or accept it"},
}

// For returns the remedy for a cause that a run found.
func For(cause Kind) Remedy { return remedies[cause] }

// Ranked is a cause that occurred.
type Ranked struct {
	Name  Kind
	Count int64
	// Share is of those that were examined, and nil for those that were not.
	Share *float64
	Remedy
}

// Setting is what decides a cause's advice, besides its name.
type Setting struct {
	// Traced says that the causes come from traces, which nothing re-steps.
	Traced bool
	// Numbered says that inputs name their steps, so that one which comes late is lost.
	Numbered bool
	// Variables has that of each cause's commonest culprit.
	Variables map[Kind]string
}

// SettingOf is that of a report with these settings, before its culprits are known.
func SettingOf(traced bool, settings map[string]string) Setting {
	return Setting{Traced: traced, Numbered: settings["server.inputs"] == "", Variables: map[Kind]string{}}
}

// For is the remedy for a cause in this setting.
func (s Setting) For(cause Kind) Remedy {
	remedy := For(cause).Given(s.Variables[cause])
	switch {
	case s.Traced && cause == Unknown:
		remedy.Advice = "traces cannot show the cause; run the world itself to find it"
	case !s.Traced && s.Numbered && cause == DroppedInput:
		remedy.Advice = "the input was late or skipped: raise prediction.input_margin"
	}
	return remedy
}

// Examined is the size of the sample that some counts of causes come from. A cause's share is of that.
func Examined(counts map[string]int64) (examined int64) {
	for name, count := range counts {
		if Kind(name) != Unexamined {
			examined += count
		}
	}
	return examined
}

// Rank returns the causes that occurred, commonest first, with the unexamined last.
func Rank(counts map[string]int64, in Setting) (ranked []Ranked) {
	examined := Examined(counts)
	for name, count := range counts {
		cause := Ranked{Name: Kind(name), Count: count, Remedy: in.For(Kind(name))}
		if cause.Name != Unexamined {
			cause.Share = new(float64(count) / float64(max(examined, 1)))
		}
		if count > 0 {
			ranked = append(ranked, cause)
		}
	}
	weight := func(c Ranked) int64 {
		if c.Name == Unexamined {
			return 0
		}
		return c.Count
	}
	slices.SortFunc(ranked, func(a, b Ranked) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a.Name, b.Name)) })
	return ranked
}
