// Package diagnosis reads a report of trusted jobs as a verdict on each GPU.
package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// Scope is what a report cannot tell of a diagnosis.
type Scope struct {
	Jobs     []string // all that there are, whether or not the level and the flags took them
	NeedsGPU bool     // a node that fell back to cpu has not been diagnosed
}

// place tells one GPU from all others.
type place struct{ host, id string }

// gpu is what the jobs have shown of one.
type gpu struct {
	result.Device
	passed, failed int
	faults         []finding
	doubts         []finding // why a job says nothing of the GPU, such as a mistake in it
	notChecked     []string
}

type finding struct{ job, what string }

type fleet struct {
	gpus   []*gpu
	places map[place]*gpu
}

// Conclude returns a line for each GPU, and for each problem that belongs to none. It adds a problem to the report for each
// GPU that is slower than its twins.
func (s Scope) Conclude(r *result.Report) []string {
	f := &fleet{places: map[place]*gpu{}}
	for n := range r.Jobs {
		for _, g := range f.of(&r.Jobs[n]) {
			if isFault(&r.Jobs[n]) {
				g.failed++
			}
		}
	}
	for n := range r.Jobs {
		f.take(&r.Jobs[n])
	}
	slow := f.compareTwins(r.Jobs)

	slices.SortStableFunc(f.gpus, func(a, b *gpu) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	leftOut := slices.DeleteFunc(slices.Clone(s.Jobs), func(name string) bool {
		return slices.ContainsFunc(r.Jobs, func(job result.Job) bool { return job.Name == name })
	})
	var lines []string
	for _, g := range f.gpus {
		if g.ID != "" && (g.ID != string(device.CPU) || !s.NeedsGPU) { // otherwise the run's problems tell why
			if r.Interrupted {
				g.doubts = []finding{{"the run", "interrupted"}}
			}
			g.skip(leftOut...)
			lines = append(lines, g.line())
		}
	}
	for _, problem := range r.Problems {
		message, _, _ := strings.Cut(problem.Message, "\n")
		lines = append(lines, "not diagnosed: "+message)
	}
	r.Problems = append(r.Problems, diag.Problems(slow.Err())...)
	return lines
}

// of returns the GPUs that a job ran on.
func (f *fleet) of(job *result.Job) (gpus []*gpu) {
	for id := range strings.SplitSeq(job.Device.ID, ",") {
		at := place{job.Device.Host, id}
		if f.places[at] == nil {
			f.places[at] = &gpu{Device: result.Device{ID: id, Host: at.host}}
			f.gpus = append(f.gpus, f.places[at])
		}
		if id == job.Device.ID {
			f.places[at].Device = job.Device
		}
		if !slices.Contains(gpus, f.places[at]) {
			gpus = append(gpus, f.places[at])
		}
	}
	return gpus
}

// take adds what a job shows. Where it had several GPUs and failed, those that fail most often are blamed, so that one
// lost GPU does not condemn all of its peers.
func (f *fleet) take(job *result.Job) {
	gpus, name := f.of(job), title(job)
	worst := slices.MaxFunc(gpus, func(a, b *gpu) int { return cmp.Compare(a.failed, b.failed) })
	for _, g := range gpus {
		switch {
		case job.Status == result.Passed:
			g.passed++
		case job.ExitStatus == result.ExitPassed, isFault(job) && g.failed < worst.failed:
			g.skip(name)
		case isFault(job):
			for _, what := range whatFailed(job) {
				g.faults = append(g.faults, finding{name, what})
			}
		default:
			g.doubts = append(g.doubts, finding{name, job.Message})
		}
		for _, telemetry := range job.Telemetry {
			if telemetry.Device == g.ID {
				g.skip(telemetry.NotChecked...)
			}
		}
		if slices.ContainsFunc(job.Warnings, func(w result.Warning) bool { return w.Code == result.CodeUnknownPeak }) {
			g.skip("min_peak_share")
		}
	}
}

// isFault reports whether a job failed in a way that counts against its GPU. Wanting a compiler or free memory does not.
func isFault(job *result.Job) bool {
	isWant := func(p result.Problem) bool {
		return p.Code == result.CodeNotInstalled || p.Code == result.CodeOutOfMemory
	}
	problems := job.AllProblems()
	return job.ExitStatus == result.ExitFailed || job.ExitStatus == result.ExitMachine && (problems == nil || !isWant(problems[0]))
}

// title names a job, and its GPUs if it had several.
func title(job *result.Job) string {
	if strings.Contains(job.Device.ID, ",") {
		return job.Name + " on " + job.Device.ID
	}
	return job.Name
}

// whatFailed puts each of a job's failures in the fewest words that locate it.
func whatFailed(job *result.Job) (texts []string) {
	for _, step := range job.Steps {
		failed := slices.IndexFunc(step.Checks, func(c result.Check) bool { return c.Status == result.Failed })
		switch {
		case failed >= 0:
			check := step.Checks[failed]
			texts = append(texts, cmp.Or(check.LikelyCause, check.Array+": "+check.Summary))
		case step.Status == result.Failed || step.Status == result.Error:
			texts = append(texts, step.Name+": "+step.Message)
		}
	}
	for _, problem := range job.Problems {
		if problem.Code != result.CodeWrongResult {
			texts = append(texts, problem.Message)
		}
	}
	if texts == nil {
		return []string{job.Message}
	}
	return texts
}

func (g *gpu) skip(names ...string) {
	for _, name := range names {
		if !slices.Contains(g.notChecked, name) {
			g.notChecked = append(g.notChecked, name)
		}
	}
}

func (g *gpu) name() string {
	if g.Host == "" {
		return g.ID
	}
	return g.ID + " on " + g.Host
}

func (g *gpu) line() string {
	text := g.name()
	if facts := slices.DeleteFunc([]string{g.Name, g.PCI}, func(fact string) bool { return fact == "" }); len(facts) > 0 {
		text += " (" + strings.Join(facts, ", ") + ")"
	}
	switch {
	case g.faults != nil:
		text += ": UNHEALTHY: " + list(g.faults)
	case g.doubts != nil:
		text += ": not diagnosed: " + list(g.doubts)
	case g.passed == 0:
		text += ": not diagnosed: no job ran on it"
	default:
		text += ": healthy"
	}
	if g.notChecked != nil {
		text += "; not checked: " + strings.Join(g.notChecked, ", ")
	}
	return text
}

// list gives the first few findings that differ.
func list(findings []finding) string {
	const most = 4
	var texts []string
	seen := map[string]bool{}
	for _, f := range findings {
		if what, _, _ := strings.Cut(f.what, "\n"); !seen[what] {
			seen[what], texts = true, append(texts, f.job+": "+what)
		}
	}
	if more := len(texts) - most; more > 0 {
		texts = append(texts[:most], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(texts, "; ")
}
