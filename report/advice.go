package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"simulate.example/simulate/internal/figure"
	"simulate.example/simulate/internal/measure"
)

// Cause is one cause's part in some mispredictions, and what to do about it.
type Cause struct {
	Name  string
	Count int64
	Share float64
	// Owner says whose it is: "game" (a fault to fix), "network", "design"
	// (inherent in prediction), "generator", or "" where nothing was proved.
	Owner  string
	Advice string
}

var advice = map[measure.Cause]Cause{
	measure.LateInput:   {Owner: "network", Advice: "raise prediction.input_margin or input_redundancy"},
	measure.BotLag:      {Owner: "generator", Advice: "a bot sent late: use fewer bots, or --virtual"},
	measure.OtherBody:   {Owner: "design", Advice: "another body's move: predict it, or soften contact"},
	measure.ServerWrite: {Owner: "design", Advice: "room code wrote it: move that rule into the step"},
	measure.ServerOnly:  {Owner: "game", Advice: "give the client the force that only the server has"},
	measure.Timestep:    {Owner: "game", Advice: "step the client with exactly the server's dt"},
	measure.TickOffset:  {Owner: "game", Advice: "the two sides number their steps one apart"},
	measure.Precision:   {Owner: "game", Advice: "send a wider type, or raise epsilon"},
	measure.QueryCap:    {Owner: "game", Advice: "narrow the query, or sort its hits before the cap"},
	measure.HiddenState: {Owner: "game", Advice: "put all that the step remembers in the schema"},
	measure.Mixed:       {Advice: "only several causes together explain these"},
	measure.Unknown:     {Advice: "no re-step made the error vanish"},
	measure.Unexamined:  {Advice: "not examined: see diagnosis.per_second"},
}

// RankedCauses returns the causes that occurred, commonest first, with the unexamined last.
func (c *Corrections) RankedCauses() []Cause {
	var ranked []Cause
	for _, name := range ranking(c.Causes, func(count int64) float64 { return float64(count) }) {
		if count := c.Causes[name]; count > 0 {
			cause := advice[measure.Cause(name)]
			cause.Name, cause.Count, cause.Share = name, count, float64(count)/float64(max(c.Count, count))
			ranked = append(ranked, cause)
		}
	}
	if i := slices.IndexFunc(ranked, func(c Cause) bool { return c.Name == unexamined }); i >= 0 {
		last := ranked[i]
		ranked = append(slices.Delete(ranked, i, i+1), last)
	}
	return ranked
}

// ranking returns a table's names, heaviest first.
func ranking[T any](table map[string]T, weight func(T) float64) []string {
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int {
		return cmp.Or(cmp.Compare(weight(table[b]), weight(table[a])), cmp.Compare(a, b))
	})
}

// NextCommand suggests what to run after reading the report.
func (r *Report) NextCommand() string {
	if r.Mode == Traced {
		return "simulate analyze --help"
	}
	if r.Scenario == "" {
		return "simulate --help"
	}
	scenario := r.asRun()
	remote, ownLoop := r.Machine.remoteFlags()
	run := "simulate " + scenario
	again := run + remote
	if r.Mode == Virtual {
		again += " --virtual"
	}
	switch m := r.Mispredictions; {
	case r.Verdict == WorldFault:
		return "simulate check " + scenario
	case r.Verdict == Unreachable && ownLoop:
		return again
	case r.Verdict == Unreachable:
		return "simulate serve " + scenario + " --listen 127.0.0.1:0"
	case r.Validity.Starved:
		return run + " --virtual"
	case r.Shard != nil:
		return "simulate report RUN...   (one folder for each shard)"
	case r.Capacity != nil:
		return fmt.Sprintf("%s --bots %d --out run%s", run, max(r.Capacity.Bots, 1), remote)
	case r.Bots.Requested == 0 || r.Verdict == Interrupted:
		return again
	case r.Tick != nil && r.Tick.Spiral && !ownLoop:
		return again + " --set server.max_passes=4"
	case m != nil && m.Count > 0 && r.Dir != "" && r.Recorded && !ownLoop:
		return "simulate explain " + shellWord(r.Dir)
	case r.Dir == "" && (r.Verdict != Pass || m != nil && m.Count > 0):
		return again + " --out run"
	case r.Verdict != Pass:
		return "simulate report " + shellWord(r.Dir) + " --json"
	default:
		return "simulate capacity " + scenario + remote
	}
}

// remoteFlags are those that reach the run's server again. ownLoop says that the server is a studio's own.
func (m *Machine) remoteFlags() (flags string, ownLoop bool) {
	if m == nil || m.Server == "" {
		return "", false
	}
	flags = " --server " + shellWord(m.Server)
	if m.Adapter != "" {
		flags += " --adapter " + shellWord(m.Adapter)
	}
	if m.Probe != "" {
		flags += " --probe " + shellWord(m.Probe)
	}
	if m.Adapter == "" || m.Probe != "" {
		flags += " --fingerprint FINGERPRINT"
	}
	return flags, m.Adapter != "" || m.Probe != ""
}

// asRun is the scenario and the flags that changed it.
func (r *Report) asRun() string {
	words := []string{shellWord(r.Scenario)}
	for _, override := range r.Overrides {
		if key, value, _ := strings.Cut(override, "="); key == "bots" || key == "duration" || key == "seed" {
			words = append(words, "--"+key, shellWord(value))
		} else {
			words = append(words, "--set", shellWord(override))
		}
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w./:@+][\w./:@+=,%-]*$`)

// shellWord quotes a name so that a shell takes it as one word of text.
func shellWord(name string) string {
	if name = figure.Clean(name); strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
