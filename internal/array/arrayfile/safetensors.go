package arrayfile

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

// longestTensorsHeader is the format's own limit.
const longestTensorsHeader = 100_000_000

var tensorKinds = map[string]dtype.Kind{
	"I8": dtype.I8, "I16": dtype.I16, "I32": dtype.I32, "I64": dtype.I64,
	"U8": dtype.U8, "U16": dtype.U16, "U32": dtype.U32, "U64": dtype.U64,
	"F16": dtype.F16, "BF16": dtype.BF16, "F32": dtype.F32, "F64": dtype.F64, "BOOL": dtype.Bool,
	"F8_E4M3": dtype.F8E4M3, "F8_E4M3FNUZ": dtype.F8E4M3FNUZ, "F8_E5M2": dtype.F8E5M2, "F8_E5M2FNUZ": dtype.F8E5M2FNUZ,
	"F8_E8M0": dtype.F8E8M0, "F4": dtype.U8,
}

func readSafetensors(file *io.SectionReader, key string) (*layout, error) {
	tensors, start, err := readTensorsHeader(file)
	if err != nil {
		return nil, err
	}
	description, ok := tensors[key]
	if !ok {
		return nil, keyError(key, slices.Collect(maps.Keys(tensors)))
	}
	var tensor struct {
		Dtype   string      `json:"dtype"`
		Shape   dtype.Shape `json:"shape"`
		Offsets []int64     `json:"data_offsets"`
	}
	if json.Unmarshal(description, &tensor) != nil || len(tensor.Offsets) != 2 || tensor.Offsets[0] < 0 {
		return nil, fmt.Errorf("its header's entry for %q is malformed", key)
	}
	kind, ok := tensorKinds[tensor.Dtype]
	if !ok {
		return nil, fmt.Errorf("%q has the type %.40q, which no array can have", key, tensor.Dtype)
	}
	if tensor.Dtype == "F4" { // its shape counts values, and the array's counts the bytes that hold two each
		last := len(tensor.Shape) - 1
		if last < 0 || tensor.Shape[last]%2 != 0 {
			return nil, fmt.Errorf("%q has the type \"F4\" and the shape %s, so its rows do not fill whole bytes", key, tensor.Shape)
		}
		tensor.Shape[last] /= 2
	}
	offset := start + min(tensor.Offsets[0], file.Size()-start)
	found := &layout{element: elementOf(kind.Type()), shape: tensor.Shape, offset: offset, length: file.Size() - offset}
	if err := found.check(); err != nil {
		return nil, err
	}
	if given := tensor.Offsets[1] - tensor.Offsets[0]; given != found.bytes() {
		return nil, fmt.Errorf("its header gives %q %d bytes, and the shape %s needs %d", key, given, found.shape, found.bytes())
	}
	return found, nil
}

func readTensorsHeader(file *io.SectionReader) (tensors map[string]json.RawMessage, end int64, err error) {
	var length uint64
	if binary.Read(file, binary.LittleEndian, &length) != nil {
		return nil, 0, errShortHeader
	}
	if length > longestTensorsHeader {
		return nil, 0, fmt.Errorf("not a safetensors file: its header claims %d bytes", length)
	}
	end = int64(binary.Size(length)) + int64(length)
	if end > file.Size() {
		return nil, 0, errShortHeader
	}
	if err := json.NewDecoder(io.LimitReader(file, int64(length))).Decode(&tensors); err != nil {
		return nil, 0, fmt.Errorf("its safetensors header is malformed (%w)", err)
	}
	delete(tensors, "__metadata__")
	return tensors, end, nil
}
