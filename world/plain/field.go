package plain

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"simulate.example/simulate/world"
)

// field is one value in a struct. It is reached by its offset, since reflection
// cannot set an unexported field, and is too slow for every body in every step.
type field struct {
	// name is the row's, which is the path unless two would clash.
	path, name string
	kind       reflect.Kind
	offset     uintptr
	wire       world.Type
	// channel indexes channelNames.
	channel int
	// names are a string's values.
	names []string
	// half says that it is the 32 bits of a uint64 from shift up.
	half  bool
	shift uint
}

// infinity stands for one in a row, which holds only finite numbers. An f32 has it exactly.
const infinity = 0x1p120

func (f *field) read(in unsafe.Pointer) float64 {
	at := unsafe.Add(in, f.offset)
	switch f.kind {
	case reflect.Float64:
		return f.finite(*(*float64)(at))
	case reflect.Float32:
		return f.finite(float64(*(*float32)(at)))
	case reflect.Bool:
		if *(*bool)(at) {
			return 1
		}
		return 0
	case reflect.Int8:
		return float64(*(*int8)(at))
	case reflect.Int16:
		return float64(*(*int16)(at))
	case reflect.Int32:
		return float64(*(*int32)(at))
	case reflect.Int64:
		return f.exact(float64(*(*int64)(at)))
	case reflect.Int:
		return f.exact(float64(*(*int)(at)))
	case reflect.Uint8:
		return float64(*(*uint8)(at))
	case reflect.Uint16:
		return float64(*(*uint16)(at))
	case reflect.Uint32:
		return float64(*(*uint32)(at))
	case reflect.Uint:
		return f.exact(float64(*(*uint)(at)))
	case reflect.Uint64:
		if f.half {
			return float64(uint32(*(*uint64)(at) >> f.shift))
		}
		return f.exact(float64(*(*uint64)(at)))
	default:
		index := slices.Index(f.names, *(*string)(at))
		if index < 0 {
			panic(fmt.Sprintf("the player's %s is %.60q, which is not among its names in Types", f.path, *(*string)(at)))
		}
		return float64(index)
	}
}

// finite leaves an infinite position or velocity as it is, to be reported as a fault.
func (f *field) finite(value float64) float64 {
	if math.IsInf(value, 0) && f.channel == noChannel {
		return math.Copysign(infinity, value)
	}
	return value
}

func (f *field) exact(whole float64) float64 {
	if math.Abs(whole) >= 1<<53 {
		panic(fmt.Sprintf("the player's %s is %g, and a row holds whole numbers below 2^53; make it a uint64, which travels in two halves", f.path, whole))
	}
	return whole
}

func (f *field) write(in unsafe.Pointer, value float64) {
	at := unsafe.Add(in, f.offset)
	if math.Abs(value) == infinity {
		value *= math.Inf(1)
	}
	switch f.kind {
	case reflect.Float64:
		*(*float64)(at) = value
	case reflect.Float32:
		*(*float32)(at) = float32(value)
	case reflect.Bool:
		*(*bool)(at) = value != 0
	case reflect.Int8:
		*(*int8)(at) = int8(value)
	case reflect.Int16:
		*(*int16)(at) = int16(value)
	case reflect.Int32:
		*(*int32)(at) = int32(value)
	case reflect.Int64:
		*(*int64)(at) = int64(value)
	case reflect.Int:
		*(*int)(at) = int(value)
	case reflect.Uint8:
		*(*uint8)(at) = uint8(value)
	case reflect.Uint16:
		*(*uint16)(at) = uint16(value)
	case reflect.Uint32:
		*(*uint32)(at) = uint32(value)
	case reflect.Uint:
		*(*uint)(at) = uint(value)
	case reflect.Uint64:
		var kept uint64
		if f.half {
			kept = *(*uint64)(at) &^ (math.MaxUint32 << f.shift)
		}
		*(*uint64)(at) = kept | uint64(value)<<f.shift
	default:
		*(*string)(at) = f.names[min(max(int(value), 0), len(f.names)-1)]
	}
}
