package nvcc

import (
	"embed"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
	"github.com/gpujob/gpujob/internal/toolchain/headers"
)

//go:embed include
var include embed.FS

// includeFolders returns the header folders of the toolkit that a compiler is in.
func includeFolders(compiler string) []string {
	if compiler == "" {
		return nil
	}
	return backend.IncludeFolders(compiler, "targets/*/include", "targets/*/include/cccl", "include", "include/cccl")
}

// hipParts returns what both compilers lack of HIP. Where the toolkit has a feature's headers, they serve for HIP's.
func hipParts(inToolkit func(header string) bool) []headers.Part {
	parts := []headers.Part{
		{Header: "warp.h", When: `__(shfl|ballot|any|all|match)\w*`},
		{Header: "vector_operators.h", When: `(make_)?u?(char|short|int|long|longlong|float|double)[1-4]|\w+Complex|__\w+2float2|##`},
	}
	for _, feature := range []headers.Part{
		{Header: "half.h", When: headers.HalfWords, StandsFor: headers.HalfHeaders},
		{Header: "bfloat16.h", When: headers.BFloatWords, StandsFor: headers.BFloatHeaders},
		headers.CUDAFP8(),
		headers.Groups(),
		headers.Constants("math_constants.h"),
	} {
		if inToolkit(feature.StandsFor[0]) {
			feature = feature.FromToolkit()
			feature.StandsFor = slices.DeleteFunc(slices.Clone(feature.StandsFor), func(name string) bool { return !strings.HasPrefix(name, "hip/") })
		}
		parts = append(parts, feature)
	}
	return append(parts, headers.HIPFP8())
}

func nvrtcHeaders(folders []string) headers.Set {
	inToolkit := func(header string) bool { return backend.FindHeader(header, folders) != "" }
	gnu := headers.Part{Header: "gnu.h", When: `register|__(builtin_\w+|typeof(__)?|(asm|const|volatile|signed|extension|INT_MAX|FLT_\w+|DBL_\w+)__)`}
	below := append([]headers.Part{{Header: "hip_spelling.h"}, {Header: "maths.h"}}, hipParts(inToolkit)...)
	if !inToolkit("cuda.h") {
		return gpucc.Freestanding(include, below, []headers.Part{headers.TensorMap(), gnu})
	}
	set := gpucc.Freestanding(include, below, []headers.Part{{Header: "toolkit_driver.h", When: `CUtensorMap\w*`}, gnu})
	set.Absorbed = slices.DeleteFunc(set.Absorbed, func(name string) bool { return name == "cuda.h" })
	return set
}

func nvccHeaders() headers.Set {
	return gpucc.Hosted(include, device.CUDA, slices.Concat([]headers.Part{
		{Header: "hipcub.h", When: "hipcub", StandsFor: []string{"hipcub/hipcub.hpp"}},
		{Header: "hip_spelling.h"},
	}, hipParts(func(string) bool { return true })))
}

// repairs are for HIP source.
func repairs() []gpucc.Repair {
	return []gpucc.Repair{{
		// hipRTC has half built in, and the word is too common to call for the header by itself.
		Complaint: `identifier "(half)" is undefined`,
		Before:    func(string) string { return "#include <hip/hip_fp16.h>\n" },
	}, {
		Complaint: `the value of variable "(warpSize)"`,
		Before:    func(string) string { return "#define warpSize gpujob__warpSize\nconstexpr int warpSize = 32;\n" },
	}, {
		Complaint: `error: expected an expression`,
		Edit:      func(text string) string { return withoutCompoundLiterals(withoutStatementExpressions(text)) },
	}, {
		Complaint: `error: attribute does not apply to any entity`,
		Edit:      backend.AlignmentFirst,
	}}
}
