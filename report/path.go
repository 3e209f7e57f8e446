package report

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/base/suggest"
	"simulate.example/simulate/internal/model/cause"
)

const unexamined = string(cause.Unexamined)

// route is the way from a Report to one of its numbers.
type route []hop

// hop enters a struct's field, or else a map's key or a list's index.
type hop struct {
	name  string
	field []int
	to    reflect.Type
}

func (r route) String() string {
	names := make([]string, len(r))
	for i, hop := range r {
		names[i] = hop.name
	}
	return strings.Join(names, ".")
}

func findRoute(path string) (route, error) {
	return route{}.extend(reflect.TypeFor[Report](), strings.Split(path, "."))
}

func (r route) extend(from reflect.Type, names []string) (route, error) {
	if len(names) == 0 {
		return r, r.checkEnd(from)
	}
	switch from.Kind() {
	case reflect.Struct:
		fields := fieldsOf(from)
		i := slices.IndexFunc(fields, func(f hop) bool { return strings.EqualFold(f.name, names[0]) })
		if i < 0 {
			return nil, r.unknown(names[0], namesOf(fields))
		}
		return append(r, fields[i]).extend(fields[i].to, names[1:])
	case reflect.Map:
		return r.extendByKey(pointee(from.Elem()), names)
	case reflect.Slice:
		if _, err := strconv.ParseUint(names[0], 10, 31); err != nil {
			return nil, fmt.Errorf("%s is a list; follow it with an index from 0", r)
		}
		item := pointee(from.Elem())
		return append(r, hop{name: names[0], to: item}).extend(item, names[1:])
	default:
		return nil, fmt.Errorf("%s has no parts; end the path there", r)
	}
}

// extendByKey takes the shortest key that leaves a good path, since the names
// that a game invents may hold dots.
func (r route) extendByKey(item reflect.Type, names []string) (route, error) {
	longest := len(names)
	switch r[len(r)-1].name {
	case "causes", "mixed":
		causes := make([]string, len(cause.All))
		for i, cause := range cause.All {
			causes[i] = string(cause)
		}
		if names[0] = strings.ToLower(names[0]); !slices.Contains(causes, names[0]) {
			return nil, r.unknown(names[0], causes)
		}
		longest = 1
	case "passes":
		passes, err := strconv.ParseUint(names[0], 10, 31)
		if err != nil {
			return nil, fmt.Errorf("%s counts ticks by their number of passes, as in %[1]s.2", r)
		}
		names[0], longest = strconv.FormatUint(passes, 10), 1
	}
	if item.Kind() == reflect.Struct && longest > 1 {
		longest--
	}
	var first error
	for n := 1; n <= longest; n++ {
		key := hop{name: strings.Join(names[:n], "."), to: item}
		if key.name == "" {
			return nil, fmt.Errorf("%s needs a name after it", r)
		}
		whole, err := append(slices.Clip(r), key).extend(item, names[n:])
		if err == nil {
			return whole, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

func (r route) checkEnd(end reflect.Type) error {
	switch end.Kind() {
	case reflect.Int, reflect.Int64, reflect.Float64, reflect.Bool:
		return nil
	case reflect.Struct:
		if names := namesOf(fieldsOf(end)); len(names) > 0 {
			return fmt.Errorf("%s is not a number; follow it with one of: %s", r, strings.Join(names, ", "))
		}
	case reflect.Map:
		return fmt.Errorf("%s needs a name after it", r)
	}
	return errors.New(r.String() + " is not a number")
}

func (r route) unknown(name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("%s is not a number", r)
	}
	prefix := r.String()
	if prefix != "" {
		prefix += "."
	}
	if nearest := suggest.Nearest(name, known); nearest != "" {
		return fmt.Errorf("the report has no %q; did you mean %q?", prefix+name, prefix+nearest)
	}
	return fmt.Errorf("the report has no %q; use one of %s", prefix+name, strings.Join(known, ", "))
}

// knownFields spares each live view the reflection.
var knownFields sync.Map

func fieldsOf(from reflect.Type) []hop {
	if fields, known := knownFields.Load(from); known {
		return fields.([]hop)
	}
	var fields []hop
	for _, field := range reflect.VisibleFields(from) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, hop{name, field.Index, pointee(field.Type)})
		}
	}
	knownFields.Store(from, fields)
	return fields
}

func namesOf(hops []hop) []string {
	names := make([]string, len(hops))
	for i, hop := range hops {
		names[i] = hop.name
	}
	return names
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func (r route) isFlag() bool { return r[len(r)-1].to.Kind() == reflect.Bool }

// unit is "%" for a fraction, "ms", "s", "mb", or "" for a plain number.
func (r route) unit() string {
	last := r[len(r)-1]
	if last.field == nil || last.to.Kind() != reflect.Float64 {
		return ""
	}
	if len(r) > 1 && r[len(r)-2].to == reflect.TypeFor[Spread]() {
		last = r[len(r)-2]
	}
	return figure.Unit(last.name)
}

// needsWallClock reports whether a virtual run can never have the figure.
func (r route) needsWallClock(modelled bool) bool {
	inTick := slices.ContainsFunc(r, func(h hop) bool { return h.field != nil && h.name == "tick" })
	return slices.ContainsFunc(r, func(h hop) bool {
		if h.field == nil {
			return false
		}
		switch h.name {
		case "cost", "sim_ms", "script_ms", "physics_ms", "network_ms", "avg_ms", "bot_lag_ms", "cpu_ms", "collector", "preempted", "send_queues", "own_delay_ms":
			return true
		case "overruns", "overrun_rate", "work_ms", "late_ms", "total_ms", "mean_ms", "max_ms", "share":
			return inTick && !modelled
		}
		return false
	})
}
