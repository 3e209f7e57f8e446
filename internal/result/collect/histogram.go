package collect

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"simulate.example/simulate/report"
)

// geometry is a histogram's range and precision.
type geometry struct {
	// scale is how many whole numbers make one of the reported unit, and top is the largest.
	scale  float64
	top    int64
	digits int
}

var (
	// distances run from a billionth of a unit to a million units.
	distances = geometry{scale: 1e9, top: 1e15, digits: 3}
	// durations are recorded in nanoseconds and reported in milliseconds.
	durations = geometry{scale: 1e6, top: int64(time.Hour), digits: 3}
)

// coarse is a fiftieth of the size, for the many histograms of a timeline.
func (g geometry) coarse() geometry {
	g.digits = 1
	return g
}

// histogram takes its memory at the first sample, and keeps its maximum exactly.
type histogram struct {
	geometry
	hdr *hdrhistogram.Histogram
	max float64
	// summary is kept because most of a timeline does not change between live views.
	summary report.Spread
	// packed stands in for hdr after pack: for each bucket in use, its distance from the last and its count, as varints.
	packed []byte
}

// pack gives back the memory of a histogram that expects no more samples, and loses nothing.
func (h *histogram) pack() {
	if h.hdr == nil {
		return
	}
	h.spread()
	last := 0
	for bucket, count := range h.hdr.Export().Counts {
		if count > 0 {
			h.packed, last = binary.AppendUvarint(binary.AppendUvarint(h.packed, uint64(bucket-last)), uint64(count)), bucket
		}
	}
	h.hdr, h.packed = nil, bytes.Clone(h.packed)
}

func (h *histogram) unpack() {
	if h.hdr = hdrhistogram.New(1, h.top, h.digits); h.packed == nil {
		return
	}
	whole, bucket := h.hdr.Export(), uint64(0)
	for rest := bytes.NewReader(h.packed); rest.Len() > 0; {
		// Only pack wrote these, from a histogram of the same range.
		gap, _ := binary.ReadUvarint(rest)
		count, _ := binary.ReadUvarint(rest)
		bucket += gap
		whole.Counts[bucket] = int64(count)
	}
	h.hdr, h.packed = hdrhistogram.Import(whole), nil
}

func (h *histogram) add(value float64) { h.addMany(value, 1) }

func (h *histogram) addMany(value float64, count int64) {
	if h.hdr == nil {
		h.unpack()
	}
	value = max(finite(value), 0)
	h.max = max(h.max, value)
	_ = h.hdr.RecordValues(int64(min(math.Round(value*h.scale), float64(h.top))), count) // It is in range.
}

func (h *histogram) addDuration(d time.Duration) { h.add(millis(d)) }

// percentiles errs upward, by the histogram's precision, but never past the maximum.
func (h *histogram) percentiles(at []float64) []float64 {
	// The library rounds a rank to the nearest, and so can cover less than the share asked for.
	count, values := float64(h.hdr.TotalCount()), make([]float64, len(at))
	for i, percentile := range at {
		values[i] = math.Ceil(math.Round(percentile*100)*count/1e4) / count * 100
	}
	for i, whole := range h.hdr.ValueAtPercentilesSlice(values) {
		values[i] = min(float64(whole)/h.scale, h.max)
		if whole >= h.top || at[i] == 100 {
			values[i] = h.max
		}
	}
	return values
}

func (h *histogram) spread() report.Spread {
	if h.hdr != nil && h.hdr.TotalCount() != h.summary.Count {
		p := h.percentiles([]float64{50, 90, 99, 100})
		h.summary = report.Spread{Count: h.hdr.TotalCount(), P50: &p[0], P90: &p[1], P99: &p[2], Max: &p[3]}
	}
	return h.summary
}

var curvePercentiles = []float64{1, 10, 20, 30, 40, 50, 60, 70, 75, 80, 85, 90, 92.5, 95, 97, 98, 99, 99.5, 99.8, 99.9, 99.95, 99.99, 100}

func (h *histogram) curve() []report.CurvePoint {
	points := make([]report.CurvePoint, len(curvePercentiles))
	for i, value := range h.percentiles(curvePercentiles) {
		points[i] = report.CurvePoint{Percentile: curvePercentiles[i], Value: value}
	}
	return points
}

func (h *histogram) stored() report.Histogram {
	encoded, _ := h.hdr.Encode(hdrhistogram.V2CompressedEncodingCookieBase) // It fails only for another version.
	return report.Histogram{Scale: h.scale, HDR: string(encoded)}
}

// detail says what a report keeps of a histogram, beside its spread.
type detail struct{ curve, samples bool }

// sheet writes one part of a report, at a path.
type sheet struct {
	report *report.Report
	path   string
	detail
}

func (s sheet) under(name string) sheet {
	s.path += name + "."
	return s
}

func (s sheet) keeping(d detail) sheet {
	s.detail = d
	return s
}

func (s sheet) spread(name string, h *histogram) report.Spread {
	if h.packed != nil && (s.curve || s.samples) {
		h.unpack()
		defer h.pack()
	}
	if h.hdr != nil && s.curve {
		s.report.Curves[s.path+name] = h.curve()
	}
	if h.hdr != nil && s.samples {
		s.report.Histograms[s.path+name] = h.stored()
	}
	return h.spread()
}
