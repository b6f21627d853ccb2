package gpucc

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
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
			{Header: "type_traits.h", When: "std", StandsFor: []string{"type_traits"}},
			{Header: "numeric_limits.h", When: "numeric_limits", StandsFor: []string{"limits"}},
			{Header: "std.h", When: "std", StandsFor: []string{"algorithm", "array", "functional", "utility"}},
		}, portable(), above, []Part{wideIntegers()}),
		Absorbed: slices.Concat(backend.HIPHeaders, backend.CUDAHeaders, strings.Fields(`cfloat cinttypes climits cmath cstddef cstdint cstdio
			cstdlib cstring ctime float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h
			sys/types.h initializer_list new`)),
	}
}

// Hosted returns the headers for an offline compiler, which has its own vendor's and the machine's.
func Hosted(vendor fs.FS, kind device.Kind, parts []Part) Headers {
	headers := Headers{
		Vendor:   vendor,
		Parts:    slices.Concat([]Part{{Header: "hosted.h"}, {Header: "base.h"}, {Header: "host_calls.h"}}, parts, portable()),
		Absorbed: backend.CUDAHeaders,
		Macros:   hostMacros(kind),
	}
	if kind == device.CUDA {
		headers.Absorbed = backend.HIPHeaders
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
		{Header: "complex.h", When: `(make_)?(cu|hip)(Float|Double)?Complex`, StandsFor: backend.ComplexHeaders},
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
	words := backend.WordsOf(text)
	// A word that is pasted together cannot be seen, so the ## that does it counts as one.
	if strings.Contains(text, "##") {
		words += "\n##"
	}
	var prelude strings.Builder
	prelude.WriteString(h.Macros)
	for _, part := range h.Parts {
		mentioned := part.When == "" || words.Has(part.When)
		if mentioned && regexp.MustCompile(part.Pattern).MatchString(text) &&
			(part.Unless == "" || !regexp.MustCompile(part.Unless).MatchString(text)) {
			prelude.WriteString(part.include())
		}
	}
	return prelude.String()
}
