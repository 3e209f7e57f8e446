package released

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

const namesFile = "names.txt"

func TestNoReleasedNameIsGone(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		current := today.names(t)
		for line := range strings.Lines(string(read(t, dir, namesFile))) {
			if name := strings.TrimSpace(line); !slices.Contains(current, name) {
				t.Errorf("this was released and is gone: %s", name)
			}
		}
	})
}

// names lists, in order, what a program says that users can type or look up.
func (p program) names(t *testing.T) []string {
	names := p.commandNames(t)
	for _, format := range []string{"scenario", "report"} {
		var schema jsonschema.Schema
		must(t, json.Unmarshal(p.run(t, "", 0, "schema", format), &schema))
		names = append(names, schemaPaths(t, &schema, &schema, format+" ")...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var (
	commandList = regexp.MustCompile(`(?s)\nAvailable Commands:\n(.*?)\n\n`)
	flagLine    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S+)?  `)
)

// commandNames lists a command, its flags and those under it, from their help.
func (p program) commandNames(t *testing.T, command ...string) []string {
	help := string(p.run(t, "", 0, slices.Concat(command, []string{"--help"})...))
	name := strings.Join(slices.Concat([]string{"simulate"}, command), " ")
	names := []string{"command " + name}
	for _, flag := range flagLine.FindAllStringSubmatch(help, -1) {
		short, long, value := flag[1], flag[2], ""
		if flag[3] != "" {
			value = " VALUE"
		}
		names = append(names, "flag "+name+" "+long+value)
		if short != "" {
			names = append(names, "flag "+name+" "+short+value)
		}
	}
	if list := commandList.FindStringSubmatch(help); list != nil {
		for line := range strings.Lines(list[1]) {
			names = append(names, p.commandNames(t, slices.Concat(command, strings.Fields(line)[:1])...)...)
		}
	}
	return names
}

// schemaPaths lists the dotted paths under a schema, and each value that one is
// limited to. A * stands for any index, or for a key that users choose.
func schemaPaths(t *testing.T, root, schema *jsonschema.Schema, path string) (paths []string) {
	if schema == nil || schema.Not != nil {
		return nil
	}
	if schema.Ref != "" {
		defined := root.Defs[strings.TrimPrefix(schema.Ref, "#/$defs/")]
		if defined == nil {
			t.Fatalf("%s refers to %s, which is not among the $defs", path, schema.Ref)
		}
		return schemaPaths(t, root, defined, path)
	}
	for _, value := range schema.Enum {
		paths = append(paths, fmt.Sprint(strings.TrimSuffix(path, "."), " = ", value))
	}
	for key, part := range schema.Properties {
		paths = append(append(paths, path+key), schemaPaths(t, root, part, path+key+".")...)
	}
	for _, part := range []*jsonschema.Schema{schema.Items, schema.AdditionalProperties} {
		paths = append(paths, schemaPaths(t, root, part, path+"*.")...)
	}
	for _, form := range slices.Concat(schema.AnyOf, schema.OneOf, schema.AllOf) {
		paths = append(paths, schemaPaths(t, root, form, path)...)
	}
	return paths
}
