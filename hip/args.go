package hip

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Args is a kernel's arguments, laid out as its parameters are. The zero value is none. The runtime cannot tell
// whether they are the right ones: too few, or the wrong sizes, may crash it.
type Args struct {
	Data    []byte // without padding after the last
	Offsets []int  // where each begins in Data, in order
}

// Pack lays values out as C does. Each is a [DevicePtr], a bool, a number of a stated size such as int32 or float64,
// or an array or struct of those. For a parameter that is aligned beyond its fields, such as a float4, fill in [Args]
// by hand.
func Pack(values ...any) (Args, error) {
	var args Args
	for n, value := range values {
		kind := reflect.TypeOf(value)
		if kind == nil || !plain(kind) {
			return Args{}, fmt.Errorf("argument %d: %w: a kernel cannot take a Go %v", n+1, ErrInvalidValue, kind)
		}
		args.Data = append(args.Data, make([]byte, -len(args.Data)&(kind.Align()-1))...)
		args.Offsets = append(args.Offsets, len(args.Data))
		held := reflect.New(kind)
		held.Elem().Set(reflect.ValueOf(value))
		args.Data = append(args.Data, unsafe.Slice((*byte)(held.UnsafePointer()), kind.Size())...)
		if kind.Size() == 0 {
			args.Data = append(args.Data, 0) // an empty struct takes a byte in C++
		}
	}
	return args, nil
}

// plain reports whether a type means the same bytes to C. Go's int does not: it is twice the size.
func plain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Bool, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Float32, reflect.Float64:
		return true
	case reflect.Array:
		return plain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !plain(field.Type) {
				return false
			}
		}
		return true
	}
	return false
}

func (a Args) check() error {
	previous := 0
	for _, offset := range a.Offsets {
		if offset < previous || offset > len(a.Data) {
			return fmt.Errorf("%w: an argument's offset, %d, is out of order or outside %d bytes", ErrInvalidValue, offset, len(a.Data))
		}
		previous = offset
	}
	return nil
}
