package infer

import (
	"math"
	"slices"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/layout"
)

// unsentVelocity tries a velocity that the step carries on and no snapshot corrects. Some
// velocity fits any push, so it is tried only if the leg before was already wrong.
func (q *inquiry) unsentVelocity(l *leg) []fit {
	earlier := q.earlier(l, 1)
	if len(earlier) == 0 || q.fits(earlier[0], l.from.Predicted) {
		return nil
	}
	solved, channel := q.trial(l), ""
	solved.start = slices.Clone(l.start)
	for i, gap := range q.gaps(l, l.plain) {
		entry := q.Bindings[i].Entry
		if entry > layout.Z || q.velocityOf(i) >= 0 || math.Abs(gap) <= q.slack(l, i) {
			continue
		}
		probe, nudge := q.trial(l), gap/q.seconds(l)
		probe.start = slices.Clone(l.start)
		probe.start[layout.VX+entry] += nudge
		if q.run(probe); !q.differ(l, probe.end, l.plain) {
			return nil
		}
		solved.start[layout.VX+entry] += nudge * gap / (gap - q.gaps(l, probe.end)[i])
		channel = layout.ChannelNames[layout.VX+entry]
	}
	if channel == "" || solved.start.NonFinite() >= 0 {
		return nil
	}
	if q.run(solved); !q.fits(l, solved.end) {
		return nil
	}
	return []fit{{Finding: Finding{Cause: cause.HiddenState, Field: channel, Message: "the step goes on from " + channel + ", which no snapshot corrects"}}}
}

// leftOver says what the server did beyond the shared step, in the field that is furthest off.
func (q *inquiry) leftOver(l *leg) Finding {
	gaps, worst := q.gaps(l, l.plain), 0
	for i, gap := range gaps {
		if math.Abs(gap)/q.slack(l, i) > math.Abs(gaps[worst])/q.slack(l, worst) {
			worst = i
		}
	}
	// A change of velocity moves the position too, and is then the thing to look for.
	if v := q.velocityOf(worst); v >= 0 && gaps[v]*gaps[worst] > 0 && math.Abs(gaps[worst]) <= math.Abs(gaps[v])*q.seconds(l)+q.slack(l, worst) {
		worst = v
	}
	field, verb := q.Fields[q.Bindings[worst].Field].Name, " changed"
	if b := q.Bindings[worst]; b.Words != nil || q.IsCode(b.Field, gaps[worst]) {
		return Finding{Cause: cause.ServerSide, Field: field, Message: field + " took another value than the shared step gives"}
	}
	if q.Bindings[worst].Entry <= layout.Z {
		verb = " moved"
	}
	return Finding{Cause: cause.ServerSide, Field: field, Message: field + verb, Amount: gaps[worst]}
}
