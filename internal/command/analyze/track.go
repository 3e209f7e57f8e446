package analyze

import (
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/world"
)

// track is what is remembered of one body.
type track struct {
	number int
	// vouched is the last step at which the body was judged, or else first seen.
	vouched int64
	// missed counts the lines excused by that, at steps which the server did write.
	missed int64
	// wrongSince is the step at which its latest run of wrong lines began.
	wrongSince int64
	// last and before are the latest two pairs. Either may be nil.
	last, before *pair

	inputs inputEvidence
	offset offsetEvidence
	// undecided are mispredictions whose cause depends on later lines.
	undecided []time.Duration
}

// misprediction returns the one that a pair begins, if any.
//
// A client stays wrong until the correction reaches it, so a run of wrong lines
// is one misprediction. Within a run, a second begins only where the
// position leaps further away than it was already drifting.
func (t *track) misprediction(p *pair, timestep float64) (measure.Misprediction, bool) {
	at := p.actual()
	m := measure.Misprediction{
		Bot: t.number, Step: p.step(), Own: true, Collection: p.Collection, ID: p.server.body,
		Fields: p.Fields, Distance: p.Distance, Position: world.Vec3{X: at[0], Y: at[1], Z: at[2]},
	}
	if !p.wrong() || t.last == nil || !t.last.wrong() {
		return m, p.wrong()
	}
	drift := max(t.last.speedGap(), p.speedGap()) * timestep
	if t.before != nil {
		drift = max(drift, t.last.gap().minus(t.before.gap()).length()/float64(t.last.step()-t.before.step()))
	}
	allowed := t.last.Distance + drift*float64(p.step()-t.last.step())*driftMargin + p.slack()
	m.Distance = p.gap().minus(t.last.gap()).length()
	// A wrong state field may take one line to move the position.
	settled := t.before != nil && (t.before.wrong() || t.last.Distance > p.slack())
	return m, settled && p.Distance > allowed
}

// driftMargin lets an error speed up, as it does when a wrong velocity began between two judged steps.
const driftMargin = 2

// travel returns how far each side moved along the true path since the last
// pair. A wrong line gives nothing: it holds a shove or awaits a correction.
func (t *track) travel(p *pair) (predicted, actual float64) {
	if t.last == nil || t.last.wrong() || p.wrong() || t.last.shape != p.shape {
		return 0, 0
	}
	path := p.actual().minus(t.last.actual())
	if actual = path.length(); actual == 0 {
		return 0, 0
	}
	return p.predicted().minus(t.last.predicted()).dot(path) / actual, actual
}
