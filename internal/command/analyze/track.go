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
	// missed counts the lines excused by that, at steps which the server's trace had reached.
	missed int64
	// wrongSince is the step at which its latest run of wrong lines began.
	wrongSince int64
	// correctedAt is the last step that the client is known to have put right.
	correctedAt int64
	// last and before are the latest two pairs. Either may be nil.
	last, before *pair

	// log is nil for a client that does not log its corrections, and follower without a world.
	log      *corrections
	follower *follower

	inputs inputEvidence
	offset offsetEvidence
	// undecided are mispredictions whose cause depends on later lines.
	undecided []time.Duration
}

// correction is one misprediction: what the client held, against the server's line.
type correction struct {
	*pair
	distance float64
}

func (c correction) measured(bot int) measure.Misprediction {
	at := c.actual()
	return measure.Misprediction{
		Bot: bot, Step: c.step(), Own: true, Collection: c.Collection, ID: c.server.body,
		Fields: c.Fields, Distance: c.distance, Position: world.Vec3{X: at[0], Y: at[1], Z: at[2]},
	}
}

// begun returns the misprediction that a pair begins, if any, going by first predictions alone.
//
// A client stays wrong until the correction reaches it, so a run of wrong lines
// is one misprediction. Within a run, a second begins only where the
// position leaps further away than it was already drifting. Others may hide in it.
func (t *track) begun(p *pair, timestep float64) []correction {
	if !p.wrong() {
		return nil
	}
	if t.last == nil || !t.last.wrong() {
		return []correction{{p, p.Distance}}
	}
	drift := max(t.last.speedGap(), p.speedGap()) * timestep
	if t.before != nil {
		drift = max(drift, t.last.gap().minus(t.before.gap()).length()/float64(t.last.step()-t.before.step()))
	}
	allowed := t.last.Distance + drift*float64(p.step()-t.last.step())*driftMargin + p.slack()
	// A wrong state field may take one line to move the position.
	settled := t.before != nil && (t.before.wrong() || t.last.Distance > p.slack())
	if !settled || p.Distance <= allowed {
		return nil
	}
	return []correction{{p, p.gap().minus(t.last.gap()).length()}}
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
