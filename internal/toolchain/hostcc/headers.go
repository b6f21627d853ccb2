package hostcc

import (
	"embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/toolchain/headers"
)

//go:embed include runtime
var sources embed.FS

var ownHeaders = sync.OnceValue(func() headers.Set {
	return headers.Set{
		Own: []headers.Folder{{FS: sources, Path: "include/gpujob"}},
		Parts: slices.Concat([]headers.Part{
			{Header: "prelude.h"},
			{Header: "fp16.h", When: headers.HalfWords, StandsFor: headers.HalfHeaders},
			{Header: "bf16.h", When: headers.BFloatWords, StandsFor: headers.BFloatHeaders},
			headers.HIPFP8(),
			headers.CUDAFP8(),
			headers.TensorMap(),
			headers.Groups(),
			headers.Complex(),
			headers.Constants("math_constants.h", "hip/hip_math_constants.h"),
			{Header: "host.h", When: `cuda[A-Z]\w*|hip[A-Z]\w*_t|hip(Success|Error|Launch|Mem|Malloc|Free|Device|Get|Set|Stream|Event|Host)\w*`},
			headers.CUDAFunctional(),
		}, headers.Builtins(), headers.Collectives()),
		Absorbed: slices.Concat(headers.HIPHeaders, headers.CUDAHeaders, []string{"cuda_profiler_api.h"}),
	}
})

// prelude returns the directives that go before a text. Source that includes files unseen gets all that it may need.
func prelude(text string, complete bool) string {
	directives := ownHeaders().Prelude(text)
	if complete {
		directives += headers.Include("host.h")
	}
	if complete || needsStandardLibrary(text) {
		return "#define GPUJOB_STANDARD_LIBRARY\n" + directives
	}
	return directives
}

func needsStandardLibrary(text string) bool {
	if regexp.MustCompile(`\bstd\s*::|using\s+namespace\s+std\b|\bnew\s*\(|\b(numeric_limits|swap)\b`).MatchString(text) {
		return true
	}
	plain := strings.Fields("assert.h cassert float.h cfloat limits.h climits stddef.h stdint.h cstdint stdio.h cstdio string.h time.h stdbool.h")
	for _, match := range regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include\s*[<"]?([^>"\n]*)`).FindAllStringSubmatch(text, -1) {
		if !ownHeaders().Has(match[1]) && !slices.Contains(plain, match[1]) {
			return true
		}
	}
	return false
}
