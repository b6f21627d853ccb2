package bench

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/telemetry"
	"github.com/gpujob/gpujob/result"
)

// DefaultThreshold is the slowdown, as a fraction, above which a significant one is a regression.
const DefaultThreshold = 0.03

// leastChange is in seconds. What a launch itself costs varies a little from process to process, and on a kernel of a
// few microseconds that alone would cross the threshold.
const leastChange = 200e-9

// Comparison is the verdict on two reports. `gpujob compare` and the HTML report both show it.
type Comparison struct {
	Pairs    []*Pair
	Warnings []string

	threshold float64
	pairing   pairing
	byKey     map[benchKey]*Pair
	warned    map[string]bool
	problems  diag.List
}

// Verdict is what became of a benchmark.
type Verdict string

// The verdicts. The first three are those of a benchmark that was compared.
const (
	Same   Verdict = "same"
	Slower Verdict = "slower"
	Faster Verdict = "faster"
	Gone   Verdict = "gone"
	New    Verdict = "new"
	TooFew Verdict = "too few samples"
)

// Pair is one benchmark in both reports.
type Pair struct {
	Name       string
	Base, Next *Side // nil in a report that does not time it
	Verdict    Verdict
}

// IsCompared reports whether both sides have a typical time.
func (p *Pair) IsCompared() bool {
	return p.Verdict == Same || p.Verdict == Slower || p.Verdict == Faster
}

// Compare pairs the benchmarks of two reports by job and step, and judges each pair. threshold is a fraction.
func Compare(base, next *result.Report, threshold float64) Comparison {
	c := Comparison{threshold: threshold, pairing: newPairing(base, next), byKey: map[benchKey]*Pair{}, warned: map[string]bool{}}
	c.pair(base, next)
	for _, pair := range c.Pairs {
		switch pair.Verdict = pair.judge(threshold); pair.Verdict {
		case Gone:
			c.warn("%s has gone: the new report does not time it", pair.Name)
		case New:
			c.warn("%s is new, and has nothing to be compared with", pair.Name)
		case TooFew:
			c.problems.Add(diag.New(diag.Job, "%s has too few samples to be compared: each side needs %d", pair.Name, fewestSamples))
		default:
			c.warnOfDevices(base.Jobs[pair.Base.Job].Device, next.Jobs[pair.Next.Job].Device)
			c.warnOfThrottling(pair)
		}
	}
	c.findFailures(next)
	if !c.ComparedAny() && len(c.problems) == 0 {
		c.problems.Add(diag.New(diag.Job, "nothing was compared: the reports have no benchmark in common").
			WithHint("write both with `gpujob bench --json FILE`, from jobs whose steps have `bench`"))
	}
	return c
}

// Identify takes a job of either report.
func (c Comparison) Identify(job *result.Job) Identity { return c.pairing.identify(job) }

// PairOf takes a job of either report, and the name of one of its benchmarks.
func (c Comparison) PairOf(job *result.Job, bench string) *Pair {
	return c.byKey[benchKey{c.Identify(job), bench}]
}

// Regressed reports whether some benchmark is slower, both significantly and by more than the threshold.
func (c Comparison) Regressed() bool { return c.Count(Slower) > 0 }

// ComparedAny reports whether any benchmark was compared.
func (c Comparison) ComparedAny() bool { return slices.ContainsFunc(c.Pairs, (*Pair).IsCompared) }

// Err says why the comparison is no pass even without a regression: the new run did not pass, or there was nothing to
// compare. Its class is the exit status. Write does not print it.
func (c Comparison) Err() error { return c.problems.Err() }

// Count counts the benchmarks that have a verdict.
func (c Comparison) Count(verdict Verdict) (count int) {
	for _, pair := range c.Pairs {
		if pair.Verdict == verdict {
			count++
		}
	}
	return count
}

// judge also sets the typical times.
func (p *Pair) judge(threshold float64) Verdict {
	switch {
	case p.Next == nil:
		return Gone
	case p.Base == nil:
		return New
	case min(len(p.Base.seconds), len(p.Next.seconds)) < fewestSamples:
		return TooFew
	}
	before, after := sorted(p.Base.seconds), sorted(p.Next.seconds)
	p.Base.Typical, _ = before.typical()
	p.Next.Typical, _ = after.typical()
	switch least := max(threshold*p.Base.Typical, leastChange); {
	case !before.differsFrom(after):
	case p.Next.Typical-p.Base.Typical > least:
		return Slower
	case p.Base.Typical-p.Next.Typical > least:
		return Faster
	}
	return Same
}

func (c *Comparison) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !c.warned[warning] {
		c.Warnings, c.warned[warning] = append(c.Warnings, warning), true
	}
}

func (c *Comparison) warnOfDevices(a, b result.Device) {
	switch {
	case model(a) != model(b):
		c.warn("the devices differ: %s, then %s", model(a), model(b))
	case a.Host != b.Host || a.UUID != b.UUID:
		c.warn("the devices differ, though they are one model: %s on %s, then %s on %s",
			cmp.Or(a.UUID, a.ID), a.Host, cmp.Or(b.UUID, b.ID), b.Host)
	}
	if model(a) == model(b) && a.Driver != b.Driver {
		c.warn("the drivers differ: %s, then %s", a.Driver, b.Driver)
	}
}

func (c *Comparison) warnOfThrottling(pair *Pair) {
	for n, side := range []*Side{pair.Base, pair.Next} {
		if reasons := telemetry.Throttled(side.telemetry...); reasons != "" {
			c.warn("%s was timed on a throttled GPU in the %s report (%s)", pair.Name, [...]string{"base", "new"}[n], reasons)
		}
	}
}

func (c *Comparison) findFailures(next *result.Report) {
	classOf := func(status int) diag.Class { return min(max(diag.Class(status), diag.UnderTest), diag.Machine) }
	for _, job := range next.Jobs {
		if job.Status == result.Failed || job.Status == result.Error {
			c.problems.Add(diag.New(classOf(job.ExitStatus), "%s did not pass in the new report: %s", safe(job.Name), safe(job.Message)))
		}
	}
	for _, problem := range next.Problems {
		c.problems.Add(diag.New(classOf(problem.ExitStatus), "the new report has an error: %s", safe(problem.Message)))
	}
	if next.Interrupted {
		c.problems.Add(diag.New(diag.Machine, "the new report is of a run that was interrupted"))
	}
}
