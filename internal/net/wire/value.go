package wire

import (
	"encoding/binary"
	"math"

	"simulate.example/simulate/internal/base/fieldtype"
	"simulate.example/simulate/world"
)

// Size returns the bytes that one value of each field takes.
func Size(fields []world.Field) int {
	var scratch [8]byte
	size := 0
	for _, field := range fields {
		size += len(appendValue(scratch[:0], field.Type, 0))
	}
	return size
}

// appendValue writes a value that is already rounded to its type.
func appendValue(to []byte, t world.Type, value float64) []byte {
	return encode(to, fieldtype.Of(string(t)), value)
}

func (r *reader) value(t world.Type) float64 { return r.decode(fieldtype.Of(string(t))) }

func encode(to []byte, codec *fieldtype.Codec, value float64) []byte {
	if codec.Storage == fieldtype.F32 {
		return appendSingle(to, value)
	}
	if codec.Scale != 0 {
		value = codec.Count(value)
	}
	switch codec.Storage {
	case fieldtype.F64:
		return binary.LittleEndian.AppendUint64(to, math.Float64bits(value))
	case fieldtype.U8, fieldtype.I8:
		return append(to, byte(int64(value)))
	case fieldtype.U16, fieldtype.I16:
		return binary.LittleEndian.AppendUint16(to, uint16(int64(value)))
	default:
		return binary.LittleEndian.AppendUint32(to, uint32(int64(value)))
	}
}

func appendSingle(to []byte, value float64) []byte {
	return binary.LittleEndian.AppendUint32(to, math.Float32bits(float32(value)))
}

// decode fails on a byte that is past the last name of a list, or that is no bool.
func (r *reader) decode(codec *fieldtype.Codec) float64 {
	var count float64
	switch codec.Storage {
	case fieldtype.F32:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(r.take(4))))
	case fieldtype.F64:
		return math.Float64frombits(binary.LittleEndian.Uint64(r.take(8)))
	case fieldtype.U8:
		if count = float64(r.byte()); codec.Words != nil && count > codec.Greatest {
			r.fail()
		}
	case fieldtype.I8:
		count = float64(int8(r.byte()))
	case fieldtype.U16:
		count = float64(binary.LittleEndian.Uint16(r.take(2)))
	case fieldtype.I16:
		count = float64(int16(binary.LittleEndian.Uint16(r.take(2))))
	case fieldtype.U32:
		count = float64(binary.LittleEndian.Uint32(r.take(4)))
	default:
		count = float64(int32(binary.LittleEndian.Uint32(r.take(4))))
	}
	return codec.Value(count)
}
