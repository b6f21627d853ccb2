// Package planner makes the plan of one job for one device, and gathers every mistake on the way.
//
// It is built in layers, each of which embeds the one before: formReader, paramReader, formulaReader, arrayReader,
// moduleReader and Reader. What a layer cannot work out comes back as nil or false, and whatever depends on that is
// passed over without a further message.
package planner

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/flow"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// Input is a YAML document whose form the schema has judged, with one combination of its matrix.
type Input struct {
	Root        *yamldoc.Node
	Path        string
	Name        string          // for a job that gives none
	Combination string          // what follows the name: "[T=float,N=1023]"
	Params      []yamldoc.Entry // the job's and the combination's, with --set worked in
	Exclude     *yamldoc.Node   // the matrix's
	Kinds       []Kind

	HasMistakes bool            // some have been reported already
	Doubtful    map[string]bool // names that those mistakes may have hidden, so that an unknown one is no further mistake

	Target  device.Info
	StandIn bool // the target is not a device that the job was asked to run on
}

// Result is a plan, which may be played only if there are no Mistakes.
type Result struct {
	Job      *plan.Job
	Family   string // the name without the combination
	Tags     []string
	Mistakes diag.List

	Excluded   bool     // by the matrix, whatever the device
	UsesDevice bool     // another device may give another result
	Patterns   []string // the device patterns that the target was held against
}

// PassedOver is the message that keeps a plan with a part missing from being played, should the schema let a wrong form
// through.
const PassedOver = "this value cannot be used here"

// Plan makes a plan.
func Plan(input Input) Result {
	// A swap can change the shapes that earlier formulas of its loop see, so such a job is read again once its swaps are known.
	r := read(input, nil)
	for swaps := reshapingSwaps(r.job); len(swaps) > len(r.swaps); swaps = reshapingSwaps(r.job) {
		r = read(input, swaps)
	}
	for _, mistake := range flow.Check(r.job) {
		r.add(mistake)
	}
	if steps := r.root.Find("steps"); r.job.Skip == "" && r.Is(steps.Value, yamldoc.List) && !flow.MayCheck(r.job.Steps) {
		r.Fail(steps.Key.Pos(), "the job checks nothing, so a wrong kernel would pass").
			Hint("add `verify` to a step; `save`, `call`, `until`, `at_most`, `bench`, `fails`, `prints` and `compile` count too")
	}
	if r.gap != nil && len(r.mistakes) == 0 && !input.HasMistakes {
		r.Fail(r.gap.Pos(), PassedOver)
	}
	emptyUnreachable(r.job.Steps)
	return Result{
		Job: r.job, Family: r.family, Tags: r.tags, Mistakes: r.mistakes,
		Excluded: r.excluded, UsesDevice: r.deviceUses > 0, Patterns: r.patterns,
	}
}

func read(input Input, swaps swapsByStep) *Reader {
	r := &Reader{input: input, swaps: swaps}
	r.formReader = formReader{root: input.Root, doubtful: input.Doubtful, declared: map[string]declaration{}}
	r.path, r.target, r.standIn, r.job = input.Path, input.Target, input.StandIn, &plan.Job{Pos: input.Root.Pos()}
	r.declareParams(input.Params)
	r.declareTypes()
	r.declareArrays()
	r.identify()
	r.job.Skip = r.skipReason()
	if r.job.Skip == "" {
		r.settings()
		r.job.Health = r.health(r.root.Find("health"))
		r.planTypes()
		r.planModules()
		r.planArrays()
		r.bindGlobals()
		r.planViews()
		r.job.Steps = r.steps(r.root.Get("steps"))
		r.checkRuinIsLast(r.job.Steps)
		r.finishModules()
	}
	r.job.Params = r.paramValues()
	return r
}

// emptyUnreachable leaves the steps that never run with only what their reports need.
func emptyUnreachable(steps []*plan.Step) {
	for step := range plan.Walk(steps) {
		if step.Runs == plan.Never {
			*step = plan.Step{Name: step.Name, Pos: step.Pos, If: step.If, Runs: plan.Never}
		}
	}
}
