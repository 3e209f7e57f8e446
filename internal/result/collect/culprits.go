package collect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"simulate.example/simulate/internal/model/cause"
	"simulate.example/simulate/report"
)

const (
	// A report lists the commonest listedCulprits, of at most countedCulprits.
	listedCulprits, countedCulprits = 50, 2048
	// maxWordings bounds the messages that are counted for one culprit.
	maxWordings = 8
)

// culprits counts by key, and within that by wording.
type culprits map[report.Culprit]*wordings

type wordings struct {
	count int64
	each  map[report.Culprit]int64
}

// keyOf is what makes two culprits the same. Some messages hold a value or a direction, which may vary.
func keyOf(c report.Culprit) report.Culprit {
	if c.Count, c.Value, c.Sight = 0, 0, ""; c.Cause == string(cause.Overflow) || c.Cause == string(cause.ServerOnly) {
		c.Message = ""
	}
	return c
}

func reported(c cause.Culprit) report.Culprit {
	c = c.General()
	return report.Culprit{
		Cause: string(c.Cause), Body: c.Body, Field: c.Field, Variable: c.Variable, Hook: c.Hook, Location: c.Location,
		Message: c.Message, Sight: c.Sight, Value: c.Value,
	}
}

func (t *culprits) diagnose(c cause.Culprit, withdrawn bool) {
	// Once the table is full, a new body is counted with the rest of its collection.
	if (*t)[keyOf(reported(c))] == nil && len(*t) >= countedCulprits {
		c.Owned = c.Body != ""
	}
	counted := reported(c)
	if counted.Count = 1; withdrawn {
		counted.Count = -1
	}
	t.add(counted)
}

func (t *culprits) add(c report.Culprit) {
	key, count := keyOf(c), c.Count
	if (*t)[key] == nil {
		if count < 0 || len(*t) >= 2*countedCulprits {
			return
		}
		if *t == nil {
			*t = culprits{}
		}
		(*t)[key] = &wordings{each: map[report.Culprit]int64{}}
	}
	w := (*t)[key]
	c.Count, w.count = 0, w.count+count
	if _, known := w.each[c]; known || len(w.each) < maxWordings {
		w.each[c] += count
	}
}

// list has the most frequent first, each in its commonest wording.
func (t culprits) list() []report.Culprit {
	list := []report.Culprit{}
	for _, w := range t {
		c := slices.MinFunc(slices.Collect(maps.Keys(w.each)), func(a, b report.Culprit) int {
			return cmp.Or(cmp.Compare(w.each[b], w.each[a]), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Value, b.Value))
		})
		if w.each[c]*10 < w.count*9 {
			c.Message, _, _ = strings.Cut(c.Message, cause.InDirection) // it has no one direction
		}
		if c.Count = w.count; c.Count > 0 {
			list = append(list, c)
		}
	}
	slices.SortFunc(list, func(a, b report.Culprit) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Location, b.Location))
	})
	return list[:min(len(list), listedCulprits)]
}

// mergeCulprits is nil if no shard has a list, as in the first reports.
func mergeCulprits(shares []share) (merged []report.Culprit) {
	var all culprits
	listed := false
	for _, s := range shares {
		listed = listed || !s.part.IsNil()
		for _, c := range s.part.Interface().([]report.Culprit) {
			all.add(c)
		}
	}
	if listed {
		merged = all.list()
	}
	return merged
}
