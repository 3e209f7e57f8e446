package collect

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/internal/sys/usage"
	"simulate.example/simulate/report"
)

// shardOf plays one share of the same twelve bots, against the same server.
func shardOf(t *testing.T, index, count int) fixture {
	g := newGame(t, "bots=12", "cohorts=[{name: far, share: 25%}]", "thresholds=[mispredictions.distance.p99 < 100]")
	f := fixture{New(g, Options{Bots: 12 / count, Shard: index, Shards: count}), t}
	f.Begin(0)
	for step, batches := range busyBots(f, 7) {
		for bot := index; bot < len(batches); bot += count {
			at := time.Duration(step) * period
			f.Joined(bot)
			f.AddBots(at, &batches[bot])
			for _, m := range batches[bot].Mispredictions {
				f.AddDiagnosis(measure.Diagnosis{Bot: bot, At: at, Own: m.Own, Cause: cause.All[step%len(cause.All)]})
			}
		}
	}
	ticks := idle(100)
	ticks[50].Sites = []measure.Site{{Name: "blast", Calls: 1, Truncated: 1, DroppedHits: 36, MaxMatched: 100, Located: true}}
	f.SetCost(&usage.Usage{CPU: 12 * time.Second / time.Duration(count)}, &usage.Usage{CPU: time.Second})
	return f.serve(ticks...)
}

func stored(t *testing.T, rep *report.Report) *report.Report {
	read, err := report.Read(bytes.NewReader(encode(t, rep)))
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestMergedShardsEqualOneProcess(t *testing.T) {
	var shards []*report.Report
	for _, index := range []int{2, 0, 3, 1} {
		shards = append(shards, stored(t, shardOf(t, index, 4).result()))
	}
	merged, err := Merge(shards)
	if err != nil {
		t.Fatal(err)
	}
	whole := shardOf(t, 0, 1).result()
	if diff := cmp.Diff(stored(t, whole), stored(t, merged), cmpopts.IgnoreFields(report.Report{}, "Notes")); diff != "" {
		t.Error(diff)
	}
	expect(t, merged, figures{"tick.count": 100, "queries.dropped_hits": 36, "cost.server_cpu_s": 1, "cost.bots_cpu_s": 12, "bots.joined": 12})
}

func TestAShardLeftFromAnEarlierRunIsNoPass(t *testing.T) {
	for earlier, want := range map[time.Duration]report.Verdict{time.Second: report.Pass, time.Hour: report.Inconclusive} {
		shards := []*report.Report{stored(t, shardOf(t, 0, 2).result()), stored(t, shardOf(t, 1, 2).result())}
		shards[0].Started = time.Unix(1e9, 0)
		shards[1].Started = shards[0].Started.Add(-earlier)
		if merged, err := Merge(shards); err != nil || merged.Verdict != want {
			t.Errorf("%v earlier: got %+v, %v", earlier, merged.Reasons, err)
		}
	}
}

func TestShardsThatDoNotFit(t *testing.T) {
	first, second := shardOf(t, 0, 2).result(), shardOf(t, 1, 2).result()
	changed := func(change func(*report.Report)) *report.Report {
		shard := stored(t, second)
		change(shard)
		return shard
	}
	for want, shards := range map[string][]*report.Report{
		"shard 1/2 is missing":   {first},
		"shard 0/2 is repeated":  {first, first, second},
		`"seed" is "1" in one`:   {first, changed(func(r *report.Report) { r.Settings["seed"] = "2" })},
		"the world's build":      {first, changed(func(r *report.Report) { r.World.Build = "other" })},
		"the number of shards":   {first, changed(func(r *report.Report) { r.Shard.Count = 3 })},
		"is a whole run":         {first, changed(func(r *report.Report) { r.Shard = nil })},
		"had not finished":       {first, changed(func(r *report.Report) { r.Verdict = report.Running })},
		"shard 1 is damaged":     {first, changed(func(r *report.Report) { delete(r.Histograms, "network.rtt_ms") })},
		"does not fit its figur": {first, changed(func(r *report.Report) { r.Mispredictions.Distance.Count++ })},
	} {
		if _, err := Merge(shards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	merged, err := Merge([]*report.Report{first, changed(func(r *report.Report) { r.Validity.Starved = true })})
	if err != nil {
		t.Fatal(err)
	}
	expectVerdict(t, merged, report.Inconclusive, "starved")
}

func TestAFailedShardKeepsTheOthersData(t *testing.T) {
	done, view := shardOf(t, 0, 3).result(), shardOf(t, 2, 3).Report(1999*ms)
	merged, err := MergePartial([]*report.Report{view, done}, 3, "its pod could not be scheduled")
	if err != nil {
		t.Fatal(err)
	}
	expectVerdict(t, merged, report.Inconclusive, "its pod could not be scheduled\nshard 1/3 is missing\nshard 2 did not finish")
	expect(t, merged, figures{
		"bots.requested": 12, "bots.joined": 8, "bots.finished": 4, "tick.count": 100, "mispredictions.count": float64(done.Mispredictions.Count + view.Mispredictions.Count),
		"mispredictions.distance.p99": max(*done.Mispredictions.Distance.P99, *view.Mispredictions.Distance.P99),
	})

	if merged, err = MergeViews([]*report.Report{view, done}); err != nil || merged.Verdict != report.Running || merged.Bots.Joined != 8 {
		t.Errorf("MergeViews: %v", err)
	}
	if merged, err = MergePartial(nil, 2); err != nil || merged.Verdict != report.Inconclusive || !slices.Contains(merged.Reasons, "shards 0/2, 1/2 are missing") {
		t.Errorf("MergePartial of nothing: %v, %v", merged, err)
	}
}

func TestANewFigureIsMergedWithNoCodeOfItsOwn(t *testing.T) {
	type novel struct {
		Count   int64            `json:"count"`
		Unknown *int64           `json:"unknown"`
		ByName  map[string]int64 `json:"by_name"`
		Label   string           `json:"label"`
	}
	var sum novel
	m := merger{}
	m.add(sheet{}, "novel", reflect.ValueOf(&sum).Elem(), []share{
		{nil, reflect.ValueOf(novel{Count: 2, ByName: map[string]int64{"a": 1}})},
		{nil, reflect.ValueOf(novel{Count: 3, ByName: map[string]int64{"a": 1, "b": 4}})},
	})
	if diff := cmp.Diff(novel{Count: 5, ByName: map[string]int64{"a": 2, "b": 4}}, sum); diff != "" {
		t.Error(diff)
	}
	if m.err == nil || !strings.Contains(m.err.Error(), "novel.label") {
		t.Errorf("a figure that cannot be added gave %v", m.err)
	}
}
