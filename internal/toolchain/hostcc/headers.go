package hostcc

import (
	"embed"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/toolchain/backend"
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
		{"fp16.h", backend.HalfWords, backend.HalfHeaders},
		{"bf16.h", backend.BFloatWords, backend.BFloatHeaders},
		{"groups.h", backend.GroupWords, backend.GroupHeaders},
		{"complex.h", `hip_complex|(make_)?(cu|hip)(Float|Double)?Complex`, backend.ComplexHeaders},
		{"constants.h", `\w*math_constants|CUDART_\w+_F`, []string{"math_constants.h", "hip/hip_math_constants.h"}},
		{hostPart, `cuda[A-Z]\w*|hip[A-Z]\w*_t|hip(Success|Error|Launch|Mem|Malloc|Free|Device|Get|Set|Stream|Event|Host)\w*`, nil},
	}
}

// standIns maps the vendors' header names to the text that replaces them.
var standIns = sync.OnceValue(func() map[string]string {
	headers := map[string]string{}
	for _, name := range slices.Concat(backend.HIPHeaders, backend.CUDAHeaders, []string{"cuda_profiler_api.h"}) {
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
	words := backend.WordsOf(text)
	for _, p := range parts() {
		if complete && p.header == hostPart || words.Has(p.words) {
			directives += include(p.header)
		}
	}
	return directives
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
	return backend.WriteFiles(folder, standIns())
}
