package cure

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"simulate.example/simulate/internal/command/sweep"
	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/report"
)

// trial is one change, played once on each of some seeds.
type trial struct {
	runs []sweep.Row
	// cpu is each run's, or 0 where the system did not tell.
	cpu []time.Duration
}

func (p *Plan) load(ctx context.Context, c candidate, more ...string) (*game.Game, error) {
	scenario, err := p.Read(slices.Concat(c.set, more)...)
	if err != nil {
		return nil, err
	}
	scenario.Diagnosis.Off = !c.examine
	if c.edit != nil {
		if err := c.edit(scenario, p.scratch); err != nil {
			return nil, err
		}
	}
	return p.Load(ctx, scenario)
}

func (p *Plan) play(ctx context.Context, c candidate, seeds []uint64) (*trial, error) {
	t, axis, loaded := &trial{}, sweep.Axis{Key: "seed"}, map[string]*game.Game{}
	for _, seed := range seeds {
		axis.Values = append(axis.Values, strconv.FormatUint(seed, 10))
	}
	swept, err := sweep.Plan{
		Axes: []sweep.Axis{axis}, Progress: io.Discard,
		Load: func(ctx context.Context, seed ...string) (g *game.Game, err error) {
			if loaded[seed[0]] == nil {
				loaded[seed[0]], err = p.load(ctx, c, seed...)
			}
			return loaded[seed[0]], err
		},
		Run: func(ctx context.Context, g *game.Game) (*report.Report, error) {
			used := meter(g)
			defer func() { t.cpu = append(t.cpu, used()) }()
			return p.Run(ctx, g, p.checked)
		},
	}.Execute(ctx)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	t.runs = swept.Rows
	return t, nil
}

// meter returns how to read the CPU that this process and the game's hosts use from now on.
func meter(g *game.Game) (used func() time.Duration) {
	var hosts atomic.Int64
	newHost, began := g.NewHost, usage.Of()
	g.NewHost = func(schema *layout.Schema) (engine.Host, error) {
		host, err := newHost(schema)
		if err != nil || host.PID() == 0 {
			return host, err
		}
		return meteredHost{host, &hosts}, nil
	}
	return func() time.Duration {
		if now := usage.Of(); began != nil && now != nil {
			return now.CPU - began.CPU + time.Duration(hosts.Load())
		}
		return 0
	}
}

// meteredHost adds its process's CPU to a total before that process ends.
type meteredHost struct {
	engine.Host
	total *atomic.Int64
}

func (h meteredHost) Close() error {
	if both, own := usage.Of(h.PID()), usage.Of(); both != nil && own != nil {
		h.total.Add(int64(both.CPU - own.CPU))
	}
	return h.Host.Close()
}

// flawed returns a run whose rate cannot be trusted, if there is one.
func (t *trial) flawed() *report.Report {
	for _, run := range t.runs {
		if r := run.Report; !r.Validity.OK || r.Verdict == report.WorldFault || r.Verdict == report.Interrupted || r.Mispredictions == nil || r.Mispredictions.Judged == 0 {
			return r
		}
	}
	return nil
}

func flaw(r *report.Report) string {
	reasons := r.Validity.Reasons
	if r.Verdict == report.WorldFault || r.Verdict == report.Interrupted {
		reasons = r.Reasons
	}
	return append(slices.Clip(reasons), "no bot predicts a body of its own")[0]
}

func (t *trial) mean(path string) (sum float64) {
	for _, run := range t.runs {
		value, _ := run.Report.Figure(path) // a valid virtual run has every figure that is asked for here
		sum += value
	}
	return sum / float64(len(t.runs))
}

func (t *trial) rate() float64 {
	return t.mean("mispredictions.count") / t.mean("mispredictions.judged")
}

func (t *trial) count() float64 { return t.mean("mispredictions.count") * float64(len(t.runs)) }

// leastGain is the share of the mispredictions that a cure must remove.
const leastGain = 0.1

// improvesOn asks for a gain on every seed, and in all for one that chance would seldom give.
func (t *trial) improvesOn(before *trial) bool {
	for i, run := range t.runs {
		if *run.Report.Mispredictions.Rate > *before.runs[i].Report.Mispredictions.Rate {
			return false
		}
	}
	judged := t.mean("mispredictions.judged") * float64(len(t.runs))
	was, now := before.rate()*judged, t.rate()*judged
	return was-now > max(leastGain*was, 2*math.Sqrt(was+now))
}

func (t *trial) costOver(before *trial) Cost {
	added := func(path string) float64 { return t.mean(path) - before.mean(path) }
	return Cost{
		Bytes:   added("network.bytes_up_per_bot_second") + added("network.bytes_down_per_bot_second"),
		DelayMs: added("network.lead_steps") * t.mean("world.period_ms"),
		CPU:     addedShare(before.cpu, t.cpu),
	}
}

const (
	// Runs of the same work differ in CPU by cpuNoise, and the system counts it too coarsely for those under leastCPU.
	cpuNoise = 0.2
	leastCPU = 200 * time.Millisecond
)

// addedShare is nil unless every seed shows a change in CPU beyond the noise, and the same way.
func addedShare(before, after []time.Duration) *float64 {
	var shares []float64
	var sum float64
	for i := range before {
		if min(before[i], after[i]) < leastCPU {
			return nil
		}
		shares = append(shares, float64(after[i])/float64(before[i])-1)
		sum += shares[i]
	}
	if slices.Min(shares) < cpuNoise && slices.Max(shares) > -cpuNoise {
		return nil
	}
	return new(sum / float64(len(shares)))
}

// culprits lists those of every run, and so may repeat one.
func (t *trial) culprits() (all []report.Culprit) {
	for _, run := range t.runs {
		all = append(all, run.Report.Mispredictions.Culprits...)
	}
	return all
}

// leadingCulprit ends a sentence with the commonest culprit.
func (t *trial) leadingCulprit() string {
	all := t.culprits()
	if len(all) == 0 {
		return ""
	}
	most := slices.MaxFunc(all, func(a, b report.Culprit) int { return cmp.Compare(a.Count, b.Count) })
	return fmt.Sprintf("; the main culprit is %s: %s", most.Cause, most.Message)
}
