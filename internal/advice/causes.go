// Package advice words what to do next: about each cause, and as a command to
// type. It knows no report.
package advice

import (
	"cmp"
	"slices"

	"simulate.example/simulate/internal/measure"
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

var remedies = map[measure.Cause]Remedy{
	measure.LateInput:   {Network, "raise prediction.input_margin or input_redundancy"},
	measure.BotLag:      {Generator, "a bot sent late: use fewer bots, or --virtual"},
	measure.OtherBody:   {Design, "another body's move: predict it, or soften contact"},
	measure.ServerWrite: {Design, "room code wrote it: move that rule into the step"},
	measure.ServerOnly:  {Game, "give the client the force that only the server has"},
	measure.Timestep:    {Game, "step the client with exactly the server's dt"},
	measure.TickOffset:  {Game, "the two sides number their steps one apart"},
	measure.Precision:   {Game, "send the field as f64, or set prediction.epsilon.FIELD"},
	measure.QueryCap:    {Game, "narrow the query, or sort its hits before the cap"},
	measure.HiddenState: {Game, "put all that the step remembers in the schema"},
	measure.Mixed:       {"", "only several causes together explain these"},
	measure.Unknown:     {"", "no re-step made the error vanish"},
	measure.Unexamined:  {"", "not examined: see diagnosis.per_second"},
}

// For returns the remedy for a cause that a run found.
func For(cause measure.Cause) Remedy { return remedies[cause] }

// Cause is a cause that occurred.
type Cause struct {
	Name  measure.Cause
	Count int64
	Remedy
}

// Rank returns the causes that occurred, commonest first, with the unexamined
// last. Traced says that they come from traces, which nothing re-steps.
func Rank(counts map[string]int64, traced bool) (ranked []Cause) {
	for name, count := range counts {
		cause := Cause{measure.Cause(name), count, For(measure.Cause(name))}
		if traced && cause.Name == measure.Unknown {
			cause.Advice = "the traces prove no cause; a run of the world itself can"
		}
		if count > 0 {
			ranked = append(ranked, cause)
		}
	}
	weight := func(c Cause) int64 {
		if c.Name == measure.Unexamined {
			return 0
		}
		return c.Count
	}
	slices.SortFunc(ranked, func(a, b Cause) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a.Name, b.Name)) })
	return ranked
}
