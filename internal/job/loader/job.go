package loader

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// Job is one document with one combination of its matrix.
type Job struct {
	Name   string // "job[T=float,N=1023]"
	Family string // "job"
	Pos    diag.Pos
	Tags   []string
	Matrix []string // the params that its combination sets, in the order written
	Params []string // every name that --set may give; nil if the document is too wrong to tell
	// Err is all the mistakes that show whatever the device, with their Source.
	Err error
	// Space is set under Options.Unexpanded. Such a job stands for the candidates, and is not itself to be played.
	Space *Space

	tuned       bool     // Options.Winners names its document
	python      []string // see PythonModules
	document    *document
	combination combination
	anyDevice   *plan.Job // the plan, if no device changes it and it is worth keeping
}

// Plan returns the job for a device, or its mistakes with their Source. It may be called by several goroutines.
func (j *Job) Plan(target device.Info) (*plan.Job, error) {
	switch {
	case j.Err != nil:
		return nil, j.Err
	case j.anyDevice != nil:
		return j.anyDevice, nil
	}
	made := j.document.plan(j.combination, target, false)
	if len(made.Mistakes) > 0 {
		return nil, j.Quote(made.Mistakes).Err()
	}
	return made.Job, nil
}

// Quote returns the problems in err, with Source filled in for those that lie in the job's file.
func (j *Job) Quote(err error) diag.List { return j.document.source.Quote(err) }

// job checks one combination on stand-in devices: on one, unless it has mistakes that another device might not have.
// excluded says that the matrix drops it whatever the device.
func (d *document) job(c combination, params []string, keepPlan bool) (job *Job, excluded bool) {
	job = &Job{Pos: d.root.Pos(), Params: params, Matrix: c.names(), document: d, combination: c}
	var common diag.List
	checked := false
	targets := []device.Info{standIn("cpu")}
	for n := 0; n < len(targets) && (!checked || len(common) > 0); n++ {
		made := d.plan(c, targets[n], true)
		job.Name, job.Family, job.Tags = made.Job.Name, made.Family, made.Tags
		job.python = append(job.python, made.Job.Python...)
		switch {
		case !made.UsesDevice || made.Excluded:
			if keepPlan {
				job.anyDevice = made.Job
			}
			job.Err = job.Quote(made.Mistakes).Err()
			return job, made.Excluded && job.Err == nil
		case made.Job.Skip != "":
		case !checked:
			common, checked = made.Mistakes, true
		default:
			common = slices.DeleteFunc(common, func(mistake *diag.Error) bool {
				return !slices.ContainsFunc(made.Mistakes, func(other *diag.Error) bool { return *other == *mistake })
			})
		}
		if !checked || len(common) > 0 {
			targets = withStandIns(targets, made.Patterns)
		}
	}
	job.Err = job.Quote(common).Err()
	return job, false
}

const mostStandIns = 24

// withStandIns adds two devices of each make, and one for each of a job's patterns.
func withStandIns(targets []device.Info, patterns []string) []device.Info {
	for _, pattern := range append([]string{"gfx90a", "sm_90", "gfx1100", "sm_80"}, patterns...) {
		matches := func(target device.Info) bool { return target.Matches(pattern) }
		if len(targets) < mostStandIns && !slices.ContainsFunc(targets, matches) {
			if target := standIn(pattern); matches(target) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// standIn returns a device that a pattern may mean, or else the cpu.
func standIn(pattern string) device.Info {
	for {
		before, class, found := strings.Cut(pattern, "[")
		_, after, closed := strings.Cut(class, "]")
		if !found || !closed {
			break
		}
		pattern = before + class[:1] + after
	}
	for _, digits := range []string{"00", "0", "", "900", "_90"} {
		if info, err := device.Assumed(strings.NewReplacer("*", digits, "?", "0").Replace(pattern)); err == nil {
			return info
		}
	}
	return standIn("cpu")
}

// PythonModules lists the modules that the job's Python functions need, as far as that shows with no device.
func (j *Job) PythonModules() []string { return j.python }
