package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"simulate.example/simulate/internal/game"
	"simulate.example/simulate/internal/game/engine"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/internal/model/measure"
	"simulate.example/simulate/report"
)

// noteOverflows keeps the first value of each field that the wire would clamp.
func (c *checker) noteOverflows(collection *layout.Collection, id string, step int, vector layout.Vector) {
	for _, binding := range collection.Bindings {
		if value := vector[binding.Entry]; value != engine.Unfilled && binding.Clamps(value) {
			c.overflows = measure.AddOverflow(c.overflows, measure.Overflow{
				Collection: collection.Name, ID: id, Field: collection.Fields[binding.Field].Name, Value: value, Step: int64(step),
			})
		}
	}
}

// findOverflows reports the clamped values that the scenes gave, and those that a spawn can give.
func (c *checker) findOverflows() {
	for _, collection := range c.game.Layout.Collections {
		for i, field := range collection.Fields {
			span, drawn := collection.Spawn[field.Name]
			for _, value := range []float64{span.Min, span.Max} {
				if drawn && collection.Codecs[i].Clamps(value) {
					c.overflows = measure.AddOverflow(c.overflows, measure.Overflow{Collection: collection.Name, Field: field.Name, Value: value})
				}
			}
		}
	}
	c.result.Findings = append(c.result.Findings, FromOverflows(c.game, c.overflows)...)
}

// FromOverflows describes clamped values. It passes over any of a field that the schema lacks, as a remote server may send.
func FromOverflows(g *game.Game, overflows []measure.Overflow) (findings []report.Finding) {
	for _, o := range overflows {
		collection := g.Layout.Find(o.Collection)
		if collection == nil || collection.Field(o.Field) < 0 {
			continue
		}
		kind := collection.Fields[collection.Field(o.Field)].Type
		f := report.Finding{Kind: overflow, Body: o.Collection, Field: o.Field, Value: new(o.Value), Type: string(kind), Fix: kinds[overflow].fix}
		verb := "spawns as"
		if o.ID != "" {
			verb, f.Body, f.Step = "was", engine.BodyName(o.Collection, o.ID), new(o.Step)
		}
		f.Message = fmt.Sprintf("%s of %s %s %s, which its type, %s, clamps to %s", o.Field, f.Body, verb, digits(o.Value), kind, digits(kind.Round(o.Value)))
		f.Allowed = allows(g.Scenario.Check.Allow, f)
		findings = append(findings, f)
	}
	return findings
}

// digits writes any value of a 32-bit field in full.
func digits(value float64) string { return strconv.FormatFloat(value, 'g', 12, 64) }

// WithOverflows adds a run's clamped values to the check that began it, but for the fields that it has named.
func WithOverflows(g *game.Game, checked *report.Check, overflows []measure.Overflow) *report.Check {
	if checked == nil || len(overflows) == 0 {
		return checked
	}
	collection := func(f report.Finding) string { name, _, _ := strings.Cut(f.Body, "/"); return name }
	both := *checked // it may be shared with other runs
	both.Findings = slices.Concat(checked.Findings, slices.DeleteFunc(FromOverflows(g, overflows), func(f report.Finding) bool {
		return slices.ContainsFunc(checked.Findings, func(known report.Finding) bool {
			return known.Kind == overflow && known.Field == f.Field && collection(known) == collection(f)
		})
	}))
	return &both
}
