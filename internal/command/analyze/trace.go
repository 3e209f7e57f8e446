// Package analyze judges what a client predicted against what a server did, from
// files that any engine can write. It has no world, and reads in bounded memory.
package analyze

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"maps"
	"math"
	"slices"
	"time"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

const (
	// maxSpan keeps a trace's length within a time.Duration at any tick rate.
	maxSpan = 1 << 32
	// A client's line needs no partner within so many steps of one that had:
	// a server may log only its snapshots, and a client runs ahead.
	vouchedSteps = 30
	maxUndecided = 16
)

// Options say how to judge.
type Options struct {
	// Overrides are "key=value", as for a scenario.
	Overrides []string
	// Ignore lists keys to skip on every line.
	Ignore []string
}

// Analyze returns the judged report. If ctx ends, that is the report so far.
func Analyze(ctx context.Context, client, server File, options Options) (*report.Report, error) {
	g, epsilon, err := resolve(options.Overrides)
	if err != nil {
		return nil, err
	}
	columns := newColumns(options.Ignore)
	a := &analysis{
		game: g, recorder: collect.New(g, collect.Options{Virtual: true}),
		judge:  judge{columns, epsilon, float64(g.Timestep), map[uint64]*shape{}},
		client: newReader(client, columns, true), server: newReader(server, columns, false),
		tracks: map[string]*track{}, digest: sha256.New(),
	}
	a.recorder.Begin(0)
	if err := a.merge(ctx); err != nil && ctx.Err() == nil {
		return nil, err
	}
	if err := a.checkEpsilon(); err != nil && ctx.Err() == nil {
		return nil, err
	}
	rep := a.report()
	verdict.Judge(rep, verdict.Outcome{Interrupted: ctx.Err() != nil})
	return rep, nil
}

type analysis struct {
	game           *game.Game
	recorder       *collect.Recorder
	judge          judge
	client, server *reader
	tracks         map[string]*track
	batch          measure.Batch
	digest         hash.Hash

	// first and last are the first and last judged steps.
	first, last int64
	// judged, wrong and unjudged count the client's lines.
	judged, wrong, unjudged int64
	// shared are the columns that were judged, and lone those that one side of a pair lacked.
	shared, lone uint64
	// worst is the wrong pair that was furthest apart.
	worst *pair
	// longestWrong is the steps that the longest run of wrong lines spans.
	longestWrong int64
}

// merge walks both traces in order of step, each to its end, so that no bad line goes unseen.
func (a *analysis) merge(ctx context.Context) error {
	actual, err := a.server.next(ctx)
	for err == nil {
		var predicted *frame
		if predicted, err = a.client.next(ctx); err != nil {
			break
		}
		for err == nil && actual != nil && (predicted == nil || actual.step < predicted.step) {
			actual, err = a.server.next(ctx)
		}
		if err != nil || predicted == nil {
			break
		}
		var truth map[string]*line
		if actual != nil && actual.step == predicted.step {
			truth = actual.lines
		}
		err = a.addStep(predicted.lines, truth)
	}
	return err
}

func (a *analysis) addStep(predicted, actual map[string]*line) error {
	for _, body := range slices.Sorted(maps.Keys(predicted)) {
		client, t := predicted[body], a.tracks[body]
		if t == nil {
			if len(a.tracks) == maxBodies {
				return a.client.at(client.number, fmt.Errorf("the trace has over %s bodies; split it", figure.Count(maxBodies)))
			}
			t = &track{number: len(a.tracks), vouched: client.step}
			a.tracks[body] = t
		}
		var p *pair
		if server := actual[body]; server != nil {
			a.lone |= client.has ^ server.has
			p = a.judge.compare(client, server)
		}
		switch {
		case p == nil:
			if actual[body] != nil || client.step-t.vouched > vouchedSteps {
				a.unjudged++
			} else if actual != nil {
				t.missed++
			}
		case a.judged > 0 && p.step()-a.first >= maxSpan:
			return a.client.at(client.number, fmt.Errorf("step %d is over 2^32 steps after the first; \"step\" must be a step number, not a timestamp", p.step()))
		default:
			a.addPair(t, p)
		}
		t.inputs.remember(client)
	}
	return nil
}

func (a *analysis) addPair(t *track, p *pair) {
	if a.judged == 0 {
		a.first = p.step()
	}
	a.last, t.vouched = p.step(), p.step()
	a.tally(p)
	if t.last == nil || !t.last.wrong() {
		t.wrongSince = p.step()
	}
	if p.wrong() {
		a.longestWrong = max(a.longestWrong, p.step()-t.wrongSince)
	}

	at := a.game.Timestep.Due(p.step() - a.first)
	snapshot := measure.Snapshot{Bot: t.number, Own: 1}
	snapshot.Predicted, snapshot.Actual = t.travel(p)
	a.batch.Reset()
	a.batch.Snapshots = append(a.batch.Snapshots, snapshot)
	m, begins := t.misprediction(p, a.judge.timestep)
	if begins {
		a.batch.Mispredictions = append(a.batch.Mispredictions, m)
	}
	a.recorder.AddBots(at, &a.batch)

	t.inputs.observe(t, p)
	t.offset.observe(&a.judge, t.last, p)
	if t.offset.proves() {
		a.settle(t, cause.TickOffset)
	} else if !t.offset.possible() || len(t.undecided) == maxUndecided {
		a.settle(t, cause.Unknown)
	}
	if begins {
		a.explain(t, p, at)
	}
	t.before, t.last = t.last, p
}

func (a *analysis) explain(t *track, p *pair, at time.Duration) {
	switch {
	case roundedApart(p):
		a.diagnose(t, at, cause.Precision)
	case t.inputs.proves(p):
		a.diagnose(t, at, cause.LateInput)
	default:
		t.undecided = append(t.undecided, at)
	}
}

func (a *analysis) settle(t *track, cause cause.Kind) {
	for _, at := range t.undecided {
		a.diagnose(t, at, cause)
	}
	t.undecided = t.undecided[:0]
}

func (a *analysis) diagnose(t *track, at time.Duration, cause cause.Kind) {
	a.recorder.AddDiagnosis(measure.Diagnosis{Bot: t.number, At: at, Own: true, Cause: cause})
}

func (a *analysis) tally(p *pair) {
	a.judged++
	a.shared |= p.client.has & p.server.has
	if p.wrong() {
		a.wrong++
		if a.worst == nil || p.Distance > a.worst.Distance {
			a.worst = p
		}
	}
	data := append(binary.AppendVarint(nil, p.step()), p.server.body...)
	for _, column := range p.columns {
		data = append(data, a.judge.columns.names[column]...)
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(p.client.values[column]))
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(p.server.values[column]))
	}
	a.digest.Write(data)
}
