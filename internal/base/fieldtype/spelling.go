// Package fieldtype reads the spelling of a field's type, and rounds and
// compares values as that type has it. It knows nothing of rows or bytes.
package fieldtype

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Integers are the types that take a scale, and Simple all that are one word.
var (
	Integers = []string{"u8", "u16", "u32", "i8", "i16", "i32"}
	Simple   = append(slices.Clip(Integers), "f32", "f64", "bool", "radians", "degrees")
)

// Limits on a type.
const (
	MaxNames           = 256
	maxNameBytes       = 64
	MinScale, MaxScale = 1e-12, 1e12
)

var (
	u8      = &Codec{Storage: U8, Greatest: math.MaxUint8}
	u16     = &Codec{Storage: U16, Greatest: math.MaxUint16}
	u32     = &Codec{Storage: U32, Greatest: math.MaxUint32}
	i8      = &Codec{Storage: I8, Least: math.MinInt8, Greatest: math.MaxInt8}
	i16     = &Codec{Storage: I16, Least: math.MinInt16, Greatest: math.MaxInt16}
	i32     = &Codec{Storage: I32, Least: math.MinInt32, Greatest: math.MaxInt32}
	f32     = &Codec{Storage: F32, Least: -math.MaxFloat32, Greatest: math.MaxFloat32}
	f64     = &Codec{Storage: F64, Least: -math.MaxFloat64, Greatest: math.MaxFloat64}
	boolean = &Codec{Storage: U8, Greatest: 1, Words: []string{"false", "true"}, Bool: true}
	radians = &Codec{Storage: F32, Least: -math.MaxFloat32, Greatest: math.MaxFloat32, Turn: 2 * math.Pi}
	degrees = &Codec{Storage: F32, Least: -math.MaxFloat32, Greatest: math.MaxFloat32, Turn: 360}
	// unknown holds nothing but 0.
	unknown = &Codec{Storage: I32}
)

func simple(spelling string) *Codec {
	switch spelling {
	case "u8":
		return u8
	case "u16":
		return u16
	case "u32":
		return u32
	case "i8":
		return i8
	case "i16":
		return i16
	case "i32":
		return i32
	case "f32":
		return f32
	case "f64":
		return f64
	case "bool":
		return boolean
	case "radians":
		return radians
	case "degrees":
		return degrees
	}
	return nil
}

// Scaled spells an integer type that counts in steps of scale, such as "i16*0.01".
func Scaled(integer string, scale float64) string {
	if scale == 1 {
		return integer
	}
	return integer + "*" + strconv.FormatFloat(scale, 'f', -1, 64)
}

// Names spells a list of names, such as "[walk, swim]". A name that a list cannot
// hold is quoted, so that Parse refuses it and does not read it as two.
func Names(names []string) string {
	spelt := slices.Clone(names)
	for i, name := range names {
		if checkName(name) != nil {
			spelt[i] = strconv.Quote(name)
		}
	}
	return "[" + strings.Join(spelt, ", ") + "]"
}

// parsed keeps each scaled type and list by its spelling.
var parsed sync.Map

// Of is Parse for a type that was checked before. Any other rounds everything to 0.
func Of(spelling string) *Codec {
	if c := simple(spelling); c != nil {
		return c
	}
	if c, known := parsed.Load(spelling); known {
		return c.(*Codec)
	}
	c, err := Parse(spelling)
	if err != nil {
		return unknown
	}
	parsed.Store(spelling, c)
	return c
}

// Parse reads a type. The result may be shared, so do not change it.
func Parse(spelling string) (*Codec, error) {
	if c := simple(spelling); c != nil {
		return c, nil
	}
	if integer, scale, scaled := strings.Cut(spelling, "*"); scaled && spelling[0] != '[' {
		return parseScaled(integer, scale)
	}
	if strings.HasPrefix(spelling, "[") && strings.HasSuffix(spelling, "]") {
		return parseNames(spelling[1 : len(spelling)-1])
	}
	return nil, fmt.Errorf("unknown type %.100q; use %s, {type: i16, scale: 0.01} or a list of names", spelling, strings.Join(Simple, ", "))
}

func parseScaled(integer, text string) (*Codec, error) {
	if !slices.Contains(Integers, integer) {
		return nil, fmt.Errorf("%.100q cannot have a scale; use one of %s", integer, strings.Join(Integers, ", "))
	}
	scale, err := strconv.ParseFloat(text, 64)
	if usable := err == nil && scale >= MinScale && scale <= MaxScale; !usable {
		return nil, fmt.Errorf("the scale %.30q is out of range; use a number from %g to %g, such as 0.01", text, MinScale, MaxScale)
	}
	c := *simple(integer)
	c.Scale = scale
	if perUnit := math.Round(1 / scale); 1/perUnit == scale {
		c.perUnit = perUnit
	}
	c.Least, c.Greatest = c.Value(c.Least), c.Value(c.Greatest)
	return &c, nil
}

func parseNames(list string) (*Codec, error) {
	if list == "" {
		return nil, errors.New("the list of names is empty; write it as [walk, swim]")
	}
	if count := strings.Count(list, ",") + 1; count > MaxNames {
		return nil, fmt.Errorf("the list has %d names, past the limit of %d; use u16 and number them", count, MaxNames)
	}
	names := strings.Split(list, ",")
	for i := range names {
		names[i] = strings.Trim(names[i], " ")
		if err := checkName(names[i]); err != nil {
			return nil, err
		}
		if slices.Contains(names[:i], names[i]) {
			return nil, fmt.Errorf("the name %q is listed twice", names[i])
		}
	}
	return &Codec{Storage: U8, Greatest: float64(len(names) - 1), Words: names}, nil
}

func checkName(name string) error {
	unfit := func(r rune) bool {
		return !unicode.IsPrint(r) || r == utf8.RuneError || strings.ContainsRune(`,[]"`, r)
	}
	value, err := strconv.ParseFloat(strings.Trim(name, `"`), 64)
	switch {
	case err == nil && !math.IsNaN(value-value):
		// A number stands for a place in the list.
		return fmt.Errorf("%.30s is a number, and a list holds names; for numbers use a type such as i8", strings.Trim(name, `"`))
	case name == "" || len(name) > maxNameBytes || name != strings.Trim(name, " ") || strings.ContainsFunc(name, unfit):
		return fmt.Errorf("%.70q cannot be a name; use 1 to %d bytes with no comma, bracket, double quote or space at either end", strings.Trim(name, `"`), maxNameBytes)
	}
	return nil
}
