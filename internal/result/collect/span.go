package collect

import (
	"time"

	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

// span is everything recorded in one stretch of a run.
type span struct {
	origin time.Duration
	all    group
	// cohorts is empty when there is only one, which is then all.
	cohorts []group
	// bots are those still playing.
	bots     map[int]*bot
	departed census
	lag      histogram
	// judgeable and judged count snapshots.
	judgeable, judged int64
	server            server
	pace              report.Pace
	// By cohort: the latest of its bots' confirmed, and those that left before they had recovered.
	confirmed       []time.Duration
	leftUnrecovered []unrecovered

	unsentInputs, unsentSnapshots report.Unsent
	timeline
	chart chart
}

func (r *Recorder) newSpan(origin, planned time.Duration) *span {
	s := &span{
		origin: origin, all: newGroup(), bots: map[int]*bot{}, departed: census{groups: grouping{}}, lag: histogram{geometry: durations},
		server: newServer(), timeline: newTimeline(planned),
	}
	cohorts := len(r.game.Cohorts)
	s.confirmed, s.leftUnrecovered, s.departed.lost = make([]time.Duration, cohorts), make([]unrecovered, cohorts), make([]finalLosses, cohorts)
	if cohorts > 1 {
		for range r.game.Cohorts {
			s.cohorts = append(s.cohorts, newGroup())
		}
	}
	return s
}

func (s *span) intervalAt(at time.Duration) *interval { return s.at(at - s.origin) }

func (r *Recorder) botIn(s *span, number int) *bot {
	b := s.bots[number]
	if b == nil {
		b = &bot{number: number, cohort: r.game.CohortOf(number), staleSince: never, firstTurn: never}
		b.patience = patienceOf(r.game, b.cohort)
		b.groups = s.groupsOf(b.cohort)
		s.bots[number] = b
	}
	return b
}

func (s *span) groupsOf(cohort int) []*group {
	if s.cohorts == nil {
		return []*group{&s.all}
	}
	return []*group{&s.all, &s.cohorts[cohort]}
}

func (r *Recorder) addTurn(s *span, interval *interval, at time.Duration, turn *measure.Turn) {
	b := r.botIn(s, turn.Bot)
	for _, g := range b.groups {
		g.network.addTurn(turn)
		g.inputs.addTurn(turn)
		g.steps += int64(turn.Steps)
		g.replayed += int64(turn.Replayed)
	}
	interval.network.addTurn(turn)
	b.inputsDue += int64(turn.InputsDue)
	b.lateInputs += int64(turn.InputsLate)
	if turn.Placed {
		b.position, b.placedAt, b.placed = turn.Position, at, true
	}
	b.firstTurn, b.lastTurn, b.heard, b.answered = min(b.firstTurn, at), at, at-turn.Silence, at-turn.Unanswered
	b.parts = turn.Parts
	r.watchSilence(b, at, turn.Silence)
	r.addUnsent(&s.unsentInputs, b, at, turn.Unsent)
	if r.options.Virtual {
		return
	}
	r.watchPace(s, b, at, turn)
	// Turns that were missed count too, or a long freeze would be one sample.
	for missed := range turn.Missed + 1 {
		lag := turn.Lag - time.Duration(missed)*r.period
		s.lag.addDuration(lag)
		interval.lag.addDuration(lag)
	}
}

func (r *Recorder) addSnapshot(s *span, interval *interval, at time.Duration, snapshot *measure.Snapshot) {
	b := r.botIn(s, snapshot.Bot)
	for _, g := range b.groups {
		g.addSnapshot(snapshot)
	}
	interval.network.addSnapshot(snapshot)
	interval.own.judged += int64(snapshot.Own)
	b.own.judged += int64(snapshot.Own)
	if snapshot.Judgeable {
		s.judgeable++
		if snapshot.Judged {
			s.judged++
		}
	}
	if snapshot.Judged || !r.predicts(b.cohort) {
		b.confirmed, s.confirmed[b.cohort] = b.answered, max(s.confirmed[b.cohort], b.answered)
	}
	if snapshot.Timed {
		b.rttSum += snapshot.RTT
		b.timed++
		r.watchAge(b, at, snapshot.Age)
	}
}

func (r *Recorder) addMisprediction(s *span, interval *interval, at time.Duration, m *measure.Misprediction) {
	b := r.botIn(s, m.Bot)
	for _, g := range b.groups {
		if m.Spawned {
			g.spawns.add(m)
		} else {
			g.corrections(m.Own).add(m)
		}
	}
	if !m.Own {
		return
	}
	interval.own.count++
	if hasPosition(m.Collection) {
		interval.distance.add(m.Distance)
	}
	if distance := finite(m.Distance); b.own.count == 0 || distance > b.maxDistance {
		b.maxDistance, b.worstStep = distance, m.Step
	}
	b.own.count++
	s.chart.addCorrection(at-s.origin, m)
}

// AddDiagnosis gives an earlier misprediction its cause. It may come after End.
func (r *Recorder) AddDiagnosis(d measure.Diagnosis) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := r.spanAt(d.At)
	if s == nil {
		return
	}
	for _, g := range s.groupsOf(r.game.CohortOf(d.Bot)) {
		if d.Spawned {
			g.spawns.diagnose(d)
		} else {
			g.corrections(d.Own).diagnose(d)
		}
	}
	if !d.Own {
		return
	}
	s.intervalAt(d.At).own.causes.add(d.Cause, d.Withdrawn)
	if b := s.findBot(d.Bot); b != nil {
		b.own.causes.add(d.Cause, d.Withdrawn)
	}
}
