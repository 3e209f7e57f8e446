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
	Remedy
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

// Rank returns the causes that occurred, commonest first, with the unexamined
// last. Traced says that they come from traces, which nothing re-steps.
func Rank(counts map[string]int64, traced bool) (ranked []Ranked) {
	for name, count := range counts {
		cause := Ranked{Kind(name), count, For(Kind(name))}
		if traced && cause.Name == Unknown {
			cause.Advice = "traces cannot show the cause; run the world itself to find it"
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
