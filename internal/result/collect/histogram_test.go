package collect

import (
	"reflect"
	"testing"
	"time"

	"simulate.example/simulate/report"
)

func TestPackingAHistogramLosesNothing(t *testing.T) {
	plain, packed := histogram{geometry: durations.coarse()}, histogram{geometry: durations.coarse()}
	for _, d := range []time.Duration{0, 1, 37, time.Millisecond, time.Millisecond, 83 * time.Second, 2 * time.Hour} {
		plain.addDuration(d)
		packed.addDuration(d)
		packed.pack()
	}
	write := func(h *histogram) (report.Spread, report.Histogram) {
		out := sheet{report: &report.Report{Histograms: map[string]report.Histogram{}}, detail: detail{samples: true}}
		return out.spread("h", h), out.report.Histograms["h"]
	}
	wantSpread, wantSamples := write(&plain)
	if spread, samples := write(&packed); !reflect.DeepEqual(spread, wantSpread) || samples != wantSamples || packed.hdr != nil {
		t.Errorf("got %+v and %v, want %+v and %v", spread, samples, wantSpread, wantSamples)
	}
}
