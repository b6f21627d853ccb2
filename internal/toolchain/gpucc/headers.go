package gpucc

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/toolchain/headers"
)

//go:embed include
var shared embed.FS

// Freestanding returns the headers for a run-time compiler, which has no C or C++ library. A vendor's parts are in two
// lists: those that namespace std is built on, and those that may use it.
func Freestanding(vendor fs.FS, below, above []headers.Part) headers.Set {
	return headers.Set{
		Own: ownFiles(vendor),
		Parts: slices.Concat([]headers.Part{
			{Header: "base.h"},
			{Header: "operands.h"},
			{Header: "libc.h"},
			{Header: "assertion.h", StandsFor: []string{"assert.h", "cassert"}},
		}, below, []headers.Part{
			{Header: "type_traits.h", When: "std", StandsFor: []string{"type_traits"}},
			{Header: "numeric_limits.h", When: "numeric_limits", StandsFor: []string{"limits"}},
			{Header: "std.h", When: "std", StandsFor: []string{"algorithm", "array", "functional", "utility"}},
		}, portable(), above, []headers.Part{wideIntegers()}),
		Absorbed: slices.Concat(headers.HIPHeaders, headers.CUDAHeaders, strings.Fields(`cfloat cinttypes climits cmath cstddef cstdint cstdio
			cstdlib cstring ctime float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h
			sys/types.h initializer_list new`)),
	}
}

// Hosted returns the headers for an offline compiler, which has its own vendor's and the machine's.
func Hosted(vendor fs.FS, kind device.Kind, parts []headers.Part) headers.Set {
	set := headers.Set{
		Own:      ownFiles(vendor),
		Parts:    slices.Concat([]headers.Part{{Header: "hosted.h"}, {Header: "base.h"}, {Header: "operands.h"}, {Header: "host_calls.h"}}, parts, portable()),
		Absorbed: headers.CUDAHeaders,
		Macros:   hostMacros(kind),
	}
	if kind == device.CUDA {
		set.Absorbed = headers.HIPHeaders
	}
	return set
}

func ownFiles(vendor fs.FS) []headers.Folder {
	return []headers.Folder{{FS: shared, Path: "include"}, {FS: vendor, Path: "include"}}
}

// wideIntegers is not for source that makes them long long itself, nor beside the toolkit's headers that do.
func wideIntegers() headers.Part {
	const name = `u?int(64|ptr|max|_least64|_fast64)_t`
	return headers.Part{
		Header: "wide_integers.h", When: name,
		Unless: `\btypedef\b[^;]*long\s+long[^;]*\b` + name + `\s*;|\busing\s+` + name + `\s*=[^;]*long\s+long|` +
			`#\s*include\s*[<"](cuda/|cuda_(pipeline|awbarrier)|cooperative_groups/|(hip)?cub/|cute|cutlass|curand|hiprand|roc)`,
	}
}

func portable() []headers.Part {
	return slices.Concat(
		[]headers.Part{{Header: "atomics.h", When: `\w*([aA]tomic|_ATOMIC_|_MEMORY_SCOPE_)\w*`}},
		headers.Builtins(),
		[]headers.Part{headers.Complex(), headers.Constants("hip/hip_math_constants.h")},
	)
}
