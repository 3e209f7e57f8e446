package jsonschema

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"simulate.example/simulate/scenarios"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// plain returns a value as its JSON decodes.
func plain(value any) any {
	var decoded any
	return *must(&decoded, json.Unmarshal(must(json.Marshal(value)), &decoded))
}

func validator(schema any) *jsonschema.Resolved {
	var parsed jsonschema.Schema
	return must(must(&parsed, json.Unmarshal(must(json.Marshal(schema)), &parsed)).Resolve(nil))
}

func fromYAML(text []byte) any {
	var value any
	return plain(must(&value, yaml.Unmarshal(text, &value)))
}

func TestCommittedCopiesAreCurrent(t *testing.T) {
	for name, schema := range map[string]any{"scenario": scenarios.JSONSchema(), "report": must(Report())} {
		committed := json.RawMessage(must(os.ReadFile("../../../schemas/" + name + ".schema.json")))
		if diff := cmp.Diff(plain(committed), plain(schema)); diff != "" {
			t.Errorf("the %s schema is out of date; run `make schemas`:\n%s", name, diff)
		}
	}
}

func TestShippedScenariosValidate(t *testing.T) {
	schema := validator(scenarios.JSONSchema())
	for _, pattern := range []string{"*.yaml", "*/*.yaml"} {
		files := must(filepath.Glob("../../../scenarios/" + pattern))
		if len(files) == 0 {
			t.Fatalf("no scenario matches %s", pattern)
		}
		for _, file := range files {
			if err := schema.Validate(fromYAML(must(os.ReadFile(file)))); err != nil {
				t.Errorf("%s: %v", file, err)
			}
			if _, err := scenarios.Load(file); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestScenarioSchemaRefusesMistakes(t *testing.T) {
	schema := validator(scenarios.JSONSchema())
	for _, text := range []string{
		"bots: 3", "{world: w, bot: 3}", "{world: w, bots: 0}", "{world: w, network: {rtt: 100}}",
		"{world: w, network: {loss: 5}}", "{world: w, network: dialup}", "{world: w, schema: {a: {fields: {x: float}}}}",
	} {
		if schema.Validate(fromYAML([]byte(text))) == nil {
			t.Errorf("%s validates", text)
		}
	}
}
