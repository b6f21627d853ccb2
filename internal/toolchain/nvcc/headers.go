package nvcc

import (
	"embed"
	"regexp"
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
	above := append(nvrtcCUB(folders), gnu)
	if !inToolkit("cuda.h") {
		return gpucc.Freestanding(include, below, slices.Insert(above, 0, headers.TensorMap()))
	}
	set := gpucc.Freestanding(include, below, slices.Insert(above, 0, headers.Part{Header: "toolkit_driver.h", When: `CUtensorMap\w*`}))
	set.Absorbed = slices.DeleteFunc(set.Absorbed, func(name string) bool { return name == "cuda.h" })
	return set
}

func nvccHeaders() headers.Set {
	return gpucc.Hosted(include, device.CUDA, slices.Concat(
		toolkitCUB(), []headers.Part{{Header: "hip_spelling.h"}}, hipParts(func(string) bool { return true })))
}

// toolkitCUB returns what the toolkit's CUB lacks: hipCUB's name, and the operators of its other versions.
func toolkitCUB() []headers.Part {
	hipCUB := headers.HipCUB().FromToolkit()
	hipCUB.When, hipCUB.Pattern = "hipcub", `#\s*include\s*[<"]hipcub/`
	return []headers.Part{{Header: "toolkit_cub_operators.h", When: "(hip)?cub", Pattern: `#\s*include\s*[<"](hip)?cub/`}, hipCUB}
}

// nvrtcCUB returns CUB for NVRTC. One that is too old for NVRTC is left to nvcc, if the toolkit has that.
func nvrtcCUB(folders []string) []headers.Part {
	has := func(header string) bool { return backend.FindHeader(header, folders) != "" }
	switch {
	case has("cub/cub.cuh") && has("cuda/std/__functional/operations.h"): // from CUDA 12.6
		return append(toolkitCUB(), headers.Part{Header: "toolkit_cub.h", When: headers.Never, StandsFor: []string{"cub/cub.cuh"}})
	case has("cub/cub.cuh") && has("crt/host_config.h"):
		return nil
	}
	functional := headers.CUDAFunctional()
	functional.StandsFor = slices.DeleteFunc(functional.StandsFor, has)
	return append(headers.Collectives(), functional)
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
	}, {
		// A port gives hipCUB the name that the real CUB has here.
		Complaint: `"cub" has already been declared`,
		Edit: func(text string) string {
			return regexp.MustCompile(`\bnamespace +cub *= *(::)?hipcub *;`).ReplaceAllString(text, "")
		},
	}}
}
