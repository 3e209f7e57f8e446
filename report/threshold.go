package report

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
)

// Threshold is a limit on one figure and, once evaluated, how the run stood against it.
type Threshold struct {
	// Text is as the user wrote it.
	Text string `json:"text"`
	Path string `json:"path"`
	// Op is <, <=, >, >=, == or !=.
	Op string `json:"op"`
	// Limit and Value are in the figure's own unit.
	Limit   float64  `json:"limit"`
	Value   *float64 `json:"value"`
	Outcome Outcome  `json:"outcome"`
	// Reason explains an outcome that Value does not, or doubts the limit.
	Reason string `json:"reason,omitempty"`
}

// Outcome is how a run stood against a threshold.
type Outcome string

// The outcomes. Skipped is for a wall-clock figure in a virtual run.
const (
	Held      Outcome = "pass"
	Failed    Outcome = "fail"
	Undecided Outcome = "inconclusive"
	Skipped   Outcome = "skipped"
)

const maxThresholdBytes = 512

var (
	thresholdSyntax = regexp.MustCompile(`^([^<>=!]+?)\s*(<=|>=|==|!=|<|>)\s*([^<>=!]+)$`)
	limitSyntax     = regexp.MustCompile(`^([-+]?(?:\d+\.?\d*|\.\d+))(?:e([-+]?\d{1,3}))?\s*(%|\pL*)$`)
)

// ParseThreshold reads a limit such as "tick.overrun_rate < 0.1%" or
// "tick.work_ms.p99 <= 5ms". The path must lead to a number in a [Report].
func ParseThreshold(text string) (Threshold, error) {
	if len(text) > maxThresholdBytes {
		return Threshold{}, fmt.Errorf("a threshold is at most %d bytes long", maxThresholdBytes)
	}
	text = strings.TrimSpace(text)
	parts := thresholdSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Threshold{}, fmt.Errorf(`threshold %q: write a path, one of < <= > >= == !=, and a number, as in "tick.overrun_rate < 0.1%%"`, text)
	}
	route, err := findRoute(parts[1])
	if err != nil {
		return Threshold{}, fmt.Errorf("threshold %q: %w", text, err)
	}
	limit, err := parseLimit(strings.ToLower(parts[3]), route)
	if err != nil {
		return Threshold{}, fmt.Errorf("threshold %q: %w", text, err)
	}
	t := Threshold{Text: text, Path: route.String(), Op: parts[2], Limit: limit}
	if t.capsAShare(route) && limit > 1 {
		return Threshold{}, fmt.Errorf("threshold %q could never fail: its limit is %s; write a percentage, such as 5%%, or a fraction", text, figure.Percent(limit))
	}
	return t, nil
}

// capsAShare reports whether the threshold is an upper limit on a figure that runs from 0 to 1.
func (t Threshold) capsAShare(route route) bool {
	return strings.HasPrefix(t.Op, "<") && route.unit() == "%" && !strings.HasSuffix(t.Path, ".ratio")
}

// unitPowers gives, for each unit of a figure, the power of ten of each unit
// that a limit may be written in.
var unitPowers = map[string]map[string]int{
	"%":  {"%": -2},
	"ms": {"ns": -6, "us": -3, "µs": -3, "μs": -3, "ms": 0, "s": 3},
	"s":  {"ms": -3, "s": 0},
	"mb": {"kb": -3, "mb": 0, "gb": 3},
}

func parseLimit(text string, route route) (float64, error) {
	if truth := slices.Index([]string{"false", "true"}, text); truth >= 0 && route.isFlag() {
		return float64(truth), nil
	}
	parts := limitSyntax.FindStringSubmatch(text)
	if parts == nil {
		return 0, fmt.Errorf("%q is not a number; write one such as 0.25, 0.1%% or 5ms", text)
	}
	power, fits := unitPowers[route.unit()][parts[3]]
	if !fits && parts[3] != "" {
		advice := "write a plain number"
		if route.unit() != "" {
			advice += " or use " + route.unit()
		}
		return 0, fmt.Errorf("%s is not measured in %q; %s", route, parts[3], advice)
	}
	// The unit moves the exponent, because 0.07/100 is not the float nearest 0.0007.
	exponent, _ := strconv.Atoi(parts[2])
	limit, err := strconv.ParseFloat(fmt.Sprintf("%se%d", parts[1], exponent+power), 64)
	if err != nil {
		return 0, fmt.Errorf("%q is too large", text)
	}
	return limit, nil
}

func (t Threshold) holds(value float64) bool {
	switch t.Op {
	case "<":
		return value < t.Limit
	case "<=":
		return value <= t.Limit
	case ">":
		return value > t.Limit
	case ">=":
		return value >= t.Limit
	case "==":
		return value == t.Limit
	default:
		return value != t.Limit
	}
}

// Evaluate returns a threshold with its value and outcome in this report.
func (r *Report) Evaluate(t Threshold) Threshold {
	t.Value, t.Outcome, t.Reason = nil, Undecided, ""
	route, err := findRoute(t.Path)
	if err != nil {
		t.Reason = err.Error()
		return t
	}
	value, measured := route.read(r)
	if !measured {
		t.Outcome, t.Reason = r.withoutFigure(t, route)
		return t
	}
	t.Value, t.Outcome = &value, Failed
	if t.holds(value) {
		t.Outcome = Held
	}
	if t.capsAShare(route) && t.Limit == 1 && !strings.HasSuffix(t.Text, "%") {
		t.Reason = "the limit is 100%; did you mean 1%?"
	}
	if trace := r.Trace; trace != nil && !trace.Exact && trace.LongestWrongS > correctedWithinS && t.Outcome == Held && strings.HasPrefix(t.Op, "<") && r.sizesMispredictions(route) {
		t.Outcome = Undecided
		t.Reason = fmt.Sprintf("a body stayed wrong for %s s, which counts once and by its first line; see trace.widest_gap", figure.Number(trace.LongestWrongS))
	}
	if parts := r.partOfMixed(route); parts > 0 && t.changesWithin(value, value+parts) {
		t.Outcome, t.Reason = Undecided, fmt.Sprintf("it is also a part of %.0f mixed mispredictions, which could change this", parts)
	} else if unexamined := r.unexaminedBeside(route); unexamined > 0 && t.changesWithin(value, value+parts+unexamined) {
		t.Outcome = Undecided
		t.Reason = fmt.Sprintf("%.0f unexamined mispredictions could change this; raise diagnosis.per_second", unexamined)
		if r.Mode == Live {
			t.Reason += " or use --virtual"
		}
		if corrections, _ := route.within(r); r.lacksTruth() && corrections.Causes[string(cause.Unknown)] > 0 {
			t.Reason = fmt.Sprintf("%.0f mispredictions of unknown cause could change this", unexamined)
		}
	}
	return t
}

// changesWithin reports whether the whole numbers from low to high differ in outcome.
func (t Threshold) changesWithin(low, high float64) bool {
	nearest := min(max(math.Round(t.Limit), low), high)
	return t.holds(low) != t.holds(high) || t.holds(low) != t.holds(nearest)
}

// withoutFigure decides a threshold whose figure is null.
func (r *Report) withoutFigure(t Threshold, route route) (Outcome, string) {
	if r.Mode == Virtual && route.needsWallClock(r.Tick != nil && r.Tick.Modelled) {
		return Skipped, "a virtual run has no wall clock"
	}
	if corrections, rest := route.within(r); corrections != nil && corrections.Judged > 0 && corrections.Count == 0 &&
		(rest == "distance" || rest == "jump") && t.holds(0) {
		return Held, "nothing was mispredicted"
	}
	return Undecided, "not measured"
}

// correctedWithinS is longer than any correction takes to reach a client.
const correctedWithinS = 2

// sizesMispredictions reports whether a route leads to how many there were, or how large.
func (r *Report) sizesMispredictions(route route) bool {
	corrections, rest := route.within(r)
	return corrections != nil && (rest == "count" || rest == "rate" || rest == "distance")
}

// partOfMixed returns how many mixed mispredictions have the cause that a route names among theirs.
func (r *Report) partOfMixed(route route) float64 {
	if corrections, rest := route.within(r); corrections != nil && rest == "causes" {
		return float64(corrections.Mixed[route[len(route)-1].name])
	}
	return 0
}

// lacksTruth reports whether there was no account of the server's steps, which alone can rule a cause out.
func (r *Report) lacksTruth() bool {
	return r.Mode == Traced || slices.Contains(r.ServerLacks, "truth")
}

// unexaminedBeside returns how many mispredictions might yet belong to the cause that a route names.
func (r *Report) unexaminedBeside(route route) float64 {
	corrections, rest := route.within(r)
	if corrections == nil || rest != "causes" && rest != "mixed" || route[len(route)-1].name == unexamined {
		return 0
	}
	open := corrections.Causes[unexamined]
	if unknown := string(cause.Unknown); r.lacksTruth() && route[len(route)-1].name != unknown {
		open += corrections.Causes[unknown]
	}
	return float64(open)
}

// ValueText writes the value in the figure's unit, with as many digits as it
// takes to stay on the right side of the limit.
func (t Threshold) ValueText() string {
	route, err := findRoute(t.Path)
	if t.Value == nil || err != nil {
		return "not measured"
	}
	if route.isFlag() {
		return strconv.FormatBool(*t.Value != 0)
	}
	scale, unit := 1.0, map[string]string{"%": "%", "ms": " ms", "s": " s", "mb": " MB"}[route.unit()]
	if unit == "%" {
		scale = 100
	}
	text := figure.Number(*t.Value * scale)
	limit := figure.Number(t.Limit * scale)
	for digits := 4; text == limit && *t.Value != t.Limit && digits <= 17; digits++ {
		text, limit = strconv.FormatFloat(*t.Value*scale, 'g', digits, 64), strconv.FormatFloat(t.Limit*scale, 'g', digits, 64)
	}
	return text + unit
}
