package planner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/testenv"
)

func TestTheLimitOnChainsHoldsInEitherOrder(t *testing.T) {
	for _, kind := range []struct{ key, first, link, rest string }{
		{"params", "P0: 1", "P%d: P%d + 1", "buffers: {b0: {type: i8, count: P999, init: 0}}"},
		{"types", "t0: {a: i8}", "t%d: {a: t%d}", "buffers: {b0: {type: t999, count: 1, init: 0}}"},
		{"buffers", "b0: {type: i8, init: [0]}", "b%d: {type: i8, count: 1, init: 'b%d[0]'}", ""},
	} {
		for _, length := range []int{1000, 1001} {
			lines := []string{kind.first}
			for n := 1; n < length; n++ {
				lines = append(lines, fmt.Sprintf(kind.link, n, n-1))
			}
			for range 2 {
				text := kind.key + ":\n  " + strings.Join(lines, "\n  ") + "\n" + kind.rest + "\nsteps: [{verify: {b0: 0}}]"
				if err := loader.Parse("job.yaml", []byte(text), loader.Options{}).Jobs[0].Err; length > 1000 {
					testenv.WantJobError(t, err, "limit of 1000")
				} else if err != nil {
					t.Errorf("%d %s, from %s on: %v", length, kind.key, lines[0], err)
				}
				slices.Reverse(lines)
			}
		}
	}
}
