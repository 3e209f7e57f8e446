package luagame

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/game/luavm"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/scenarios"
	"simulate.example/simulate/world"
)

const inputsExample = "such as {steer = {-1, 0, 1}, jump = {false, true}, aim = {between = {-3, 3}}}"

// readInputs makes the input fields, and returns what the bots give each.
func (p *plan) readInputs(given lua.LValue) (map[string]scenarios.Pattern, error) {
	table, ok := given.(*lua.LTable)
	if !ok {
		return nil, errors.New("`inputs` must say what the bots press, " + inputsExample)
	}
	patterns := map[string]any{}
	if err := p.addInputs(table, "", nil, patterns); err != nil {
		return nil, err
	}
	text, err := json.Marshal(map[string]any{"world": "plain", "behavior": patterns})
	if err != nil {
		return nil, fmt.Errorf("in `inputs`: %w", err)
	}
	behaving, err := scenarios.Parse("inputs", text)
	if err != nil {
		return nil, err
	}
	return behaving.Behavior.Intents, nil
}

func (p *plan) addInputs(table *lua.LTable, prefix string, keys []lua.LValue, patterns map[string]any) error {
	for key, value := range luavm.Pairs(table) {
		f := &field{name: prefix + key.String(), keys: append(slices.Clip(keys), key), kinds: numberKind, channel: noChannel}
		values, ok := value.(*lua.LTable)
		if !ok || key.Type() != lua.LTString || len(keys) == maxDepth || len(p.inputs) == layout.MaxFields {
			return fmt.Errorf("in `inputs`, %s is not a name with a list of values; write up to %d inputs, %s", f.name, layout.MaxFields, inputsExample)
		}
		pattern, _ := toJSON(values, 0).(map[string]any)
		switch choices, _ := values.RawGetString("choose").(*lua.LTable); {
		case pattern == nil:
			pattern = map[string]any{"choose": f.choose(values)}
		case choices != nil:
			pattern["choose"] = f.choose(choices)
		case pattern["press"] != nil && values.RawGetString("press").Type() != lua.LTTable:
			f.setType(world.Bool)
		case pattern["between"] != nil || pattern["seek"] != nil:
			f.setType(world.F32)
		default:
			if err := p.addInputs(values, f.name+".", f.keys, patterns); err != nil {
				return err
			}
			continue
		}
		p.inputs, patterns[f.name] = append(p.inputs, f), pattern
	}
	return nil
}

// choose gives an input the type that suits some values, and returns them as numbers of that type.
func (f *field) choose(list *lua.LTable) (numbers []float64) {
	var seen kinds
	var words []string
	whole := true
	for _, value := range luavm.Pairs(list) {
		number := float64(lua.LVAsNumber(value))
		if value == lua.LTrue {
			number = 1
		}
		seen, numbers = seen|kindOf(value), append(numbers, number)
		whole = whole && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt16
	}
	switch {
	case seen == boolKind:
		f.setType(world.Bool)
	case seen == numberKind && whole:
		f.setType(world.I16)
	case seen == numberKind:
		f.setType(world.F64)
	default:
		numbers = nil
		for _, value := range luavm.Pairs(list) {
			if !slices.Contains(f.choices, value) {
				f.choices, words = append(f.choices, value), append(words, value.String())
			}
			numbers = append(numbers, float64(slices.Index(f.choices, value)))
		}
		f.setType(world.U16)
		if _, err := fieldtype.Parse(string(world.Names(words...))); err == nil && seen == stringKind {
			f.setType(world.Names(words...))
		}
	}
	return numbers
}

// prefixInputs renames each input that shares its name with a field of the player.
func (p *plan) prefixInputs(patterns map[string]scenarios.Pattern) {
	for _, f := range p.inputs {
		if slices.Contains(names(p.fields), f.name) {
			patterns["input."+f.name] = patterns[f.name]
			delete(patterns, f.name)
			f.name = "input." + f.name
		}
	}
}
