// Package analyze judges what a client predicted against what a server did, from
// files that any engine can write. It holds one body in memory at a time, and needs no world.
package analyze

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"maps"
	"math"
	"slices"
	"time"

	"simulate.example/simulate/internal/analysis/infer"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/fault"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
	"simulate.example/simulate/world"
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
	// Types are "field=type", for fields that are not plain numbers.
	Types []string
	// World is a scenario or a module with the game's step, or empty. Worlds are those compiled into the program.
	World  string
	Worlds []world.Definition
}

// Analyze returns the judged report. If ctx ends, that is the report so far.
func Analyze(ctx context.Context, client, server File, options Options) (*report.Report, error) {
	g, epsilon, err := resolve(options.Overrides)
	if err != nil {
		return nil, err
	}
	columns := newColumns(options.Ignore)
	if columns.types, err = parseTypes(options.Types); err != nil {
		return nil, err
	}
	a := &analysis{
		game: g, judge: judge{columns: columns, epsilon: epsilon, timestep: float64(g.Timestep), shapes: map[uint64]*shape{}},
		client: &trace{name: client.Name}, server: &trace{name: server.Name}, digest: sha256.New(),
	}
	defer a.store.close()
	if options.World != "" {
		if a.model, err = loadModel(ctx, options); err != nil {
			return nil, err
		}
		defer a.model.close()
		if err := a.adoptModel(); err != nil {
			return nil, err
		}
	}
	a.recorder = collect.New(g, collect.Options{Virtual: true})
	a.recorder.Begin(0)
	if err = a.read(ctx, client, server); err == nil {
		err = a.addBodies(ctx)
	}
	outcome := verdict.Outcome{Interrupted: ctx.Err() != nil}
	if outcome.Fault, _ = errors.AsType[*fault.Fault](err); outcome.Fault == nil && !outcome.Interrupted {
		if err = cmp.Or(err, a.checkEpsilon(), a.checkTypes()); err != nil {
			return nil, err
		}
	}
	rep := a.report()
	verdict.Judge(rep, outcome)
	return rep, nil
}

type analysis struct {
	game           *game.Game
	recorder       *collect.Recorder
	judge          judge
	client, server *trace
	store          store
	// model is nil without a world.
	model  *model
	batch  measure.Batch
	digest hash.Hash

	// origin is the step at which the timeline starts, and first and last the first and last that were judged.
	origin, first, last int64
	// judged, wrong and unjudged count the client's lines.
	judged, wrong, unjudged int64
	// shared are the columns that were judged, and lone those that one side of a pair lacked.
	shared, lone uint64
	// worst is the wrong pair that was furthest apart.
	worst *pair
	// longestWrong is the steps that the longest run of wrong lines spans.
	longestWrong int64
	// strangers are the client's bodies that were never judged.
	strangers []string
	// logged counts the corrections that the client logged. Rough says that some count is only a floor.
	logged int64
	rough  bool
	// recounted says that some corrections are the world's, since the client logged none.
	recounted bool
}

// read takes in both traces to their ends, so that no bad line goes unseen.
func (a *analysis) read(ctx context.Context, client, server File) error {
	columns := a.judge.columns
	err := a.client.read(ctx, client.Content, columns, a.store.addClient)
	if err != nil {
		return err
	}
	if columns.key = ""; a.client.acknowledged() {
		columns.keys = ackKeys
	}
	if err := a.server.read(ctx, server.Content, columns, a.store.addServer); err != nil {
		return err
	}
	if a.client.key == "step" && a.server.acknowledged() {
		return a.client.at(a.client.firstLine, fmt.Errorf("lines are numbered by step, and the server's by %s; give the client's a seq, and add --ignore step", a.server.key))
	}
	if a.model != nil && a.client.acknowledged() {
		a.model.acknowledge()
	}
	a.origin = max(a.client.least, a.server.least)
	return nil
}

func (a *analysis) addBodies(ctx context.Context) error {
	for number, body := range slices.Sorted(maps.Keys(a.store.bodies)) {
		predicted, actual, err := a.store.take(body)
		if err != nil {
			return err
		}
		if err := a.addBody(ctx, &track{number: number}, predicted, actual); err != nil {
			return err
		}
	}
	return nil
}

// addBody judges one body, given its lines in the order of their files.
func (a *analysis) addBody(ctx context.Context, t *track, predicted, actual []*line) error {
	truths, err := a.truths(actual)
	if err != nil {
		return err
	}
	firsts, err := a.firstPredictions(predicted)
	if err != nil {
		return err
	}
	t.vouched, t.log = firsts[0].step, a.judge.findCorrections(predicted, firsts, truths)
	if a.model != nil {
		if t.follower, err = a.follow(t, firsts, actual); err != nil {
			return err
		}
		defer t.follower.close()
	}
	defer a.finish(t, firsts[0].body)
	for _, client := range firsts {
		var p *pair
		servers := truths[client.step]
		if servers != nil {
			a.lone |= client.has ^ servers[0].has
			p = a.judge.compare(client, servers[0])
		}
		switch {
		case p == nil:
			if servers != nil || client.step-t.vouched > vouchedSteps {
				a.unjudged++
			} else if client.step <= a.server.greatest {
				t.missed++
			}
		case p.step()-a.origin >= maxSpan:
			return a.client.at(client.number, fmt.Errorf("step %d is over 2^32 steps after the first; step counts steps, not time", p.step()))
		default:
			if err := cmp.Or(ctx.Err(), a.addPair(t, p)); err != nil {
				return err
			}
		}
		t.inputs.remember(client)
	}
	return nil
}

func (a *analysis) finish(t *track, body string) {
	if a.settle(t, cause.Unknown); t.last == nil {
		a.unjudged, a.strangers = a.unjudged+t.missed, append(a.strangers, body)
	}
	if t.log != nil {
		a.logged, a.rough = a.logged+t.log.logged, a.rough || t.log.rough
	}
}

func (a *analysis) addPair(t *track, p *pair) (err error) {
	found := t.begun(p, a.judge.timestep)
	if t.log != nil {
		found = t.log.at[p.step()]
	}
	var findings []infer.Finding
	if t.follower != nil {
		if found, findings, err = t.follower.judge(p, found); err != nil {
			return err
		}
	} else if t.log == nil && p.wrong() {
		a.rough = true
	}
	if a.tally(t, p); len(found) > 0 || t.log != nil && t.log.mended(p) {
		t.correctedAt = p.step()
	}
	// A client that stays wrong has not logged all that it should have corrected.
	a.rough = a.rough || p.wrong() && p.step()-max(t.wrongSince, t.correctedAt) > 2*inFlightSteps

	at := a.game.Timestep.Due(p.step() - a.origin)
	snapshot := measure.Snapshot{Bot: t.number, Own: max(1, len(found))}
	snapshot.Predicted, snapshot.Actual = t.travel(p)
	a.batch.Reset()
	a.batch.Snapshots = append(a.batch.Snapshots, snapshot)
	for _, c := range found {
		a.batch.Mispredictions = append(a.batch.Mispredictions, c.measured(t.number))
	}
	a.recorder.AddBots(at, &a.batch)

	for _, f := range findings {
		a.recorder.AddDiagnosis(measure.Diagnosis{Bot: t.number, At: at, Own: true, Cause: f.Cause, Parts: f.Parts})
	}
	if t.follower == nil {
		a.weigh(t, p, found, at)
	}
	t.before, t.last = t.last, p
	return nil
}

// weigh names the causes that the traces show by themselves.
func (a *analysis) weigh(t *track, p *pair, found []correction, at time.Duration) {
	t.inputs.observe(t, p)
	t.offset.observe(&a.judge, t.last, p)
	if t.offset.proves() {
		a.settle(t, cause.TickOffset)
	} else if !t.offset.possible() || len(t.undecided) >= maxUndecided {
		a.settle(t, cause.Unknown)
	}
	for _, c := range found {
		a.explain(t, c.pair, at)
	}
}

func (a *analysis) explain(t *track, p *pair, at time.Duration) {
	switch {
	case p.wrong() && roundedApart(p):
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

func (a *analysis) tally(t *track, p *pair) {
	if a.judged == 0 {
		a.first, a.last = p.step(), p.step()
	}
	a.first, a.last, t.vouched = min(a.first, p.step()), max(a.last, p.step()), p.step()
	if t.last == nil || !t.last.wrong() {
		t.wrongSince = p.step()
	}
	a.judged++
	a.shared |= p.client.has & p.server.has
	if p.wrong() {
		a.wrong, a.longestWrong = a.wrong+1, max(a.longestWrong, p.step()-t.wrongSince)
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
