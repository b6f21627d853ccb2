package amdcc

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
	"github.com/gpujob/gpujob/internal/toolchain/headers"
)

//go:embed include
var include embed.FS

// cudaParts returns what both compilers lack of CUDA.
func cudaParts(halfHeaders []string) []headers.Part {
	return []headers.Part{
		{Header: "warp.h"},
		{Header: "packed.h", When: `__v(abs|add|avg|cmp|hadd|max|min|neg|sad|set|sub)\w+|__dp[24]a\w*`},
		{Header: "rounding.h", When: `__[fd](add|sub|mul|div|rcp|sqrt)_r[duz]`},
		{Header: "half.h", When: headers.HalfWords + "|half", StandsFor: halfHeaders},
		{Header: "toolkit_bfloat16.h", When: headers.BFloatWords, StandsFor: headers.BFloatHeaders},
		{Header: "plain_vectors.h", Pattern: `operator\s*[-+*/]=\s*\(\s*(u?int|float|double)[234]\b|operator\s*-\s*\([^,()]*(int|float|double)[234]\b[^,()]*\)`},
		headers.HIPFP8().FromToolkit(),
		headers.CUDAFP8(),
		headers.TensorMap(),
		headers.Groups(),
		headers.CUDAFunctional(),
		headers.Constants("math_constants.h"),
	}
}

func hasHipCUB(folders []string) bool { return backend.FindHeader("hipcub/hipcub.hpp", folders) != "" }

// hiprtcHeaders has no CUB beside a toolkit's hipCUB, which hipRTC cannot read: such a module is left to hipcc.
func hiprtcHeaders(folders []string) headers.Set {
	parts := cudaParts(headers.HalfHeaders)
	if !hasHipCUB(folders) {
		parts = append(parts, headers.Collectives()...)
	}
	return gpucc.Freestanding(include, []headers.Part{{Header: "cuda_spelling.h"}}, parts)
}

func hipccHeaders(folders []string) headers.Set {
	collectives := headers.Collectives()
	if hasHipCUB(folders) {
		collectives = []headers.Part{headers.CUB().FromToolkit()}
	}
	parts := slices.Concat([]headers.Part{{Header: "cuda_spelling.h"}}, cudaParts([]string{"cuda_fp16.h"}), collectives)
	return gpucc.Hosted(include, device.HIP, parts)
}

// repairs are for CUDA source that HIP's built-ins lack something for, or are in the way of.
func repairs() []gpucc.Repair {
	return []gpucc.Repair{
		{
			// The source's function takes another name, which leads to HIP's for the arguments that it does not take.
			// The prefix is doubled to stay clear of the headers' own renamings; messages show neither.
			Complaint: `error: (?:redefinition of|static declaration of|.* cannot overload __device__ function) '(atomic\w+|__[a-z]\w*|min|max)'`,
			Before: func(name string) string {
				return fmt.Sprintf("template <class... __A> __device__ inline auto gpujob__gpujob__%[1]s(__A... __a) -> decltype(%[1]s(__a...)) "+
					"{ return %[1]s(__a...); }\n#undef %[1]s\n#define %[1]s gpujob__gpujob__%[1]s\n", name)
			},
		},
		{
			// `float4 sum = {0};` fills a plain struct.
			Complaint: `chosen constructor is explicit in copy-initialization`,
			Before:    func(string) string { return "#include <gpujob/plain_vectors.h>\n" },
		},
		{
			// warpSize is a constant before ROCm 7.
			Complaint: `note: (?:non-constexpr function 'operator int'|read of non-constexpr variable 'warpSize')`,
			Before: func(string) string {
				return "#define warpSize gpujob__warpSize\nconstexpr int warpSize = gpujob::warp_size;\n"
			},
		},
		{Complaint: `an attribute list cannot appear here`, Edit: backend.AlignmentFirst},
		{
			Complaint: `undefined symbol: operator (new|delete)`,
			Before:    func(string) string { return "#include <gpujob/allocation.h>\n" },
		},
		{
			Complaint: `no matching (?:function for call to )?'operator new`,
			Before:    func(string) string { return headers.Include("placement.h") },
		},
		{
			// CUDA's threadIdx is a uint3, which can be passed on as one.
			Complaint: `no (?:viable|known) conversion from 'const (?:__hip_builtin_|__HIP_Coordinates<__HIP_)(\w+?(?:Idx|Dim))`,
			Before: func(name string) string {
				name = strings.ToLower(name[:1]) + name[1:]
				return fmt.Sprintf("#include <gpujob/index.h>\n#define %[1]s (gpujob::index{%[1]s.x, %[1]s.y, %[1]s.z})\n", name)
			},
		},
	}
}
