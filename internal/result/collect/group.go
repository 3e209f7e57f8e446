package collect

import (
	"math"
	"math/bits"
	"slices"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// group is what a cohort, or all bots, measured.
type group struct {
	own, others     corrections
	spawns          spawns
	rollbacks       rollbacks
	network         network
	inputs          inputs
	steps, replayed int64
	// predicted and actual are in whole parts of a unit, because a sum of
	// floats would depend on its order.
	predicted, actual int64
}

const partsPerUnit = 1e6

func parts(units float64) int64 {
	return int64(math.Round(min(max(finite(units), -1e12), 1e12) * partsPerUnit))
}

func newGroup() group {
	empty := corrections{distance: histogram{geometry: distances}, jump: histogram{geometry: distances}}
	return group{own: empty, others: empty, spawns: spawns{corrections: empty}, network: newNetwork(durations), inputs: newInputs()}
}

func (g *group) corrections(own bool) *corrections {
	if own {
		return &g.own
	}
	return &g.others
}

func (g *group) addSnapshot(snapshot *measure.Snapshot) {
	g.network.addSnapshot(snapshot)
	g.inputs.addSnapshot(snapshot)
	g.own.judged += int64(snapshot.Own)
	g.spawns.addCounts(&snapshot.Spawns)
	g.rollbacks.add(&snapshot.Rollback)
	g.others.judged += int64(snapshot.Others)
	g.predicted += parts(snapshot.Predicted)
	g.actual += parts(snapshot.Actual)
}

func (g *group) mispredictions(out sheet, schema *layout.Schema) *report.Mispredictions {
	return &report.Mispredictions{
		Corrections: g.own.figures(out, schema.Owned),
		Others:      g.others.figures(out.under("others"), predictedIn(schema)),
		Spawns:      g.spawns.figures(out.under("spawns"), schema),
		Rollback:    g.rollbacks.figures(out),
		Bias:        bias(g.predicted, g.actual),
		Steps:       new(g.steps), Replayed: new(g.replayed),
	}
}

func predictedIn(schema *layout.Schema) (predicted []*layout.Collection) {
	for _, collection := range schema.Collections {
		if collection.Predicted {
			predicted = append(predicted, collection)
		}
	}
	return predicted
}

func bias(predicted, actual int64) report.Bias {
	return report.Bias{Ratio: verdict.Ratio(predicted, actual), Predicted: float64(predicted) / partsPerUnit, Actual: float64(actual) / partsPerUnit}
}

// score is the least that is kept of some bodies' mispredictions.
type score struct {
	judged, count int64
	causes        causes
}

type corrections struct {
	score
	distance, jump histogram
	snaps          int64
	fields         map[string]int64
	mixed          causes
	culprits       culprits
}

func (c *corrections) add(m *measure.Misprediction) {
	c.count++
	if hasPosition(m.Collection) {
		c.distance.add(m.Distance)
		c.jump.add(m.Jump)
	}
	if m.Snapped {
		c.snaps++
	}
	if c.fields == nil {
		c.fields = map[string]int64{}
	}
	for mask := m.Fields; mask != 0; mask &= mask - 1 {
		c.fields[m.Collection.Fields[bits.TrailingZeros64(mask)].Name]++
	}
}

// hasPosition is false for a collection whose distances are not measured.
func hasPosition(c *layout.Collection) bool {
	return slices.ContainsFunc(c.Bindings, func(b layout.Binding) bool { return b.Entry <= layout.Z })
}

func (c *corrections) diagnose(d measure.Diagnosis) {
	c.causes.add(d.Cause, d.Withdrawn)
	if d.Culprit != nil {
		c.culprits.diagnose(*d.Culprit, d.Withdrawn)
	}
	if d.Cause == cause.Mixed {
		for _, part := range d.Parts {
			c.mixed.add(part, d.Withdrawn)
		}
	}
}

// figures lists every field and cause that could have occurred, so that one which did not reads 0.
func (c *corrections) figures(out sheet, judged []*layout.Collection) report.Corrections {
	figures := report.Corrections{
		Judged: c.judged, Count: c.count, Snaps: new(c.snaps),
		Distance: out.spread("distance", &c.distance), Jump: out.spread("jump", &c.jump),
		Fields: map[string]int64{}, Causes: c.listed(), Culprits: c.culprits.list(),
	}
	for _, collection := range judged {
		for _, binding := range collection.Bindings {
			figures.Fields[collection.Fields[binding.Field].Name] = 0
		}
	}
	for name, count := range c.fields {
		figures.Fields[name] = count
	}
	if len(c.mixed) > 0 {
		figures.Mixed = c.mixed.named()
	}
	return *verdict.Derive(&figures, out.report)
}

// causes counts proved causes.
type causes map[cause.Kind]int64

func (c *causes) add(kind cause.Kind, withdrawn bool) {
	if kind == cause.Unexamined {
		return
	}
	if *c == nil {
		*c = causes{}
	}
	if !withdrawn {
		(*c)[kind]++
	} else if (*c)[kind]--; (*c)[kind] == 0 {
		delete(*c, kind)
	}
}

func (c causes) named() map[string]int64 {
	named := make(map[string]int64, len(c)+1)
	for cause, count := range c {
		named[string(cause)] = count
	}
	return named
}

// listed is occurred, with 0 for every other cause.
func (s *score) listed() map[string]int64 {
	named := s.occurred()
	for _, cause := range cause.All {
		named[string(cause)] += 0
	}
	return named
}

// occurred returns the proved causes, and the rest of the count as unexamined.
func (s *score) occurred() map[string]int64 {
	named, rest := s.causes.named(), s.count
	for _, count := range named {
		rest -= count
	}
	if rest > 0 {
		named[string(cause.Unexamined)] = rest
	}
	return named
}
