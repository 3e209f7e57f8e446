// Package jsonschema derives the report's JSON Schema from its Go types. It knows
// nothing of what the figures mean.
package jsonschema

import (
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"simulate.example/simulate/report"
)

// Report describes report.json. It allows further keys, since a format may gain them.
func Report() (*jsonschema.Schema, error) {
	root, err := jsonschema.For[report.Report](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[report.Text]():    {Types: []string{"null", "string"}},
		reflect.TypeFor[report.Verdict](): oneOf(report.Pass, report.Fail, report.WorldFault, report.Inconclusive, report.Unreachable, report.Interrupted, report.Running),
		reflect.TypeFor[report.Mode]():    oneOf(report.Live, report.Virtual, report.Traced, report.Checked),
		reflect.TypeFor[report.Outcome](): oneOf(report.Held, report.Failed, report.Undecided, report.Skipped),
	}})
	if err != nil {
		return nil, err
	}
	root.Schema, root.Title = "https://json-schema.org/draft/2020-12/schema", "simulate report"
	root.Defs = definitions{}
	definitions(root.Defs).openStruct(root, reflect.TypeFor[report.Report]())
	root.Properties["format"].Const = new(any(report.Format))
	for _, name := range []string{"players", "bodies", "rooms"} {
		root.Defs["Tick"].Properties[name] = &jsonschema.Schema{Types: []string{"null", "integer"}} // if uncounted
	}
	return root, nil
}

func oneOf[T ~string](words ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, word := range words {
		schema.Enum = append(schema.Enum, string(word))
	}
	return schema
}

// definitions holds each struct once, by its name.
type definitions map[string]*jsonschema.Schema

func (d definitions) openStruct(schema *jsonschema.Schema, t reflect.Type) {
	schema.AdditionalProperties = nil
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if property := schema.Properties[name]; property != nil {
			schema.Properties[name] = d.refine(property, field.Type)
		}
	}
}

// refine lets a nil map be null, and turns a struct into a reference.
func (d definitions) refine(schema *jsonschema.Schema, t reflect.Type) *jsonschema.Schema {
	switch {
	case t.Kind() == reflect.Pointer:
		return d.refine(schema, t.Elem())
	case t.Kind() == reflect.Map:
		schema.Type, schema.Types = "", []string{"null", "object"}
		schema.AdditionalProperties = d.refine(schema.AdditionalProperties, t.Elem())
	case schema.Items != nil:
		schema.Items = d.refine(schema.Items, t.Elem())
	case schema.Properties != nil && t.Name() != "":
		nullable := slices.Contains(schema.Types, "null")
		schema.Type, schema.Types = "object", nil
		d.openStruct(schema, t)
		d[t.Name()] = schema
		reference := &jsonschema.Schema{Ref: "#/$defs/" + t.Name()}
		if nullable {
			return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "null"}, reference}}
		}
		return reference
	}
	return schema
}
