package world

import (
	"bytes"
	"encoding/json"
	"fmt"

	"simulate.example/simulate/internal/base/fieldtype"
)

// Type is how a field is stored on the wire, and how its values compare.
// It is one of the constants, or comes from [Scaled] or [Names].
type Type string

// The field types.
const (
	U8  Type = "u8"
	U16 Type = "u16"
	U32 Type = "u32"
	I8  Type = "i8"
	I16 Type = "i16"
	I32 Type = "i32"
	F32 Type = "f32"
	F64 Type = "f64"
	// Bool is 0 or 1.
	Bool Type = "bool"
	// Radians and Degrees are stored as an F32 of any range, and compared the short way round.
	Radians Type = "radians"
	Degrees Type = "degrees"
)

// Scaled is a number that travels as an integer count of scale. Rows hold the
// number itself: Scaled(I16, 0.01) runs from -327.68 to 327.67.
func Scaled(integer Type, scale float64) Type { return Type(fieldtype.Scaled(string(integer), scale)) }

// Names is one of up to 256 names. Rows hold its place in the list, from 0.
func Names(names ...string) Type { return Type(fieldtype.Names(names)) }

// Limits returns the least and greatest value of a type; both are 0 for an unknown one.
func (t Type) Limits() (least, greatest float64) {
	codec := fieldtype.Of(string(t))
	return codec.Least, codec.Greatest
}

// Round returns the value that the wire carries. Integers are clamped, and
// halves go up as in JavaScript. NaN stays NaN, so that it is never hidden.
func (t Type) Round(value float64) float64 {
	switch t {
	case F32:
		return float64(float32(value))
	case F64:
		return value
	}
	return fieldtype.Of(string(t)).Round(value)
}

// UnmarshalJSON reads a type's own text, {"type": "i16", "scale": 0.01} or ["walk", "swim"].
func (t *Type) UnmarshalJSON(text []byte) (err error) {
	switch {
	case bytes.HasPrefix(text, []byte("[")):
		var names []string
		err = json.Unmarshal(text, &names)
		*t = Names(names...)
	case bytes.HasPrefix(text, []byte("{")):
		scaled := struct {
			Type  string
			Scale float64
		}{Scale: 1}
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&scaled)
		*t = Scaled(Type(scaled.Type), scaled.Scale)
	default:
		err = json.Unmarshal(text, (*string)(t))
	}
	if err != nil {
		return fmt.Errorf(`%.100q is not a type; write "f32", {"type": "i16", "scale": 0.01} or ["walk", "swim"]`, text)
	}
	return nil
}
