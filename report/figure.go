package report

import (
	"reflect"
	"slices"
	"strconv"
)

// Figure returns the number at a dotted path, such as "tick.work_ms.p99", and
// whether it was measured. False reads 0 and true 1.
func (r *Report) Figure(path string) (value float64, measured bool) {
	route, err := findRoute(path)
	if err != nil {
		return 0, false
	}
	return route.read(r)
}

// follow returns what the route leads to, or the zero Value if that is null.
func (r route) follow(report *Report) reflect.Value {
	at := reflect.ValueOf(report).Elem()
	for i, hop := range r {
		switch at.Kind() {
		case reflect.Struct:
			at = at.FieldByIndex(hop.field)
		case reflect.Map:
			at = at.MapIndex(reflect.ValueOf(hop.name))
			// These maps are complete: what is not in them did not happen.
			if !at.IsValid() && slices.Contains([]string{"causes", "mixed", "passes"}, r[i-1].name) {
				at = reflect.Zero(hop.to)
			}
		case reflect.Slice:
			index, _ := strconv.Atoi(hop.name)
			if index >= at.Len() {
				return reflect.Value{}
			}
			at = at.Index(index)
		}
		if at = reflect.Indirect(at); !at.IsValid() {
			break
		}
	}
	return at
}

func (r route) read(report *Report) (float64, bool) {
	// A count of 0 says nothing when nothing was looked at.
	if corrections, rest := r.within(report); corrections != nil && corrections.Judged == 0 && corrections.Count == 0 && rest != "judged" {
		return 0, false
	}
	if r[0].name == "tick" && report.Tick != nil && report.Tick.Count == 0 && !slices.Contains([]string{"count", "spiral", "failures"}, r[1].name) {
		return 0, false
	}
	if r[0].name == "tick" && report.Tick != nil && slices.Contains(report.Tick.Uncounted, r[1].name) {
		return 0, false
	}
	switch end := r.follow(report); {
	case !end.IsValid():
		return 0, false
	case end.CanInt():
		return float64(end.Int()), true
	case end.CanFloat():
		return end.Float(), true
	case end.Bool():
		return 1, true
	default:
		return 0, true
	}
}

// within returns the corrections that the route passes through, if any, and the field of them that it takes.
func (r route) within(report *Report) (*Corrections, string) {
	for i := len(r) - 1; i > 0; i-- {
		if at := r[:i].follow(report); at.IsValid() {
			switch part := at.Interface().(type) {
			case Corrections:
				return &part, r[i].name
			case Mispredictions:
				return &part.Corrections, r[i].name
			}
		}
	}
	return nil, ""
}
