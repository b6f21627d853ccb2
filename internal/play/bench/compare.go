package bench

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// DefaultThreshold is the slowdown, as a fraction, above which a significant one is a regression.
const DefaultThreshold = 0.03

// leastChange is in seconds. What a launch itself costs varies a little from process to process, and on a kernel of a
// few microseconds that alone would cross the threshold.
const leastChange = 200e-9

// Comparison is the verdict on two reports.
type Comparison struct {
	threshold float64
	rows      []row
	warnings  []string
	problems  diag.List
}

type change int

const (
	same change = iota
	slower
	faster
)

type row struct {
	name       string
	base, next float64 // typical times
	change     change
}

// Compare pairs the benchmarks of two reports by job and step, and judges each pair. threshold is a fraction.
func Compare(base, next *result.Report, threshold float64) Comparison {
	c := Comparison{threshold: threshold}
	names := newNamer(base, next)
	was, now := collect(base, names), collect(next, names)
	for _, name := range was.names {
		before, after := was.byName[name], now.byName[name]
		switch {
		case after == nil:
			c.warn("%s has gone: the new report does not time it", name)
		case min(len(before.seconds), len(after.seconds)) < fewestSamples:
			c.problems.Add(diag.New(diag.Job, "%s has too few samples to be compared: each side needs %d", name, fewestSamples))
		default:
			c.warnOfDevices(before.device, after.device)
			c.rows = append(c.rows, judgePair(name, sorted(before.seconds), sorted(after.seconds), threshold))
		}
	}
	for _, name := range now.names {
		if was.byName[name] == nil {
			c.warn("%s is new, and has nothing to be compared with", name)
		}
	}
	c.findFailures(next)
	if len(c.rows) == 0 && len(c.problems) == 0 {
		c.problems.Add(diag.New(diag.Job, "nothing was compared: the reports have no benchmark in common").
			WithHint("write both with `gpujob bench --json FILE`, from jobs whose steps have `bench`"))
	}
	return c
}

// Regressed reports whether some benchmark is slower, both significantly and by more than the threshold.
func (c Comparison) Regressed() bool { return c.count(slower) > 0 }

// Err says why the comparison is no pass even without a regression: the new run did not pass, or there was nothing to
// compare. Its class is the exit status. Write does not print it.
func (c Comparison) Err() error { return c.problems.Err() }

func (c Comparison) count(which change) (count int) {
	for _, r := range c.rows {
		if r.change == which {
			count++
		}
	}
	return count
}

// IsSlower is Compare's verdict on one pair of timings, at the default threshold. Too few samples show no slowdown.
func IsSlower(before, after []float64) bool {
	return min(len(before), len(after)) >= fewestSamples &&
		judgePair("", sorted(before), sorted(after), DefaultThreshold).change == slower
}

func judgePair(name string, before, after timings, threshold float64) row {
	r := row{name: name}
	r.base, _ = before.typical()
	r.next, _ = after.typical()
	switch least := max(threshold*r.base, leastChange); {
	case !before.differsFrom(after):
	case r.next-r.base > least:
		r.change = slower
	case r.base-r.next > least:
		r.change = faster
	}
	return r
}

func (c *Comparison) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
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
