package dtype

import (
	"bytes"
	"slices"
)

// Type is an element type: a scalar, or a struct in C layout. It is plain data and is copied
// between processes, so compare types with Equal.
type Type struct {
	Name        string
	Kind        Kind
	Size, Align int
	Fields      []Field
}

// Field is a member of a struct.
type Field struct {
	Name   string
	Type   *Type
	Count  int // the length of an array field; 0 for a plain one
	Offset int
}

// NewStruct lays the fields out in order as C does, setting their offsets.
func NewStruct(name string, fields []Field) *Type {
	t := &Type{Name: name, Kind: Struct, Align: 1, Fields: slices.Clone(fields)}
	for n, field := range t.Fields {
		t.Fields[n].Offset = RoundUp(t.Size, field.Type.Align)
		t.Size = t.Fields[n].Offset + field.Type.Size*max(field.Count, 1)
		t.Align = max(t.Align, field.Type.Align)
	}
	t.Size = RoundUp(max(t.Size, 1), t.Align) // an empty struct takes one byte, as in C++
	return t
}

// RoundUp returns the first multiple of unit that is not below size.
func RoundUp[T int | uint64](size, unit T) T { return (size + unit - 1) / unit * unit }

// Equal reports whether two types are the same scalar, or structs with the same fields.
func (t *Type) Equal(other *Type) bool {
	return t == other || t.Kind == other.Kind && t.Size == other.Size &&
		slices.EqualFunc(t.Fields, other.Fields, func(a, b Field) bool {
			return a.Name == b.Name && a.Count == b.Count && a.Offset == b.Offset && a.Type.Equal(b.Type)
		})
}

// Field returns the field with this name.
func (t *Type) Field(name string) (Field, bool) {
	for _, field := range t.Fields {
		if field.Name == name {
			return field, true
		}
	}
	return Field{}, false
}

// FieldNames lists the fields in order.
func (t *Type) FieldNames() []string {
	names := make([]string, len(t.Fields))
	for n, field := range t.Fields {
		names[n] = field.Name
	}
	return names
}

// Poison returns the bytes that an unwritten array of this type repeats from its start: a whole number of elements.
// They are one element, or two where its size is odd.
func (t *Type) Poison() []byte {
	elements := 1 + t.Size%2
	poison := bytes.Repeat([]byte{0xF5, 0x7F}, elements*t.Size/2)
	isByteFloat := func(k Kind) bool { return k.IsFloat() && k.Size() == 1 }
	if !t.Contains(isByteFloat) {
		return poison
	}
	for _, leaf := range t.Leaves() {
		if isByteFloat(leaf.Kind) {
			for n := range elements {
				poison[n*t.Size+leaf.Offset] = byte(floatFormats[leaf.Kind].poison)
			}
		}
	}
	return poison
}
