package planner

import (
	"strings"
	"testing"
)

func TestNamesFitForPaths(t *testing.T) {
	if fit := fitForPath("job[T=float,N=-1]"); fit != "job_T=float_N=-1" {
		t.Errorf("a plain name became %q", fit)
	}
	seen := map[string]bool{}
	for _, name := range []string{"a/b", "a*b", "a_b", "..", ".", "-x", strings.Repeat("é", 300), strings.Repeat("é", 301)} {
		fit := fitForPath(name)
		if seen[fit] || strings.ContainsAny(fit, "/*") || fit[0] == '.' || fit[0] == '-' || len(fit) > 220 {
			t.Errorf("%q became %q", name, fit)
		}
		seen[fit] = true
	}
}
