// Package play plays one job's steps on one device, in this process, and emits events.
package play

import (
	"cmp"
	"sync"
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/result"
)

// The time limits that apply where neither the job nor the user gives one.
const (
	DefaultTimeout     = time.Minute
	DefaultLoopTimeout = time.Hour
	DefaultHostTimeout = 10 * time.Minute
)

// Options says how to play a job. The zero value is a plain run.
type Options struct {
	Timeout     time.Duration // for a launch or a call, where the job gives none
	HostTimeout time.Duration
	Out         string // the folder for `save`
	Dump        string // the folder for a failed step's arrays; empty for none
	Update      bool
	Prove       bool
	Bench       bool
	Stepwise    bool // wait for every launch in a loop
}

// Event is news of a job: one of its fields is set. Steps come in order, and those after an End were not played.
type Event struct {
	Modules []result.Module
	Step    *result.Step
	End     *End
}

// End closes a job's events.
type End struct {
	Problems  []result.Problem // those that belong to no step
	Checked   bool             // it made a check, a call or a save
	Spent     bool             // the process must play no other job
	Misplaced bool             // the fault or time-out that ended it may belong to an earlier pass than the one named
	TimedOut  bool
	Updated   []string
}

// Builder makes a module's image. Several goroutines call it at once.
type Builder func(*plan.Module, device.Info) (*device.Image, error)

// Player plays jobs on a device, one after another.
type Player struct {
	device   device.Device
	info     device.Info
	queue    device.Queue
	transfer *transfer
	build    Builder
	board    Board
}

// New returns a player that shows its progress on board.
func New(d device.Device, build Builder, board Board) *Player {
	return &Player{device: d, info: d.Info(), queue: d.Queue(), transfer: &transfer{device: d}, build: build, board: board}
}

// run is the state of one job.
type run struct {
	*Player
	job     *plan.Job
	options Options
	end     End

	modules map[string]*module
	arrays  map[string]*array
	regions []device.Region
	scope   formula.Scope
	layout  int // counts the swaps that changed shapes, after which formulas are compiled again
	epoch   int // counts launches and calls, after which nothing is known of any array's contents

	variables    []int64
	loopDeadline time.Time // of the enclosing loop that must end first; zero outside loops
	batch        batch
	prover       prover
	timer        timer
	goldens      []golden
	failed       bool
}

// Play plays a job. Its last event is an End.
func (p *Player) Play(job *plan.Job, options Options, emit func(Event)) {
	options.Timeout = cmp.Or(job.Timeout, options.Timeout, DefaultTimeout)
	options.HostTimeout = cmp.Or(options.HostTimeout, DefaultHostTimeout)
	r := &run{Player: p, job: job, options: options, scope: bind.Scope(job)}

	var problems diag.List
	if err := r.playJob(emit); err != nil {
		problems.Add(err)
		r.abandon(err)
	}
	p.board.set(wordDepth, 0)
	if !r.end.Spent {
		r.begin(Filling)
		if err := r.release(); err != nil {
			problems.Add(err)
			r.end.Spent = true
		}
	}
	r.end.Problems = diag.Problems(problems.Err())
	emit(Event{End: &r.end})
}

func (r *run) playJob(emit func(Event)) error {
	mistakes, err := r.prepare(emit)
	if err != nil {
		return err
	}
	if reportMistakes(r.job, mistakes, emit) {
		return nil
	}
	for _, s := range newSteps(r.job.Steps, 0) {
		report, err := r.playReported(s)
		emit(Event{Step: report})
		if err != nil {
			r.abandon(err)
			return nil
		}
	}
	return r.updateGoldens()
}

// abandon notes an error that ends the job. Only after a mistake in the job is the device sure to be sound.
func (r *run) abandon(err error) {
	for _, problem := range diag.All(err) {
		r.end.Spent = r.end.Spent || problem.Class != diag.Job
	}
	r.end.Misplaced = r.board.Queued() && diag.ClassOf(err) == diag.UnderTest
	r.end.Spent = r.end.Spent || r.batch.launches > 0
}

// prepare builds the modules while it fills the arrays, and returns each step's mistakes against the modules.
func (r *run) prepare(emit func(Event)) (mistakes []error, _ error) {
	r.begin(Compiling)
	r.modules = startBuilds(r.job, r.info, r.build)
	var problems diag.List
	var checking sync.WaitGroup
	checking.Go(func() {
		images, err := awaitBuilds(r.modules)
		if err == nil {
			emit(Event{Modules: describeModules(r.job, images)})
			mistakes, err = bind.CheckJob(r.job, images, &r.info)
		}
		problems.Add(err)
		r.begin(Filling)
	})
	err := r.createArrays()
	checking.Wait()
	problems.Add(err)
	return mistakes, problems.Err()
}

// reportMistakes reports every step that does not fit its module at once, and the others as skipped.
func reportMistakes(job *plan.Job, mistakes []error, emit func(Event)) bool {
	if cmp.Or(mistakes...) == nil {
		return false
	}
	for n, s := range job.Steps {
		report := Unplayed(s, "the job has a mistake")
		if mistakes[n] != nil {
			report.Message = ""
			record(report, mistakes[n])
		}
		emit(Event{Step: report})
	}
	return true
}

// begin shows an activity of the host's, unless launches are still running and their limit applies.
func (r *run) begin(activity Activity) {
	if r.batch.launches == 0 {
		r.board.Begin(activity, r.options.HostTimeout)
	}
}

// release frees what the job holds on the device.
func (r *run) release() error {
	var problems diag.List
	for _, m := range r.modules {
		problems.Add(m.unload())
	}
	for _, a := range r.arrays {
		if a.storage != nil && a.allocation != 0 {
			problems.Add(r.device.Free(a.allocation))
		}
	}
	return problems.Err()
}

// Check builds a job's modules for a target and holds the job to them, with no device. A limit of at_most that a
// kernel exceeds is a problem too.
func Check(job *plan.Job, target device.Info, build Builder) error {
	images, err := awaitBuilds(startBuilds(job, target, build))
	if err != nil {
		return err
	}
	var problems diag.List
	mistakes, err := bind.CheckJob(job, images, &target)
	for _, err := range append(mistakes, err) {
		problems.Add(err)
	}
	for s := range plan.Walk(job.Steps) {
		if s.Launch != nil && s.If == nil {
			resources := images[s.Launch.Module].Kernels[s.Launch.Kernel.Text].Resources
			exceeded, _ := bind.CheckLimits(s.Launch, &resources, &target)
			problems = append(problems, exceeded...)
		}
	}
	return problems.Err()
}
