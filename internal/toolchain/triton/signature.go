package triton

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// scratchName is the parameter that takes a kernel's global scratch memory, where it needs any.
const scratchName = "global_scratch"

// Interface is what a job must know to launch a kernel.
type Interface struct {
	Signature *device.Signature
	Maps      map[int]plan.Tiling // by the parameter that takes each, which its shape and strides follow
	function  *function
}

var (
	pointerType    = regexp.MustCompile(`^!tt\.ptr<(\w+)(?:, *\d+)?>$`)
	descriptorType = regexp.MustCompile(`^!tt\.tensordesc<(?:tensor<)?(?:\d+x)+[su]?(\w+)`)
	unnamed        = regexp.MustCompile(`^arg\d+$`)
)

// kinds has the IR's types. Its integers have no sign.
var kinds = map[string]dtype.Kind{
	"i1": dtype.Bool, "i8": dtype.I8, "i16": dtype.I16, "i32": dtype.I32, "i64": dtype.I64,
	"f16": dtype.F16, "bf16": dtype.BF16, "f32": dtype.F32, "f64": dtype.F64,
	"f8E4M3FN": dtype.F8E4M3, "f8E4M3FNUZ": dtype.F8E4M3FNUZ, "f8E5M2": dtype.F8E5M2, "f8E5M2FNUZ": dtype.F8E5M2FNUZ,
}

func (k *Kernel) kindOf(typeName string) dtype.Kind {
	if kinds[typeName] == dtype.F8E4M3FNUZ && k.Vendor == device.CUDA { // Triton 3.1's name for NVIDIA's type
		return dtype.F8E4M3
	}
	return kinds[typeName]
}

// Interface joins the parameters in the .ttir to those of the built kernel, which has the hidden ones after them.
func (k *Kernel) Interface(built *device.Signature) (*Interface, error) {
	f, err := readFunction(k.IRPath, k.Kernel)
	if err != nil {
		return nil, err
	}
	apart := func(format string, args ...any) error {
		return diag.New(diag.Job, "%s does not belong with %s: %s", k.IRPath, k.BinaryPath, fmt.Sprintf(format, args...)).WithHint(copyAgain)
	}
	signature := *built
	signature.Params, signature.Hidden, signature.Specialised = slices.Clone(built.Params), len(built.Params)-len(f.params), true
	if signature.Hidden < 0 || slices.ContainsFunc(built.Params[len(f.params):], isNoPointer) {
		return nil, apart("it has %s, and the code has %d", english.Plural(len(f.params), "parameter", ""), len(built.Params))
	}
	face := &Interface{Signature: &signature, Maps: map[int]plan.Tiling{}, function: f}
	for n, written := range f.params {
		param := &signature.Params[n]
		if size := k.describe(param, written); size != 0 && size != param.Size {
			return nil, apart("parameter %d is %s, and has %d bytes in the code", n+1, written.typeName, param.Size)
		}
		if parts := descriptorType.FindStringSubmatch(written.typeName); parts != nil && len(face.Maps) < len(k.TensorMaps) {
			tiling := k.TensorMaps[len(face.Maps)]
			face.Maps[n], param.CType, param.Assumes.Element = tiling, "tensor_map<"+parts[1]+">", k.kindOf(parts[1])
		}
	}
	if k.scratch > 0 {
		if signature.Hidden == 0 {
			return nil, apart("the code has no parameter for its scratch memory")
		}
		signature.Hidden--
		param := &signature.Params[len(f.params)]
		param.Name, param.CType, param.Kind = scratchName, "void*", dtype.Ptr
		param.Assumes = device.Assumptions{MultipleOf: k.scratchUnit, BytesPerBlock: k.scratch}
	}
	return face, nil
}

func isNoPointer(param device.Param) bool { return param.Size != dtype.Ptr.Size() }

// describe gives a parameter what the IR tells of it, and returns the size of its type, or 0 for a type that is unknown.
func (k *Kernel) describe(param *device.Param, written irParam) int {
	if !unnamed.MatchString(written.name) {
		param.Name = written.name
	}
	if strings.HasPrefix(written.typeName, "!tt.tensordesc<") || written.attributes["tt.nv_tma_desc"] != 0 {
		param.CType, param.Kind = "tensor_map", dtype.Struct
		return device.TensorMapBytes
	}
	param.Assumes.MultipleOf = written.attributes["tt.divisibility"]
	pointer := pointerType.FindStringSubmatch(written.typeName)
	if pointer == nil {
		param.CType, param.Kind = written.typeName, k.kindOf(written.typeName)
		return param.Kind.Size()
	}
	param.CType, param.Kind, param.Pointee = pointer[1]+"*", dtype.Ptr, k.kindOf(pointer[1])
	if bits := written.attributes["tt.pointer_range"]; 0 < bits && bits < 64 {
		param.Assumes.MostBytes = math.MaxInt64 >> (64 - bits)
	}
	return dtype.Ptr.Size()
}
