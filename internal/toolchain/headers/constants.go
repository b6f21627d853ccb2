package headers

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
)

// constants is the commonly used part of math_constants.h and hip_math_constants.h.
var constants = map[string]float64{
	"ZERO": 0, "ONE": 1, "THIRD": 1.0 / 3, "NEG_ZERO": math.Copysign(0, -1),
	"PI": math.Pi, "PIO2": math.Pi / 2, "PIO4": math.Pi / 4, "2_OVER_PI": 2 / math.Pi,
	"SQRT_TWO": math.Sqrt2, "SQRT_HALF": 1 / math.Sqrt2, "SQRT_2PI": math.Sqrt2 * math.SqrtPi, "SQRT_2_OVER_PI": math.Sqrt2 / math.SqrtPi,
	"L2E": math.Log2E, "L2T": math.Ln10 / math.Ln2, "LG2": math.Ln2 / math.Ln10, "LGE": math.Log10E, "LN2": math.Ln2, "LNT": math.Ln10,
}

// constantsHeader defines each constant as a double and as a float, under both vendors' names, unless a toolkit has.
var constantsHeader = sync.OnceValue(func() string {
	values := map[string]string{
		"INF": "HUGE_VAL", "INF_F": "((float)HUGE_VAL)", "NAN": "((double)NAN)", "NAN_F": "((float)NAN)",
		"MAX_NORMAL_F": "3.402823466e38f", "NORM_HUGE_F": "3.402823466e38f", "MIN_DENORM_F": "1.401298464e-45f",
	}
	for name, value := range constants {
		values[name], values[name+"_F"] = fmt.Sprintf("(%.17e)", value), fmt.Sprintf("(%.9ef)", float32(value))
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, vendor := range []string{"CUDART_", "HIP_"} {
			fmt.Fprintf(&text, "#ifndef %[1]s\n#define %[1]s %s\n#endif\n", vendor+name, values[name])
		}
	}
	return "#pragma once\n" + text.String()
})

// ConstantWords matches the words that call for the constants.
const ConstantWords = `\w*math_constants|(CUDART|HIP)_(\w+_F|PI\w*|2_OVER_PI|INF|NAN|SQRT\w+|L[2NG][2ET]|THIRD|(NEG_)?ZERO|ONE)`
