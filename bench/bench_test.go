//go:build unix

package main

import (
	"math"
	"strings"
	"testing"
)

func TestSearchFindsALimitToATenth(t *testing.T) {
	for _, limit := range []int{0, 10, 37, 159, 160, 175, 400, 5000, mostBotsTried} {
		s, runs := newSearch(160), 0
		for ; !s.done() && runs < 20; runs++ {
			_ = s.step(func(bots int) (bool, error) { return bots <= limit, nil })
		}
		if !s.done() || s.held > limit || float64(s.held)*resolution < float64(limit) {
			t.Errorf("limit %d: found %d in %d runs", limit, s.held, runs)
		}
		if limit == 160 && runs != 2 {
			t.Errorf("a right guess took %d runs", runs)
		}
	}
}

func TestTableGivesMedianRatiosAndOutcomes(t *testing.T) {
	sampled := func(r row, trusted bool, pairs ...[2]float64) *row {
		r.measure = "m"
		for _, pair := range pairs {
			r.add(pair[0], pair[1], trusted)
		}
		return &r
	}
	cpu := row{unit: " ms", against: "floor", target: 1.2}
	most := row{against: "peer", target: 2, atLeast: true}
	for want, r := range map[string]*row{
		"| m | 4 ms | floor: 2 ms | 1.5x (1 to 4 in 3) | at most 1.2x | missed |": sampled(cpu, true, [2]float64{3, 2}, [2]float64{8, 8}, [2]float64{4, 1}),
		"| m | 1 ms | floor: 2 ms | 0.5x | at most 1.2x | met |":                  sampled(cpu, true, [2]float64{1, 2}),
		"| m | 1 ms | floor: 1 ms | 1x | at most 1.2x | inconclusive (met) |":     sampled(cpu, false, [2]float64{1, 1}),
		"| m | 320 | peer: 160 | 2x | at least 2x | met |":                        sampled(most, true, [2]float64{320, 160}),
		"| m | 240 | peer: 160 | 1.5x | at least 2x | missed |":                   sampled(most, true, [2]float64{240, 160}),
		"| m | 0 |  |  | at most 0 | met |":                                       sampled(row{}, true, [2]float64{0, 0}),
		"| m | 0.01 |  |  | at most 0 | missed |":                                 sampled(row{}, true, [2]float64{0.01, 0}),
		"| m |  |  |  | at most 1.2x | not measured |":                            sampled(cpu, true),
		"| at most 1.2x | not measured |":                                         sampled(cpu, true, [2]float64{math.NaN(), 1}),
		"| 1x | at most 1.2x | inconclusive (met) |":                              sampled(cpu, true, [2]float64{math.NaN(), 1}, [2]float64{1, 1}),
		"| at least 2x | not measured |":                                          sampled(most, true, [2]float64{100, 0}),
	} {
		var table strings.Builder
		if writeTable(&table, []*row{r}); !strings.HasSuffix(table.String(), want+"\n") {
			t.Errorf("want %s in\n%s", want, &table)
		}
	}
}

func TestCoresAreChargedForWhatTheyCallButNotForTheDriver(t *testing.T) {
	const tick, driver = module + "internal/server/core.(*Server).Tick", module + "internal/run.Virtual"
	for _, c := range []struct {
		stack []string
		want  string
	}{
		{[]string{"runtime.growslice", module + "internal/net/wire.Append", tick, driver}, "internal/net/wire.Append"},
		{[]string{"runtime.growslice", module + "internal/run.send", tick, driver}, ""},
		{[]string{module + "internal/result/collect.Add", driver}, ""},
		{[]string{"main.main"}, ""},
	} {
		if function, charged := chargeToCore(c.stack); charged != (c.want != "") || charged && function != c.want {
			t.Errorf("%v: got %q, %v", c.stack, function, charged)
		}
	}
}
