package hostcc

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/toolchain/gpucc"
)

//go:embed include runtime
var sources embed.FS

// part is a header that goes before source that has a use for it: before the user's macros, which might break it.
type part struct {
	header    string
	words     string // a regular expression for a whole word
	standsFor []string
}

const hostPart = "host.h"

func parts() []part {
	return []part{
		{"fp16.h", gpucc.HalfWords, gpucc.HalfHeaders},
		{"bf16.h", gpucc.BFloatWords, gpucc.BFloatHeaders},
		{"groups.h", gpucc.GroupWords, gpucc.GroupHeaders},
		{"complex.h", `hip_complex|(make_)?(cu|hip)(Float|Double)?Complex`, []string{"cuComplex.h", "hip/hip_complex.h"}},
		{"constants.h", `\w*math_constants|CUDART_\w+_F`, []string{"math_constants.h", "hip/hip_math_constants.h"}},
		{hostPart, `cuda[A-Z]\w*|hip[A-Z]\w*_t|hip(Success|Error|Launch|Mem|Malloc|Free|Device|Get|Set|Stream|Event|Host)\w*`, nil},
	}
}

// standIns maps the vendors' header names to the text that replaces them.
var standIns = sync.OnceValue(func() map[string]string {
	headers := map[string]string{}
	for name := range strings.FieldsSeq(`hip/hip_runtime.h hip/hip_runtime_api.h hip/hip_common.h hip/hip_version.h
		hip/hip_vector_types.h hip/device_functions.h hip/math_functions.h hip/driver_types.h hip/hip_ext.h
		cuda.h cuda_runtime.h cuda_runtime_api.h cuda_profiler_api.h device_launch_parameters.h device_functions.h
		device_atomic_functions.h device_types.h driver_types.h builtin_types.h vector_types.h vector_functions.h
		math_functions.h host_defines.h sm_20_atomic_functions.h sm_30_intrinsics.h sm_32_intrinsics.h
		sm_35_intrinsics.h sm_60_atomic_functions.h sm_61_intrinsics.h`) {
		headers[name] = "\n"
	}
	for _, p := range parts() {
		for _, name := range p.standsFor {
			headers[name] = include(p.header)
		}
	}
	return headers
})

func include(header string) string { return "#include <gpujob/" + header + ">\n" }

// prelude returns the directives that go before a text. Source that includes files unseen gets all that it may need.
func prelude(text string, complete bool) string {
	var directives string
	if complete || needsStandardLibrary(text) {
		directives = "#define GPUJOB_STANDARD_LIBRARY\n"
	}
	directives += include("prelude.h")
	words := distinctWords(text)
	for _, p := range parts() {
		if complete && p.header == hostPart || regexp.MustCompile(`(?m)^(`+p.words+`)$`).MatchString(words) {
			directives += include(p.header)
		}
	}
	return directives
}

// distinctWords returns a text's identifiers, one to a line.
func distinctWords(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r > 127 || !isWordByte(byte(r)) })
	slices.Sort(words)
	return strings.Join(slices.Compact(words), "\n")
}

func needsStandardLibrary(text string) bool {
	if regexp.MustCompile(`\bstd\s*::|using\s+namespace\s+std\b|\bnew\s*\(|\b(numeric_limits|swap)\b`).MatchString(text) {
		return true
	}
	plain := strings.Fields("assert.h cassert float.h cfloat limits.h climits stddef.h stdint.h cstdint stdio.h cstdio string.h time.h stdbool.h")
	for _, match := range regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include\s*[<"]?([^>"\n]*)`).FindAllStringSubmatch(text, -1) {
		if _, standsIn := standIns()[match[1]]; !standsIn && !slices.Contains(plain, match[1]) {
			return true
		}
	}
	return false
}

// writeHeaders fills a folder for the include path.
func writeHeaders(folder string) error {
	own, _ := fs.Sub(sources, "include") // it is embedded
	if err := os.CopyFS(folder, own); err != nil {
		return err
	}
	for name, text := range standIns() {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
