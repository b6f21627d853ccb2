package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// FromBinary returns a job for the built module at path.
func FromBinary(path string, object *codeobject.Object) []byte {
	j := newJob(path, "binary")
	j.requires = "{device: " + string(object.Kind) + "}"
	for _, global := range object.Globals {
		j.addGlobal(global.Name, scalar(dtype.U8), []string{strconv.FormatInt(global.Bytes, 10)}, global.ReadOnly,
			"a binary tells only its size: give its type")
	}
	var names []string
	for _, kernel := range object.Kernels {
		names = append(names, kernel.Name)
		bare, _, _ := strings.Cut(kernel.Name, "<")
		j.prefix = bare[strings.LastIndex(bare, ":")+1:]
		l := launch{job: j, title: kernel.Name, kernel: literally(kernel.Name), maxThreads: int(max(kernel.Resources.MaxThreads, 0))}
		if slices.ContainsFunc(object.Kernels, func(other *device.Signature) bool { return other != kernel && other.Name == kernel.Name }) {
			l.kernel = literally(kernel.Symbol)
		}
		for n, param := range kernel.Params {
			l.parameters = append(l.parameters, builtParameter(param, n, object.Kind))
		}
		l.addStep()
	}
	j.nameAfter(names)
	return j.text()
}

// builtParameter describes a parameter of which a binary may tell as little as its size.
func builtParameter(param device.Param, n int, vendor device.Kind) parameter {
	p := parameter{
		name: cmp.Or(param.Name, unnamed+strconv.Itoa(n)), typed: param.CType != "" && param.Kind != dtype.None,
		declaration: cmp.Or(param.CType, fmt.Sprintf("%d bytes, whose type is a guess", param.Size)),
	}
	pointee, _, _ := strings.Cut(param.CType, "*")
	p.access = kernelsource.Access{Reads: true, Writes: !slices.Contains(strings.Fields(pointee), "const")}
	integers := map[int]dtype.Kind{1: dtype.I8, 2: dtype.I16, 4: dtype.I32, 8: dtype.I64}
	switch {
	case param.Kind == dtype.Ptr || param.Kind == dtype.None && param.Size == 8 && param.CType == "" && vendor == device.CUDA:
		p.pointers = 1 // only AMD's code marks the pointers among untyped parameters
		if param.Pointee == dtype.Ptr {
			p.pointers++
		} else if param.Pointee != dtype.None {
			p.element = scalar(param.Pointee)
		}
	case param.Kind == dtype.Struct:
		unit := dtype.U8
		if param.Size%4 == 0 {
			unit = dtype.U32
		}
		p.element.layout = dtype.NewStruct("", []dtype.Field{{Name: "words", Type: unit.Type(), Count: param.Size / unit.Size()}})
	case param.Kind != dtype.None:
		p.element = scalar(param.Kind)
	case integers[param.Size] != dtype.None:
		p.element = scalar(integers[param.Size])
	}
	return p
}
