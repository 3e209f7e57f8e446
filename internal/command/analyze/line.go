package analyze

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/internal/base/figure"
	"simulate.example/simulate/internal/model/layout"
	"simulate.example/simulate/world"
)

const (
	maxNameBytes = 256
	// maxStep is the last whole number that every JSON writer keeps exact.
	maxStep = 1 << 53
	// maxValue keeps the square of any difference finite.
	maxValue = 1e100
)

// line is one body at one step, as one side saw it.
type line struct {
	number int
	step   int64
	body   string
	// has holds a bit for each column on the line, and values is indexed by column.
	has    uint64
	values []float64
	// input is a hash of the input, or 0 if there is none.
	input uint64
	// intents is the input as the world takes it, if there is a world.
	intents []float64
	// corrected says that the client found its prediction for this step wrong.
	corrected bool
}

// columns numbers the fields of both traces: the pose channels, then each state field as it appears.
type columns struct {
	names   []string
	ignored []string
	// types has the columns that are not plain numbers.
	types map[string]world.Type
	// keys are the names that may number a line of the file being read, in order of preference, and key the one that does.
	keys []string
	key  string
	// model is nil without a world.
	model *model
}

func newColumns(ignored []string) *columns {
	return &columns{names: slices.Clone(layout.ChannelNames[:]), ignored: ignored, keys: clientKeys}
}

// named returns the names of the columns in a mask.
func (c *columns) named(mask uint64) (names []string) {
	for column := range each(mask) {
		names = append(names, c.names[column])
	}
	return names
}

// each ranges over the set bits of a mask.
func each(mask uint64) func(func(int) bool) {
	return func(yield func(int) bool) {
		for rest := mask; rest != 0 && yield(bits.TrailingZeros64(rest)); {
			rest &= rest - 1
		}
	}
}

// A client numbers its lines by step, or by its own inputs. A server then gives the last input that it applied.
var (
	clientKeys = []string{"step", "seq", "ack"}
	ackKeys    = []string{"ack", "seq", "step"}
)

const example = `{"step": 812, "body": "p7", "x": 1.5}`

func (c *columns) parse(text []byte) (*line, error) {
	var object map[string]json.RawMessage
	if text[0] != '{' {
		return nil, fmt.Errorf("not a JSON object; write one on each line, such as %s", example)
	}
	if err := json.Unmarshal(text, &object); err != nil {
		return nil, fmt.Errorf("%w; write one whole JSON object on each line, with no NaN or Infinity, such as %s", err, example)
	}
	if lostAKey(text, object) {
		return nil, errors.New("a key appears twice; write each once")
	}
	return c.fill(object)
}

// fill makes a line of its keys and their values.
func (c *columns) fill(object map[string]json.RawMessage) (*line, error) {
	values, keys := make(map[string]json.RawMessage, len(object)), make([]string, 0, len(object))
	for _, written := range slices.Sorted(maps.Keys(object)) {
		key := canonical(written)
		if slices.Contains(c.ignored, written) || slices.Contains(c.ignored, key) {
			continue
		}
		if key = c.known(key, object); values[key] != nil {
			return nil, fmt.Errorf("%q appears twice, in different letter case", key)
		}
		values[key], keys = object[written], append(keys, key)
	}
	if at := slices.IndexFunc(c.keys, func(key string) bool { return values[key] != nil }); c.key == "" && at >= 0 {
		c.key = c.keys[at]
	}
	for _, key := range []string{cmp.Or(c.key, "step"), "body"} {
		if values[key] == nil {
			return nil, fmt.Errorf("%q is missing; a line looks like %s", key, example)
		}
	}
	l := &line{values: make([]float64, layout.PoseChannels)}
	for _, key := range keys {
		if err := c.set(l, key, values[key]); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// known returns a state field as an earlier line spelt it, unless this line has that spelling too.
func (c *columns) known(key string, object map[string]json.RawMessage) string {
	state := c.names[layout.PoseChannels:]
	if at := slices.IndexFunc(state, func(name string) bool { return strings.EqualFold(name, key) }); at >= 0 && !slices.Contains(state, key) && object[state[at]] == nil {
		return state[at]
	}
	return key
}

// lostAKey counts colons, since encoding/json quietly keeps the last of a repeated key.
func lostAKey(text []byte, object map[string]json.RawMessage) bool {
	colon := []byte(":")
	spare := bytes.Count(text, colon)
	for key, value := range object {
		spare -= strings.Count(key, ":") + 1 + bytes.Count(value, colon)
	}
	return spare > 0
}

// canonical lowers the case of the format's own keys. A state field keeps its case.
func canonical(key string) string {
	lower := strings.ToLower(key)
	if lower == "body" || lower == "input" || lower == "corrected" || slices.Contains(clientKeys, lower) || slices.Contains(layout.ChannelNames[:], lower) {
		return lower
	}
	return norm.NFC.String(key)
}

func (c *columns) set(l *line, key string, raw json.RawMessage) (err error) {
	switch key {
	case c.key:
		l.step, err = parseStep(key, raw)
	case "corrected":
		var value float64
		if value, err = parseValue(raw, true); err != nil {
			return fmt.Errorf("corrected is %s; it must be true or false", shown(raw))
		}
		l.corrected = value != 0
	case "body":
		l.body, err = parseBody(raw)
	case "input":
		if l.input, err = hashInput(raw); err == nil && c.model != nil {
			err = c.model.setInput(l, raw)
		}
	default:
		// Beside a sequence number, each side's step is its own affair.
		if c.key != "step" && slices.Contains(clientKeys, key) {
			return nil
		}
		if c.model != nil {
			return c.model.set(c, l, key, raw)
		}
		err = c.setField(l, key, raw)
	}
	return err
}

// parseNumber also takes one in quotes, which is how some writers keep 64 bits exact.
func parseNumber(raw json.RawMessage) (float64, error) {
	number := json.Number(raw)
	if raw[0] == '"' {
		if err := json.Unmarshal(raw, &number); err != nil {
			return 0, err
		}
	}
	return number.Float64()
}

func parseStep(key string, raw json.RawMessage) (int64, error) {
	step, err := parseNumber(raw)
	if err != nil || step != math.Trunc(step) || math.Abs(step) >= maxStep {
		return 0, fmt.Errorf("%s is %s; it must be a whole number below 2^53", key, shown(raw))
	}
	return int64(step), nil
}

// parseBody takes a number as its digits, so that 7 and "7" are one body and a 64-bit id stays exact.
func parseBody(raw json.RawMessage) (string, error) {
	var body string
	if raw[0] == '-' || raw[0] >= '0' && raw[0] <= '9' {
		body = string(raw)
	} else if json.Unmarshal(raw, &body) != nil {
		body = ""
	}
	if body == "" || len(body) > maxNameBytes {
		return "", fmt.Errorf("body is %s; it must be a name or a number of 1 to %d bytes", shown(raw), maxNameBytes)
	}
	return norm.NFC.String(body), nil
}

// hashInput gives equal inputs one hash, whatever their key order and spelling of numbers.
func hashInput(raw json.RawMessage) (uint64, error) {
	var input any
	if err := json.Unmarshal(raw, &input); err != nil {
		return 0, fmt.Errorf("input: %w", err)
	}
	if input == nil {
		return 0, nil
	}
	hash := fnv.New64a()
	err := json.NewEncoder(hash).Encode(input)
	return hash.Sum64() | 1, err
}

func (c *columns) setField(l *line, name string, raw json.RawMessage) error {
	column := slices.Index(c.names, name)
	if column < 0 {
		if len(c.names) == layout.MaxFields || name == "" || len(name) > maxNameBytes {
			return fmt.Errorf("cannot use the field %q: traces may have at most %d state fields, each with a name of 1 to %d bytes; leave some out with --ignore",
				figure.Clip(name, 40), layout.MaxFields-layout.PoseChannels, maxNameBytes)
		}
		column, c.names = len(c.names), append(c.names, name)
	}
	value, err := typedValue(fieldtype.Of(string(cmp.Or(c.types[name], world.F64))), raw, column >= layout.PoseChannels)
	if err != nil {
		return fmt.Errorf("%q is %s; %w", name, shown(raw), err)
	}
	if missing := column + 1 - len(l.values); missing > 0 {
		l.values = append(l.values, make([]float64, missing)...)
	}
	l.values[column] = value
	l.has |= 1 << column
	return nil
}

func parseValue(raw json.RawMessage, state bool) (float64, error) {
	value, err := parseNumber(raw)
	switch {
	case err == nil && math.Abs(value) <= maxValue:
		return value, nil
	case err == nil || errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("no value may be beyond ±%g", maxValue)
	case bytes.Equal(raw, []byte("null")):
		return 0, errors.New("JSON writers put this in place of NaN; fix the world if it gave NaN, or leave out a field that has no value")
	case !state:
		return 0, errors.New("it must be a number")
	case raw[0] == 't':
		return 1, nil
	case raw[0] == 'f':
		return 0, nil
	}
	return 0, errors.New("it must be a number, true or false; list its names with --type, or skip the key with --ignore")
}

func shown(raw json.RawMessage) string { return figure.Clip(string(raw), 40) }
