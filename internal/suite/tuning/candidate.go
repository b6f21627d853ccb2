package tuning

import (
	"regexp"
	"slices"

	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/result"
)

// candidate is one combination of the tuned params, with what is known of it.
type candidate struct {
	number    int // in its space
	job       *loader.Job
	hasLimits bool
	isChecked bool

	trial  int
	first  float64    // its first timing
	rounds int        // of the finals
	result result.Job // its first, with the samples of the finals; or the one in which it went wrong
}

func newCandidate(number int, task runner.Task) *candidate {
	return &candidate{
		number: number, job: task.Job,
		hasLimits: hasStep(task, func(step *plan.Step) bool { return step.Bench != nil && step.Bench.HasLimit() }),
		isChecked: hasStep(task, func(step *plan.Step) bool { return len(step.Verify) > 0 || step.Prints != nil }),
	}
}

func hasStep(task runner.Task, wanted func(*plan.Step) bool) bool {
	return task.Err == nil && slices.ContainsFunc(slices.Collect(plan.Walk(task.Plan.Steps)), wanted)
}

func (c *candidate) isTimed() bool { return c.seconds() > 0 }

func (c *candidate) seconds() float64 { return timeOf(&c.result, median) }

// addRound keeps a finalist's samples in place of its first ones, which were taken while others compiled.
func (c *candidate) addRound(job *result.Job) {
	if timeOf(job, median) == 0 {
		c.result = *job
		return
	}
	c.result.Steps = slices.Clone(c.result.Steps) // an interim report may be reading them
	for n := range job.Steps {
		earlier, fresh := c.result.Steps[n].Benches, job.Steps[n].Benches
		if c.rounds > 0 && len(earlier) == len(fresh) {
			for b := range fresh {
				fresh[b] = bench.Pool(earlier[b], fresh[b])
			}
		}
		c.result.Steps[n].Benches = fresh
	}
	c.result.Seconds += job.Seconds
	c.rounds++
}

func median(b result.Bench) float64 { return b.MedianSeconds }

// counted lists the timings that make up a job's time. A step that another is held `against` is a yardstick, and is left out.
func counted(job *result.Job) (benches []result.Bench) {
	if job.Status != result.Passed {
		return nil
	}
	for _, step := range job.Steps {
		for _, b := range step.Benches {
			benches = append(slices.DeleteFunc(benches, func(earlier result.Bench) bool { return earlier.Name == b.Against }), b)
		}
	}
	return benches
}

// timeOf is 0 for a job that has no time.
func timeOf(job *result.Job, of func(result.Bench) float64) (seconds float64) {
	const instant = 1e-9 // for a kernel that is too quick for the device's timer
	for _, b := range counted(job) {
		seconds += max(of(b), instant)
	}
	return seconds
}

// tooLargeToBuild is how ptxas and AMD's compilers refuse a kernel that needs more than the device has. They give no code.
var tooLargeToBuild = regexp.MustCompile(`uses too much \w+ (data|memory)|Insufficient registers|ran out of registers|` +
	`(local memory|stack frame size|[Ss]calar registers|[Vv]ector registers).* (exceeds limit|limit exceeded)`)

func doesNotFit(problem result.Problem) bool {
	switch problem.Code {
	case result.CodeTooLarge, result.CodeAtMost, result.CodeOutOfMemory:
		return true
	case result.CodeRefused: // but not in a library's own call, which is the code under test
		return problem.ExitStatus != result.ExitFailed
	case result.CodeCompile:
		return tooLargeToBuild.MatchString(problem.Message)
	}
	return false
}

// dropIfUnfit makes a skipped job of one that is too large for the device, if nothing else is wrong with it.
func dropIfUnfit(job *result.Job) {
	problems := job.AllProblems()
	if len(problems) == 0 || slices.ContainsFunc(problems, func(problem result.Problem) bool { return !doesNotFit(problem) }) {
		return
	}
	for _, step := range job.Steps {
		if step.Status == result.Failed && step.Problems == nil ||
			slices.ContainsFunc(step.Checks, func(check result.Check) bool { return check.Status == result.Failed }) {
			return
		}
	}
	job.Status, job.ExitStatus, job.Message = result.Skipped, result.ExitPassed, "it does not fit: "+problems[0].Message
	job.Problems, job.Command = nil, ""
	for n := range job.Steps {
		step := &job.Steps[n]
		if step.Benches = nil; step.Status != result.Passed {
			step.Status, step.Message, step.Problems = result.Skipped, job.Message, nil
		}
	}
}
