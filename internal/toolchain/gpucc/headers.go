package gpucc

import (
	"embed"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
)

//go:embed include
var shared embed.FS

// Headers is gpujob's own headers, as one compiler gets them.
type Headers struct {
	Vendor fs.FS // has an include folder, which joins the shared one
	Parts  []Part
	// Absorbed are headers that source may include, and that give nothing which the parts do not.
	Absorbed []string
	Macros   string // goes before the parts
}

// Part is a header that goes before the source. Compile time counts, so most do only if the source has use for them.
type Part struct {
	Header    string   // below gpujob/
	When      string   // a regular expression that a whole word of the source must match; empty for always
	StandsFor []string // the headers that it serves as
	Pattern   string   // if set, a regular expression that the source's text must match as well
	Unless    string   // if set, one that it must not match
}

// Words that call for a part on both vendors.
const (
	HalfWords   = `\w*fp16|__half\w*|half2|nv_half2?|__\w+2half\w*`
	BFloatWords = `\w*bf16|\w*bfloat16\w*`
	GroupWords  = `\w*cooperative_groups`
	stdWords    = `std`
)

// The vendors' headers for one feature.
var (
	HalfHeaders   = []string{"cuda_fp16.h", "cuda_fp16.hpp", "hip/hip_fp16.h"}
	BFloatHeaders = []string{"cuda_bf16.h", "hip/hip_bf16.h", "hip/hip_bfloat16.h"}
	GroupHeaders  = []string{
		"cooperative_groups.h", "cooperative_groups/reduce.h", "cooperative_groups/scan.h",
		"cooperative_groups/memcpy_async.h", "hip/hip_cooperative_groups.h",
	}
	// hipHeaders and cudaHeaders give only what a kernel has without them.
	hipHeaders = strings.Fields(`hip/hip_runtime.h hip/hip_runtime_api.h hip/hip_common.h hip/hip_version.h
		hip/hip_vector_types.h hip/device_functions.h hip/math_functions.h hip/driver_types.h hip/hip_ext.h`)
	cudaHeaders = strings.Fields(`cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h
		device_atomic_functions.h device_types.h driver_types.h builtin_types.h vector_types.h vector_functions.h
		math_functions.h host_defines.h sm_20_atomic_functions.h sm_30_intrinsics.h sm_32_intrinsics.h
		sm_35_intrinsics.h sm_60_atomic_functions.h sm_61_intrinsics.h`)
)

// Freestanding returns the headers for a run-time compiler, which has no C or C++ library. A vendor's parts are in two
// lists: those that namespace std is built on, and those that may use it.
func Freestanding(vendor fs.FS, below, above []Part) Headers {
	return Headers{
		Vendor: vendor,
		Parts: slices.Concat([]Part{
			{Header: "base.h"},
			{Header: "libc.h"},
			{Header: "assertion.h", StandsFor: []string{"assert.h", "cassert"}},
		}, below, []Part{
			{Header: "type_traits.h", When: stdWords, StandsFor: []string{"type_traits"}},
			{Header: "numeric_limits.h", When: "numeric_limits", StandsFor: []string{"limits"}},
			{Header: "std.h", When: stdWords, StandsFor: []string{"algorithm", "array", "functional", "utility"}},
		}, portable(), above, []Part{wideIntegers()}),
		Absorbed: slices.Concat(hipHeaders, cudaHeaders, strings.Fields(`cfloat cinttypes climits cmath cstddef cstdint cstdio
			cstdlib cstring ctime float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h
			sys/types.h initializer_list new`)),
	}
}

// Hosted returns the headers for an offline compiler, which has its own vendor's and the machine's.
func Hosted(vendor fs.FS, kind device.Kind, parts []Part) Headers {
	headers := Headers{
		Vendor:   vendor,
		Parts:    slices.Concat([]Part{{Header: "hosted.h"}, {Header: "base.h"}, {Header: "host_calls.h"}}, parts, portable()),
		Absorbed: cudaHeaders,
		Macros:   hostMacros(kind),
	}
	if kind == device.CUDA {
		headers.Absorbed = hipHeaders
	}
	return headers
}

// wideIntegers is not for source that makes them long long itself, nor beside the toolkit's headers that do.
func wideIntegers() Part {
	const name = `u?int(64|ptr|max|_least64|_fast64)_t`
	return Part{
		Header: "wide_integers.h", When: name,
		Unless: `\btypedef\b[^;]*long\s+long[^;]*\b` + name + `\s*;|\busing\s+` + name + `\s*=[^;]*long\s+long|` +
			`#\s*include\s*[<"](cuda/|cuda_(pipeline|awbarrier)|cooperative_groups/|cub/|cute|cutlass|curand|hiprand|roc)`,
	}
}

func portable() []Part {
	return []Part{
		{Header: "atomics.h", When: `\w*[aA]tomic\w*`},
		{Header: "complex.h", When: `(make_)?(cu|hip)(Float|Double)?Complex`, StandsFor: []string{"cuComplex.h", "hip/hip_complex.h"}},
		{Header: "constants.h", When: `(CUDART|HIP)_(\w+_F|PI\w*|INF|NAN|SQRT\w+|L[2NG][2ET]|THIRD|ZERO|ONE)`, StandsFor: []string{"hip/hip_math_constants.h"}},
	}
}

// Has reports whether one of these headers has that name.
func (h Headers) Has(name string) bool {
	return slices.Contains(h.Absorbed, name) || slices.ContainsFunc(h.Parts, func(p Part) bool { return slices.Contains(p.StandsFor, name) })
}

func (h Headers) files() map[string]string {
	files := map[string]string{}
	for _, tree := range []fs.FS{shared, h.Vendor} {
		paths, _ := fs.Glob(tree, "include/*.h") // both are embedded
		for _, file := range paths {
			text, _ := fs.ReadFile(tree, file)
			name := "gpujob/" + path.Base(file)
			files[name] = "#line 1 \"<" + name + ">\"\n" + string(text)
		}
	}
	for _, name := range h.Absorbed {
		files[name] = "\n"
	}
	for _, part := range h.Parts {
		for _, name := range part.StandsFor {
			files[name] += part.include()
		}
	}
	return files
}

func (p Part) include() string { return "#include <gpujob/" + p.Header + ">\n" }

// prelude includes the parts that text has use for.
func (h Headers) prelude(text string) string {
	text = strings.Replace(text, "namespace std {}", "", 1) // every extracted source has this
	distinct := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isWordCharacter(r) }) {
		distinct[word] = true
	}
	// A word that is pasted together cannot be seen, so the ## that does it counts as one.
	if strings.Contains(text, "##") {
		distinct["##"] = true
	}
	words := strings.Join(slices.Collect(maps.Keys(distinct)), "\n")
	var prelude strings.Builder
	prelude.WriteString(h.Macros)
	for _, part := range h.Parts {
		mentioned := part.When == "" || regexp.MustCompile(`(?m)^(?:`+part.When+`)$`).MatchString(words)
		if mentioned && regexp.MustCompile(part.Pattern).MatchString(text) &&
			(part.Unless == "" || !regexp.MustCompile(part.Unless).MatchString(text)) {
			prelude.WriteString(part.include())
		}
	}
	return prelude.String()
}

func isWordCharacter(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
