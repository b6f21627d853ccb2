package worker

import (
	"testing"

	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/result"
)

func TestAFailureThatDoesNotRecurStands(t *testing.T) {
	passed := func(seconds float64) result.Step { return result.Step{Status: result.Passed, Seconds: seconds} }
	failed := result.Step{Status: result.Failed, Seconds: 60}
	type steps = []result.Step
	for name, c := range map[string]struct {
		timedOut     bool
		first, again steps
		want         string
	}{
		"a fault that recurs":          {false, steps{failed}, steps{failed}, "again"},
		"a fault that does not":        {false, steps{failed}, steps{passed(90)}, "first"},
		"a hang that recurs":           {true, steps{failed}, steps{failed}, "again"},
		"a hang that does not":         {true, steps{failed}, steps{passed(1)}, "first"},
		"many slow launches":           {true, steps{failed}, steps{passed(90)}, "again"},
		"those, after a flaky check":   {true, steps{failed, failed}, steps{passed(1), passed(90)}, "first"},
		"a second attempt that is cut": {true, steps{passed(1), failed}, steps{passed(1)}, "first"},
	} {
		first := Outcome{End: play.End{TimedOut: c.timedOut}, Steps: c.first, Output: "first"}
		if got := reconcile(first, Outcome{Steps: c.again, Output: "again"}).Output; got != c.want {
			t.Errorf("%s: the attempt %q is reported, want %q", name, got, c.want)
		}
	}
}
