package analyze

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"simulate.example/simulate/internal/analysis/infer"
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/report"
)

const leastJudgedShare = 0.9

// positions is the mask of x, y and z.
const positions = 1<<layout.X | 1<<layout.Y | 1<<layout.Z

func (a *analysis) report() *report.Report {
	var end time.Duration
	if a.judged > 0 {
		end = a.game.Timestep.Due(a.last - a.origin + 1)
	}
	a.recorder.End(end)
	rep := a.recorder.Report(end)
	rep.Mode, rep.Settings, rep.Progress.DurationS = report.Traced, a.settings(), end.Seconds()
	rep.Scenario = a.client.name + " against " + a.server.name
	rep.Digest = report.Text(fmt.Sprintf("%x", a.digest.Sum(nil)[:8]))
	rep.Notes = a.notes()
	rep.Validity = report.Validity{Judged: a.judged, Judgeable: a.judged + a.unjudged, Doubts: a.doubts()}
	if a.judged > 0 {
		rep.Trace = &report.Trace{Exact: !a.rough, WrongLines: a.wrong, LongestWrongS: a.game.Timestep.Due(a.longestWrong).Seconds()}
		if a.worst != nil {
			rep.Trace.WidestGap = a.worst.Distance
		}
	}
	dropUnseen(rep)
	if m := rep.Mispredictions; m != nil {
		for _, name := range a.judge.columns.named(a.shared) {
			m.Fields[name] += 0
		}
		if a.model != nil {
			m.Culprits = infer.Culprits(a.model.findings, a.judge.timestep)
			maps.DeleteFunc(m.Causes, func(name string, _ int64) bool { return m.Count > 0 && slices.Contains(cause.Unseen, cause.Kind(name)) })
		}
	}
	return rep
}

// dropUnseen removes what the recorder takes for granted in a run, and no trace shows.
func dropUnseen(rep *report.Report) {
	rep.Network, rep.Cohorts, rep.WorstBots = nil, nil, nil
	for i := range rep.Timeline {
		rep.Timeline[i].Network = nil
	}
	if m := rep.Mispredictions; m != nil {
		m.Jump, m.Snaps, m.Others.Snaps, m.Steps, m.Replayed = report.Spread{}, nil, nil, nil, nil
	}
	const kept = "mispredictions.distance"
	maps.DeleteFunc(rep.Curves, func(path string, _ []report.CurvePoint) bool { return path != kept })
	maps.DeleteFunc(rep.Histograms, func(path string, _ report.Histogram) bool { return path != kept })
}

func (a *analysis) doubts() []string {
	for _, r := range []*trace{a.client, a.server} {
		if r.lines == 0 {
			return []string{fmt.Sprintf("nothing was judged: %s has no lines", r.name)}
		}
	}
	switch {
	case a.judged == 0:
		return []string{"nothing was judged: the two traces have no step, body and field in common"}
	case float64(a.judged) < leastJudgedShare*float64(a.judged+a.unjudged):
		return []string{fmt.Sprintf("the server's trace has no match for %s of the client's trace: is it cut short, or does it name bodies differently?",
			figure.Plural(a.unjudged, "line"))}
	case a.shared&positions == 0 && a.lone&positions != 0:
		return []string{fmt.Sprintf("no position was judged, so every distance reads 0: only one side wrote %s", strings.Join(a.judge.columns.named(a.lone&positions), ", "))}
	}
	return nil
}

func (a *analysis) notes() (notes []string) {
	note := func(format string, values ...any) { notes = append(notes, fmt.Sprintf(format, values...)) }
	if a.judged > 0 {
		note("judged %s of the client's %s and the server's %s, in steps %d to %d, on %s", figure.Count(a.judged), figure.Plural(a.client.lines, "line"),
			figure.Count(a.server.lines), a.first, a.last, strings.Join(a.judge.columns.named(a.shared), ", "))
	}
	if p := a.worst; p != nil {
		note("%s past epsilon; the widest gap is %s, for body %s at step %d (%s:%d, %s:%d)", figure.Plural(a.wrong, "line"), figure.Number(p.Distance),
			p.server.body, p.step(), a.client.name, p.client.number, a.server.name, p.server.number)
	}
	if strangers := a.strangers; len(strangers) > 0 {
		note("the server's trace never matched %s of the client's bodies, such as %s", figure.Count(len(strangers)), slices.Min(strangers))
	}
	if a.lone != 0 {
		note("these fields were not judged on lines where only one trace has them: %s", strings.Join(a.judge.columns.named(a.lone), ", "))
	}
	if a.logged > 0 {
		note("counted %s that the client logged", figure.Plural(a.logged, "correction"))
	}
	switch {
	case a.rough && a.model == nil:
		note("the count is a floor, since a run of wrong lines may hold several corrections: log each replayed step again, or give --world")
	case a.rough:
		note("the count is a floor, since the world does not repeat all that the client did: log each replayed step again")
	}
	if a.recounted {
		note("the count is that of a client which rebases only when it is past epsilon; for this client's own, log each replayed step again")
	}
	if a.model != nil && len(a.model.findings) > 0 {
		note("each body was stepped alone in %s, so a collision that only the server had reads as server-side", a.model.game.Name)
	}
	return notes
}
