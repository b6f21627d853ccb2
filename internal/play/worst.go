package play

import (
	"fmt"
	"strings"

	"github.com/gpujob/gpujob/internal/array/verify"
	"github.com/gpujob/gpujob/result"
)

// keepWorst keeps, of a rule inside a loop, the check that has used the most of its tolerance.
func (r *run) keepWorst(worst *result.Check, check result.Check) {
	if check.ToleranceUsed <= worst.ToleranceUsed || r.prover.dryRun {
		return
	}
	var values []string
	for n, name := range r.scope.Variables {
		values = append(values, fmt.Sprintf("%s = %d", name, r.variables[n]))
	}
	pass, used := strings.Join(values, ", "), verify.Percent(check.ToleranceUsed)
	*worst = check
	worst.Summary = fmt.Sprintf("at worst the error's norm is %.3g, %s of the tolerance, in the pass with %s", check.NormError, used, pass)
	if check.Worst == nil {
		return
	}
	w := *check.Worst
	w.Pass, worst.Worst = pass, &w
	worst.Summary = fmt.Sprintf("the worst error is %.4g ULP (%.3g), %s of the tolerance: element %d%s is %s for %s, in the pass with %s",
		w.ULP, w.Absolute, used, w.Index, w.Field, w.Actual, w.Expected, strings.Join(append([]string{pass}, w.Inputs...), ", "))
}

// reportWorst tells a loop's report of the worst check of each rule inside it.
func (s *Step) reportWorst(report *result.Step) {
	for _, inner := range s.inner {
		for _, worst := range inner.worst {
			if worst.ToleranceUsed > 0 && report.Status == result.Passed {
				report.Checks = append(report.Checks, worst)
			} else if worst.Status == result.Failed {
				note(report, worst.Array+": "+worst.Summary)
			}
		}
		inner.reportWorst(report)
	}
}
