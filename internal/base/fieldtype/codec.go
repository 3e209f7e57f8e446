package fieldtype

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"simulate.example/simulate/internal/base/suggest"
)

// Storage is the kind of number that the wire carries.
type Storage uint8

// The kinds of storage.
const (
	F32 Storage = iota
	F64
	U8
	I8
	U16
	I16
	U32
	I32
)

// Codec is a parsed type. A value is in the game's own units: a bool is 0 or 1,
// and a name is its place in the list.
type Codec struct {
	Storage Storage
	Bool    bool
	// Least and Greatest bound the values.
	Least, Greatest float64
	// Turn is an angle's whole circle, and otherwise 0.
	Turn float64
	// Scale is the value of one count of a quantised number, and otherwise 0.
	Scale float64
	// perUnit is 1/Scale if that is whole. Dividing by it makes 35 hundredths the very number 0.35.
	perUnit float64
	// Words spell each value of a bool or a list of names.
	Words []string
}

// Round returns the value that the wire carries. Integers are clamped, and
// halves go up as in JavaScript. NaN stays NaN, so that it is never hidden.
func (c *Codec) Round(value float64) float64 {
	if c.Storage == F32 {
		return float64(float32(value))
	}
	return c.roundOther(value)
}

// roundOther is apart from Round so that the commonest case is inlined.
func (c *Codec) roundOther(value float64) float64 {
	if c.Storage == F64 {
		return value
	}
	return min(max(c.Value(c.Count(value)), c.Least), c.Greatest) + 0 // adding 0 turns -0 into 0
}

// Count is the integer that is stored for a value, before any clamping.
func (c *Codec) Count(value float64) float64 {
	if c.perUnit != 0 {
		value = float64(value * c.perUnit)
	} else if c.Scale != 0 {
		value /= c.Scale
	}
	whole := math.Floor(value)
	if value-whole >= 0.5 {
		whole++
	}
	return whole
}

// Value is what a stored integer stands for.
func (c *Codec) Value(count float64) float64 {
	switch {
	case c.Scale == 0:
		return count
	case c.perUnit != 0:
		return count / c.perUnit
	}
	return float64(count * c.Scale)
}

// Float reports whether the storage is a floating-point number.
func (c *Codec) Float() bool { return c.Storage <= F64 }

// Clamps reports whether Round cuts a value to Least or Greatest, and does not merely round it.
func (c *Codec) Clamps(value float64) bool {
	if c.Float() {
		return false
	}
	nearest := c.Value(c.Count(value))
	return nearest < c.Least || nearest > c.Greatest
}

// Near moves an angle by whole turns to within half a turn of another. Other values stay.
func (c *Codec) Near(value, other float64) float64 {
	if c.Turn == 0 || math.Abs(value-other) <= c.Turn/2 {
		return value
	}
	return value - float64(c.Turn*math.Round((value-other)/c.Turn))
}

// Difference is a less b, which for an angle goes the short way round.
func (c *Codec) Difference(a, b float64) float64 { return c.Near(a, b) - b }

// Miss is a value, once rounded, less one that the wire carried.
func (c *Codec) Miss(value, sent float64) float64 {
	miss := c.Round(value) - sent
	switch {
	case miss == 0:
	case c.Turn != 0:
		return c.Round(c.Near(value, sent)) - sent
	case c.Scale != 0:
		// Else one hundredth would be a little over an epsilon of 0.01 at some values, and under it at others.
		return c.Value(c.Count(miss))
	}
	return miss
}

// Same reports whether two values are alike once rounded.
func (c *Codec) Same(a, b float64) bool { return c.Miss(a, c.Round(b)) == 0 }

// LastBits is how far a value may be from one that was sent through the last few bits of an f32 alone.
func (c *Codec) LastBits(sent float64) float64 {
	if c.Storage != F32 {
		return 0
	}
	return max(1, c.Turn, math.Abs(sent)) * 0x1p-21
}

// Word spells a value of a bool or a list of names. It is "" for any other.
func (c *Codec) Word(value float64) string {
	if value >= 0 && value < float64(len(c.Words)) && value == math.Floor(value) {
		return c.Words[int(value)]
	}
	return ""
}

// Lookup returns the value of a word. Every type but a list of names takes true and false, in any letter case.
func (c *Codec) Lookup(word string) (float64, error) {
	listed := c.Words != nil && !c.Bool
	index := slices.Index(boolean.Words, strings.ToLower(word))
	if listed {
		index = slices.Index(c.Words, word)
	}
	switch {
	case index >= 0:
		return float64(index), nil
	case listed:
		return 0, errors.New(suggest.Unknown("name", word, c.Words))
	case c.Bool:
		return 0, fmt.Errorf("expected true or false, found %.60q", word)
	}
	return 0, fmt.Errorf("expected a number, found %.60q", word)
}
