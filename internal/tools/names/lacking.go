package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain"
)

const (
	probeFile = "names.hip"
	opening   = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <cuda_fp8.h>\n#include <hip/hip_fp8.h>\n#include <cuComplex.h>\n" +
		"__global__ void k() {}\n"
	// eachName compiles if the name is a macro's or is declared.
	eachName = "#ifndef %[1]s\nnamespace has_%[1]s { using ::%[1]s; }\n#endif\n"
)

// lacking returns the names that a kernel for the target does not have. Its compiler is asked again until it refuses no more,
// since it reports only so many at a time.
func lacking(tools *toolchain.Toolchain, target device.Info, names []string) ([]string, error) {
	var lacked []string
	for rest := slices.Clone(names); ; {
		err := compileUses(tools, target, rest)
		if err == nil {
			slices.Sort(lacked)
			return lacked, nil
		}
		refused := refusedIn(err, rest)
		if len(refused) == 0 {
			return nil, err
		}
		lacked = append(lacked, refused...)
		rest = slices.DeleteFunc(rest, func(name string) bool { return slices.Contains(refused, name) })
	}
}

func compileUses(tools *toolchain.Toolchain, target device.Info, names []string) error {
	var text strings.Builder
	text.WriteString(opening)
	for _, name := range names {
		fmt.Fprintf(&text, eachName, name)
	}
	_, err := tools.Build(&plan.Module{
		Kind: plan.Source, Whole: true, Runtime: true, Kernels: []plan.Name{{Text: "k"}},
		Code: &plan.Code{Text: text.String(), Pos: diag.Pos{File: probeFile, Line: 1, Column: 1}},
	}, target)
	return err
}

// refusedIn returns the names on whose lines there are errors.
func refusedIn(err error, names []string) []string {
	var refused []string
	for _, problem := range diag.All(err) {
		line := problem.Pos.Line - 1 - strings.Count(opening, "\n")
		if n := line / strings.Count(eachName, "\n"); problem.Pos.File == probeFile && line >= 0 && n < len(names) {
			refused = append(refused, names[n])
		}
	}
	slices.Sort(refused)
	return slices.Compact(refused)
}
