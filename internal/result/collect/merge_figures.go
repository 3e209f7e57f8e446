package collect

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/HdrHistogram/hdrhistogram-go"

	"simulate.example/simulate/internal/result/verdict"
	"simulate.example/simulate/report"
)

// merger adds up the bots' figures of several shards, and keeps the first error.
//
// It goes by the types of the report's fields, so a new figure needs no code here:
// whole numbers are added, and histograms merged. What follows from those is then
// worked out by [verdict.Derive], as it is for a single process.
type merger struct {
	out sheet
	err error
}

// share is one shard's value of some field.
type share struct {
	shard *report.Report
	part  reflect.Value
}

// within returns a smaller part of each share that has it.
func within(wholes []share, part func(reflect.Value) reflect.Value) (parts []share) {
	for _, whole := range wholes {
		if found := part(whole.part); found.IsValid() {
			parts = append(parts, share{whole.shard, found})
		}
	}
	return parts
}

func (m *merger) figures(witness *report.Report, shards []*report.Report) {
	merged, plain := m.out.report, m.out.keeping(detail{})
	sum := func(out sheet, name string, field func(*report.Report) any) {
		shares := make([]share, len(shards))
		for i, shard := range shards {
			shares[i] = share{shard, reflect.ValueOf(field(shard)).Elem()}
		}
		m.add(out, name, reflect.ValueOf(field(merged)).Elem(), shares)
	}
	sum(m.out, "bots", func(r *report.Report) any { return &r.Bots })
	sum(m.out, "mispredictions", func(r *report.Report) any { return &r.Mispredictions })
	sum(m.out, "network", func(r *report.Report) any { return &r.Network })
	sum(m.out, "pace", func(r *report.Report) any { return &r.Pace })
	sum(m.out, "validity", func(r *report.Report) any { return &r.Validity })
	sum(plain, "cohorts", func(r *report.Report) any { return &r.Cohorts })
	sum(plain, "timeline", func(r *report.Report) any { return &r.Timeline })
	for n, heard := range witness.Timeline {
		merged.Timeline[n].Tick, merged.Timeline[n].Queries = heard.Tick, heard.Queries
	}
	if heard := witness.Validity.SendQueues; heard != nil {
		merged.Validity.SendQueues.Snapshots = heard.Snapshots
	}
}

// add sets into, the field of a name, from each shard's value of it.
func (m *merger) add(out sheet, name string, into reflect.Value, shares []share) {
	if len(shares) == 0 {
		return
	}
	switch sum := into.Addr().Interface().(type) {
	case *report.Spread:
		*sum = m.spread(out, name, shares)
	case *report.Bias:
		var predicted, actual int64
		for _, s := range shares {
			part := s.part.Interface().(report.Bias)
			predicted, actual = predicted+parts(part.Predicted), actual+parts(part.Actual)
		}
		*sum = bias(predicted, actual)
	case *[]report.Culprit:
		*sum = mergeCulprits(shares)
	case *[]string:
		for _, s := range shares {
			if s.part.Len() > 0 {
				*sum = union(*sum, s.part.Interface().([]string))
			}
		}
	case **report.IntervalTick, **report.Site, **float64:
		// The first two are the server's, and the last is derived.
	default:
		m.addByKind(out, name, into, shares)
	}
}

func (m *merger) addByKind(out sheet, name string, into reflect.Value, shares []share) {
	switch into.Kind() {
	case reflect.Pointer:
		if shares = within(shares, reflect.Value.Elem); shares != nil {
			into.Set(reflect.New(into.Type().Elem()))
			m.add(out, name, into.Elem(), shares)
		}
	case reflect.Struct:
		for field, value := range into.Fields() {
			inner, key := out.under(name), strings.Split(field.Tag.Get("json"), ",")[0]
			if field.Anonymous {
				inner, key = out, name
			}
			m.add(inner, key, value, within(shares, func(v reflect.Value) reflect.Value { return v.FieldByIndex(field.Index) }))
		}
		verdict.Derive(into.Addr().Interface(), m.out.report)
	case reflect.Map:
		for _, s := range shares {
			if into.IsNil() && !s.part.IsNil() {
				into.Set(reflect.MakeMap(into.Type()))
			}
			for _, key := range slices.DeleteFunc(s.part.MapKeys(), func(key reflect.Value) bool { return into.MapIndex(key).IsValid() }) {
				value := reflect.New(into.Type().Elem()).Elem()
				m.add(out.under(name), key.String(), value, within(shares, func(v reflect.Value) reflect.Value { return v.MapIndex(key) }))
				into.SetMapIndex(key, value)
			}
		}
	case reflect.Slice:
		for n := 0; slices.ContainsFunc(shares, func(s share) bool { return n < s.part.Len() }); n++ {
			into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
			long := slices.DeleteFunc(slices.Clone(shares), func(s share) bool { return n >= s.part.Len() })
			m.add(out.under(name), strconv.Itoa(n), into.Index(n), within(long, func(v reflect.Value) reflect.Value { return v.Index(n) }))
		}
	default:
		for _, s := range shares {
			m.addScalar(out.path+name, into, s.part)
		}
	}
}

// notSummed are the whole numbers of which the least above 0 is kept.
var notSummed = regexp.MustCompile(`^(validity\.holds_bots|timeline\.\d+\.second)$`)

// addScalar adds counts. Of a flag or a length of time it keeps the greatest.
func (m *merger) addScalar(path string, into, part reflect.Value) {
	switch {
	case into.Kind() == reflect.Bool:
		into.SetBool(into.Bool() || part.Bool())
	case into.CanFloat():
		into.SetFloat(max(into.Float(), part.Float()))
	case notSummed.MatchString(path):
		into.SetInt(min(cmp.Or(into.Int(), part.Int()), cmp.Or(part.Int(), into.Int())))
	case into.CanInt():
		into.SetInt(into.Int() + part.Int())
	default:
		m.err = cmp.Or(m.err, fmt.Errorf("there is no rule to merge %s", path))
	}
}

// spread merges the histograms behind some spreads. If a live view is among
// them, which has none, it gives the highest percentiles instead.
func (m *merger) spread(out sheet, name string, shares []share) report.Spread {
	var sum histogram
	var bound report.Spread
	exact := true
	for _, s := range shares {
		part := s.part.Interface().(report.Spread)
		if part.Count == 0 {
			continue
		}
		bound = report.Spread{
			Count: bound.Count + part.Count, P50: higher(bound.P50, part.P50), P90: higher(bound.P90, part.P90),
			P99: higher(bound.P99, part.P99), Max: higher(bound.Max, part.Max),
		}
		stored, kept := s.shard.Histograms[out.path+name]
		if !kept && s.shard.Verdict == report.Running {
			exact = false
		} else if m.err == nil && !sum.absorb(stored, &part) {
			m.err = fmt.Errorf("shard %d is damaged: its histogram of %q is missing or does not fit its figures", s.shard.Shard.Index, out.path+name)
		}
	}
	if !exact || m.err != nil {
		return bound
	}
	return out.spread(name, &sum)
}

func higher(a, b *float64) *float64 {
	if a == nil || b != nil && *b > *a {
		return b
	}
	return a
}

// absorb adds a stored histogram, and reports whether it was sound and of the same geometry.
func (h *histogram) absorb(stored report.Histogram, spread *report.Spread) bool {
	hdr, err := hdrhistogram.Decode([]byte(stored.HDR))
	if err != nil || hdr.TotalCount() != spread.Count || spread.Max == nil {
		return false
	}
	g := geometry{scale: stored.Scale, top: hdr.HighestTrackableValue(), digits: int(hdr.SignificantFigures())}
	h.max = max(h.max, *spread.Max)
	if h.hdr == nil {
		h.geometry, h.hdr = g, hdr
		return g.scale > 0
	}
	return g == h.geometry && h.hdr.Merge(hdr) == 0
}
