package dtype

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// spellings holds each scalar's names in C, HIP, CUDA and NumPy, apart from its own.
var spellings = [...]string{
	I8:         "int8,int8_t,char,signed char,byte",
	I16:        "int16,int16_t,short,short int,signed short,signed short int",
	I32:        "int32,int32_t,int,signed,signed int,intc",
	I64:        "int64,int64_t,long,long int,signed long,long long,long long int,signed long long,longlong,ssize_t,ptrdiff_t,intptr_t,intp",
	U8:         "uint8,uint8_t,unsigned char,uchar,ubyte",
	U16:        "uint16,uint16_t,unsigned short,unsigned short int,ushort",
	U32:        "uint32,uint32_t,unsigned,unsigned int,uint,uintc",
	U64:        "uint64,uint64_t,unsigned long,unsigned long int,unsigned long long,unsigned long long int,ulong,ulonglong,size_t,uintptr_t,uintp",
	F16:        "float16,half,__half,_float16,fp16",
	BF16:       "bfloat16,hip_bfloat16,__hip_bfloat16,nv_bfloat16,__nv_bfloat16,__bf16",
	F32:        "float32,float,single,fp32",
	F64:        "float64,double,fp64",
	F8E4M3:     "float8_e4m3fn,__hip_fp8_e4m3,__nv_fp8_e4m3",
	F8E4M3FNUZ: "float8_e4m3fnuz,__hip_fp8_e4m3_fnuz",
	F8E5M2:     "float8_e5m2,__hip_fp8_e5m2,__nv_fp8_e5m2",
	F8E5M2FNUZ: "float8_e5m2fnuz,__hip_fp8_e5m2_fnuz",
	F8E8M0:     "float8_e8m0fnu,__hip_fp8_e8m0,__nv_fp8_e8m0",
	Bool:       "bool_,_bool",
	Ptr:        "void*,void *",
}

// The names that a number of lanes may follow: 1 to 4, or for the narrow floats 2.
var (
	vectorStems = []string{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "longlong", "ulonglong", "float", "double"}
	pairStems   = []string{"half", "__half", "bfloat16", "__hip_bfloat16", "nv_bfloat16", "__nv_bfloat16"}
)

type builtin struct {
	kind  Kind
	lanes int // 0 for a scalar
}

var builtins = sync.OnceValue(func() map[string]builtin {
	named := make(map[string]builtin, 200)
	for kind := I8; kind <= Ptr; kind++ {
		named[kind.String()] = builtin{kind: kind}
		for name := range strings.SplitSeq(spellings[kind], ",") {
			named[name] = builtin{kind: kind}
		}
	}
	for _, stem := range vectorStems {
		for lanes := 1; lanes <= 4; lanes++ {
			named[stem+strconv.Itoa(lanes)] = builtin{named[stem].kind, lanes}
		}
	}
	for _, stem := range pairStems {
		named[stem+"2"] = builtin{named[stem].kind, 2}
	}
	return named
})

// Named returns the built-in type with this name, in any letter case and in C's, NumPy's or HIP's spelling.
func Named(name string) (*Type, bool) {
	name = strings.TrimPrefix(strings.Join(strings.Fields(strings.ToLower(name)), " "), "std::")
	found, ok := builtins()[name]
	switch {
	case !ok:
		return nil, false
	case found.lanes == 0:
		return found.kind.Type(), true
	}
	fields := make([]Field, found.lanes)
	for n := range fields {
		fields[n] = Field{Name: "xyzw"[n : n+1], Type: found.kind.Type()}
	}
	vector := NewStruct(name, fields)
	if found.lanes != 3 {
		vector.Align = vector.Size
	}
	return vector, true
}

// CastNamed is Named with the types that no array can have.
func CastNamed(name string) (*Type, bool) {
	switch strings.ToLower(name) {
	case "f4e2m1", "float4_e2m1fn", "__hip_fp4_e2m1", "__nv_fp4_e2m1":
		return F4E2M1.Type(), true
	case "tf32":
		return TF32.Type(), true
	}
	return Named(name)
}

// Names lists the spellings that Named knows, for suggestions.
func Names() []string { return slices.Sorted(maps.Keys(builtins())) }
