package worker

import (
	"reflect"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

// An element type travels as a list of the distinct types in it, itself last. Written out as a tree, twenty structs that each
// hold two of the one before would be a million.

type listedType struct {
	Name        string
	Kind        dtype.Kind
	Size, Align int
	Fields      []listedField
}

type listedField struct {
	Name          string
	Type          int // its place in the list
	Count, Offset int
}

func encodeType(encoder *msgpack.Encoder, value reflect.Value) error {
	var list []listedType
	places := map[*dtype.Type]int{}
	var add func(*dtype.Type) int
	add = func(t *dtype.Type) int {
		if place, isListed := places[t]; isListed {
			return place
		}
		listed := listedType{Name: t.Name, Kind: t.Kind, Size: t.Size, Align: t.Align}
		for _, field := range t.Fields {
			listed.Fields = append(listed.Fields, listedField{field.Name, add(field.Type), field.Count, field.Offset})
		}
		places[t], list = len(list), append(list, listed)
		return places[t]
	}
	add(new(value.Interface().(dtype.Type)))
	return encoder.Encode(list)
}

func decodeType(decoder *msgpack.Decoder, value reflect.Value) error {
	var list []listedType
	if err := decoder.Decode(&list); err != nil {
		return err
	}
	types := make([]dtype.Type, len(list))
	for n, listed := range list {
		types[n] = dtype.Type{Name: listed.Name, Kind: listed.Kind, Size: listed.Size, Align: listed.Align}
		for _, field := range listed.Fields {
			types[n].Fields = append(types[n].Fields, dtype.Field{Name: field.Name, Type: &types[field.Type], Count: field.Count, Offset: field.Offset})
		}
	}
	value.Set(reflect.ValueOf(types[len(types)-1]))
	return nil
}
