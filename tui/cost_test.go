package tui

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"simulate.example/simulate/internal/game/load"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/result/collect"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/report"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

// recorded builds each report anew from a real recorder, as a run does.
type recorded struct {
	recorder *collect.Recorder
	now      time.Duration
	polls    chan struct{}
}

func (r recorded) Report() *report.Report {
	defer func() { r.polls <- struct{}{} }()
	return r.recorder.Report(r.now)
}

// recordArena makes up some seconds of the arena's 200 bots, with one turn of each a second.
func recordArena(b *testing.B, seconds int) recorded {
	scenario, err := scenarios.Load("arena", "duration=1h")
	if err != nil {
		b.Fatal(err)
	}
	g, err := load.Game(b.Context(), scenario, nil)
	if err != nil {
		b.Fatal(err)
	}
	r := recorded{recorder: collect.New(g, collect.Options{Bots: scenario.Bots, Workers: 1}), polls: make(chan struct{}, 1)}
	r.recorder.Begin(0)
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most time.Duration) time.Duration { return time.Duration(random.Int64N(int64(most))) }
	for ; r.now < time.Duration(seconds)*time.Second; r.now += time.Second {
		var batch measure.Batch
		for bot := range scenario.Bots {
			at := world.Vec3{X: 100 * random.Float64(), Z: 100 * random.Float64()}
			r.recorder.Joined(bot)
			r.recorder.AddTick(r.now, &measure.Tick{Work: some(20 * time.Millisecond), Late: some(time.Millisecond), Passes: 1})
			batch.Turns = append(batch.Turns, measure.Turn{Bot: bot, Lag: some(time.Millisecond), Position: at, Placed: true})
			batch.Snapshots = append(batch.Snapshots, measure.Snapshot{Bot: bot, Age: some(time.Second), RTT: some(time.Second), Timed: true, Judgeable: true, Judged: true, Own: 1})
			batch.Mispredictions = append(batch.Mispredictions, measure.Misprediction{Bot: bot, Own: true, Collection: g.Layout.Collections[0], Distance: random.Float64(), Position: at})
		}
		r.recorder.AddBots(r.now, &batch)
	}
	return r
}

// BenchmarkDashboard runs the whole dashboard at its real pace, one poll an
// iteration, and reports the process's CPU as a percentage of one core.
func BenchmarkDashboard(b *testing.B) {
	defer lipgloss.SetColorProfile(lipgloss.ColorProfile())
	lipgloss.SetColorProfile(termenv.ANSI)
	for _, c := range []struct{ seconds, width, height, tab int }{
		{30, 80, 24, overviewTab}, {590, 80, 24, overviewTab}, {590, 200, 60, overviewTab}, {590, 200, 60, mapTab},
	} {
		b.Run(fmt.Sprintf("%ds/%dx%d/%s", c.seconds, c.width, c.height, tabNames[c.tab]), func(b *testing.B) {
			source := recordArena(b, c.seconds)
			d := newDashboard(source)
			d.width, d.height, d.tab = c.width, c.height, c.tab
			ctx, stop := context.WithCancel(b.Context())
			ended := make(chan error)
			go func() { ended <- d.run(ctx, tea.WithInput(nil), tea.WithOutput(io.Discard)) }()
			<-source.polls
			<-source.polls
			began, used := time.Now(), usage.Of().CPU
			for b.Loop() {
				<-source.polls
			}
			b.ReportMetric(100*float64(usage.Of().CPU-used)/float64(time.Since(began)), "%core")
			stop()
			if err := <-ended; err != nil {
				b.Fatal(err)
			}
		})
	}
}
