// Package headers has the headers that let one source compile for every device, and chooses those that a source needs.
// Each backend adds its own for what only it lacks.
package headers

import (
	"cmp"
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

//go:embed include
var portable embed.FS

// Set is gpujob's own headers, as one compiler gets them.
type Set struct {
	Own   []Folder // the backend's, which join the portable ones below gpujob/
	Parts []Part
	// Absorbed are headers that source may include, and that give nothing which the parts do not.
	Absorbed []string
	Macros   string // goes before the parts
}

// Folder is a folder of embedded headers.
type Folder struct {
	FS   fs.FS
	Path string
}

// Part is a header that goes before the source. Compile time counts, so most do only if the source has use for them.
type Part struct {
	Header    string   // below gpujob/
	When      string   // a regular expression that a whole word of the source must match; empty for always
	StandsFor []string // the headers that it serves as
	Pattern   string   // if set, a regular expression that the source's text must match as well
	Unless    string   // if set, one that it must not match
}

// Never is the When of a part that comes only where the source includes it.
const Never = `[^\s\S]`

// Complex is cuComplex.h and hip_complex.h.
func Complex() Part {
	return Part{Header: "complex.h", When: `hip_complex|(make_)?(cu|hip)(Float|Double)?Complex`, StandsFor: []string{"cuComplex.h", "hip/hip_complex.h"}}
}

// Constants is the mathematical constants, in place of those of the vendors' headers that are named.
func Constants(standsFor ...string) Part {
	return Part{Header: "constants.h", When: ConstantWords, StandsFor: standsFor}
}

// Groups is cooperative groups.
func Groups() Part {
	return Part{Header: "groups.h", When: `\w*cooperative_groups`, StandsFor: []string{
		"cooperative_groups.h", "cooperative_groups/reduce.h", "cooperative_groups/scan.h",
		"cooperative_groups/memcpy_async.h", "hip/hip_cooperative_groups.h",
	}}
}

// CUDAFP8 is CUDA's 8-bit floats. A port may give their names to HIP's types.
func CUDAFP8() Part {
	return Part{Header: "fp8_cuda.h", When: `cuda_fp8|__nv_fp8\w+`, Unless: declaresType(`__nv_fp8\w+`), StandsFor: []string{"cuda_fp8.h"}}
}

// HIPFP8 is HIP's 8-bit floats.
func HIPFP8() Part {
	return Part{Header: "fp8_hip.h", When: `hip_fp8|__hip_fp8\w+`, Unless: declaresType(`__hip_fp8\w+`), StandsFor: []string{"hip/hip_fp8.h"}}
}

// TensorMap is CUtensorMap, for a compiler with no cuda.h.
func TensorMap() Part {
	return Part{Header: "tensor_map.h", When: "CUtensorMap", Unless: declaresType(`CUtensorMap(_st)?`)}
}

// Builtins are the functions that one vendor has, and that any device can give. They follow the device's own.
func Builtins() []Part {
	return []Part{
		{Header: "scoped_atomics.h", When: `__hip_atomic_\w*|__HIP_MEMORY_SCOPE_\w*|__ATOMIC_\w+`},
		{Header: "dependent_launch.h", When: `cudaGridDependencySynchronize|cudaTriggerProgrammaticLaunchCompletion`},
		{Header: "bit_search.h", When: `__fns(32|64)?|__lastbit_u32_u64|__mbcnt_\w*|__nv_bswap\w*`},
		{Header: "extremes.h", When: `__vi(add|b)?(max|min)\w*`},
		{Header: "lane_permutes.h", When: `__hip_ds_\w+`},
		{Header: "mixed_dot.h", When: `amd_mixed_dot`},
		{Header: "narrow_extras.h", When: `__h\w+2_mask|__hcmadd|__hisinf2|h2?tanh_approx|__\w+2u?char_rz`},
		{Header: "directed_fma.h", When: `__fmaf?_(r[duz]|ieee_\w*)?`},
		{Header: "float_pairs.h", When: `__f(add|mul|fma)2_\w*`},
		{Header: "torch_half.h", When: `__ldg`, Pattern: `namespace c10 \{\s*struct alignas\(2\) Half\b`},
		{Header: "aligned_vectors.h", When: `\w+4_(16|32)a`, Unless: declaresType(`\w+4_(16|32)a`)},
	}
}

// declaresType matches source that gives a name to a type of its own.
func declaresType(name string) string {
	return `\busing\s+` + name + `\s*=|\btypedef\b[^;]*\s` + name + `\s*;|\b(struct|class)\b[^;{}]*\s` + name + `\s*\{`
}

// FromToolkit returns the part that serves in this one's place where a toolkit has the real header.
func (p Part) FromToolkit() Part {
	p.Header = "toolkit_" + p.Header
	return p
}

// Has reports whether one of these headers has that name.
func (s Set) Has(name string) bool {
	return slices.Contains(s.Absorbed, name) || slices.ContainsFunc(s.Parts, func(p Part) bool { return slices.Contains(p.StandsFor, name) })
}

// Files returns every header's text, by the name that it is included under.
func (s Set) Files() map[string]string {
	files := map[string]string{"gpujob/constants.h": constantsHeader()}
	for _, folder := range append([]Folder{{portable, "include"}}, s.Own...) {
		paths, _ := fs.Glob(folder.FS, folder.Path+"/*.h") // it is embedded
		for _, file := range paths {
			text, _ := fs.ReadFile(folder.FS, file)
			name := "gpujob/" + path.Base(file)
			files[name] = "#line 1 \"<" + name + ">\"\n" + string(text)
		}
	}
	for _, name := range s.Absorbed {
		files[name] = "\n"
	}
	for _, part := range s.Parts {
		for _, name := range part.StandsFor {
			files[name] += Include(part.Header)
		}
	}
	return files
}

// Include is the directive for one of gpujob's headers.
func Include(header string) string { return "#include <gpujob/" + header + ">\n" }

// Prelude includes the parts that text has use for.
func (s Set) Prelude(text string) string {
	text = strings.Replace(text, "namespace std {}", "", 1) // every extracted source has this
	// What extraction leaves out becomes spaces, which can be megabytes for the patterns to cross.
	text = strings.Join(strings.Fields(text), " ")
	words := WordsOf(text)
	// A word that is pasted together cannot be seen, so the ## that does it counts as one.
	if strings.Contains(text, "##") {
		words += "\n##"
	}
	var prelude strings.Builder
	prelude.WriteString(s.Macros)
	for _, part := range s.Parts {
		mentioned := part.When == "" || words.Has(part.When)
		if mentioned && regexp.MustCompile(part.Pattern).MatchString(text) &&
			(part.Unless == "" || !regexp.MustCompile(part.Unless).MatchString(text)) {
			prelude.WriteString(Include(part.Header))
		}
	}
	return prelude.String()
}

// Shielded hides from a prelude the macros that options define, such as N, unless they are meant for a vendor's.
func Shielded(prelude string, options []string) string {
	vendors := regexp.MustCompile(`^(_|NDEBUG$|HIP_|OCML_|ROCM_|CUDA|CUB_|CCCL_|LIBCUDACXX_|THRUST_)`)
	macro := regexp.MustCompile(`(?m)^-([DU])\s*(\w+)(\(.*?\))?(=.*)?$`)
	var hide, restore string
	for _, match := range macro.FindAllStringSubmatch(strings.Join(options, "\n"), -1) {
		if vendors.MatchString(match[2]) {
			continue
		}
		undefine := "#undef " + match[2] + "\n"
		hide, restore = hide+undefine, restore+undefine
		if match[1] == "D" {
			restore += "#define " + match[2] + match[3] + " " + cmp.Or(match[4], "=1")[1:] + "\n"
		}
	}
	return hide + prelude + restore
}
