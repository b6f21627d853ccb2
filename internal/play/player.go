// Package play plays one job's steps on its devices, in this process, and emits events. It knows loops and checks, and
// leaves every other kind of step to an Action.
//
// Its verdicts rest on five rules:
//
//   - A check reads the array that it judges back from the device. It never trusts what the host believes that it wrote.
//   - In a formula, an array's name means the contents that it had when the step began. Whatever the step's action may
//     change is therefore copied to the host first.
//   - The host's copy of an array is good only until the code under test next runs, since that code may write any memory.
//   - The host waits for queued launches before it touches an array or a module, and before it reports a step. A fault
//     therefore always belongs to the top-level step that is being played.
//   - Actions reach the device only through Step.Do, which keeps the two rules above, and which decides what --prove
//     leaves out and what bench repeats.
package play

import (
	"cmp"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/gpujob/gpujob/internal/array/python"
	"github.com/gpujob/gpujob/internal/array/verify"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/internal/play/bind"
	"github.com/gpujob/gpujob/internal/telemetry"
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
	Strict      bool // with Prove: guard what goes only to const pointers, and fail on most warnings
	Bench       bool
	Glance      bench.Glance // if set, steps are timed briefly, and not held to the limits of their bench
	NoGuards    bool         // a checker outside is to see overruns
	Stepwise    bool         // wait for every launch in a loop, and read every guard band after each step
	Suspects    []string     // read these buffers' bands after each step, at least
}

// Event is news of a job: one of its fields is set. Steps come in order, and those after an End were not played.
type Event struct {
	Modules []result.Module
	Step    *result.Step
	End     *End
}

// End closes a job's events.
type End struct {
	Problems []result.Problem // those that belong to no step
	Warnings diag.List
	Updated  []string // golden files
	Suspects []string // buffers whose bands may have been damaged by an earlier step than the one that failed for it

	Checked       bool // the job made a check, a call or a save
	Empty         bool // all of its checks were of empty arrays
	NeedsRestart  bool // the process must play no other job
	PassUncertain bool // the fault or time-out that ended the job may belong to an earlier pass than the one named
	TimedOut      bool
}

// Builder makes a module's image. Several goroutines call it at once.
type Builder func(*plan.Module, device.Info) (*device.Image, error)

// Player plays jobs on its devices, one after another.
type Player struct {
	Python  python.Ask         // for jobs that have Python functions
	Monitor *telemetry.Monitor // nil to record no telemetry

	targets []*target
	build   Builder
	board   Board
	memo    *verify.Memo
}

// target is one of a player's devices.
type target struct {
	number    int
	device    device.Device
	info      device.Info
	queue     device.Queue
	transfer  *transfer
	guardRoom []byte
}

// New returns a player that shows its progress on board. A job's device 0 is the first of these.
func New(devices []device.Device, build Builder, board Board) *Player {
	p := &Player{build: build, board: board, memo: new(verify.Memo)}
	for _, d := range devices {
		p.add(d)
	}
	return p
}

func (p *Player) add(d device.Device) {
	p.targets = append(p.targets, &target{number: len(p.targets), device: d, info: d.Info(), queue: d.Queue(), transfer: &transfer{device: d}})
}

// FreeMemory is that of the device which has least.
func (p *Player) FreeMemory() (int64, error) {
	least := int64(math.MaxInt64)
	for _, on := range p.targets {
		free, err := on.device.FreeMemory()
		if err != nil {
			return 0, err
		}
		least = min(least, free)
	}
	return least, nil
}

// run is the state of one job.
type run struct {
	*Player
	job     *plan.Job
	options Options
	end     End

	modules []moduleSet // one for each device that the job uses
	arrays  map[string]*array
	regions []device.Region
	held    []io.Closer // views, queues, events and graphs, in the order of their making
	scope   formula.Scope

	layout     int // counts the swaps that changed shapes, after which formulas are compiled again
	moves      int // counts the swaps and unloads, after which addresses are looked up again
	generation int // counts the runs of code under test, after which nothing is known of any array's contents

	runs         uint64 // of code under test
	variables    []int64
	loopDeadline time.Time // of the enclosing loop that must end first; zero outside loops
	clock        clock
	batch        batch
	patrol       patrol
	prover       prover
	timer        timer
	watch        *telemetry.Watch
	goldens      []golden
	references   references
	failed       bool

	checkedSomething bool      // more than an empty array
	uncheckedLaunch  bool      // one has run since the last check
	doubtfulBuilds   diag.List // the modules' warnings that fail the job
}

// Play plays a job. Its last event is an End.
func (p *Player) Play(job *plan.Job, options Options, hear func(Event)) {
	emit := func(event Event) { hear(ownPlaces(job.Modules).inEvent(event)) }
	options.Timeout = cmp.Or(job.Timeout, options.Timeout, DefaultTimeout)
	options.HostTimeout = cmp.Or(options.HostTimeout, DefaultHostTimeout)
	for first := p.targets[0]; first.info.Kind == device.CPU && len(p.targets) < job.Devices(); {
		p.add(first.device) // one model, so that its sanitizer sees races between the job's devices
	}
	r := &run{Player: p, job: job, options: options, scope: bind.Scope(job)}
	if options.Strict && job.WarpSize != 64 { // which only AMD has
		r.Player = p.withPortableLimits()
	}

	var problems diag.List
	if err := r.playJob(emit); err != nil {
		problems.Add(err)
		r.abandon(err)
	}
	p.board.set(wordDepth, 0)
	if !r.end.NeedsRestart {
		r.begin(Filling)
		if err := r.release(); err != nil {
			problems.Add(err)
			r.end.NeedsRestart = true
		}
	}
	problems.Add(r.doubtfulBuilds.Err())
	r.end.Problems, r.end.Empty = diag.Problems(problems.Err()), r.end.Checked && !r.checkedSomething
	emit(Event{End: &r.end})
}

func (r *run) playJob(emit func(Event)) error {
	r.watch = r.newWatch()
	mistakes, err := r.prepare(emit)
	if err != nil {
		return err
	}
	if reportMistakes(r.job, mistakes, emit) {
		return nil
	}
	defer r.startWatch()()
	steps := r.newSteps(r.job.Steps, 0)
	r.patrol = newPatrol(r.job, steps, &r.options)
	for _, s := range steps {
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
		r.end.NeedsRestart = r.end.NeedsRestart || problem.Class != diag.Job
	}
	r.end.PassUncertain = r.board.Queued() && diag.ClassOf(err) == diag.UnderTest
	r.end.NeedsRestart = r.end.NeedsRestart || r.batch.queued > 0
}

// prepare builds the modules while it fills the arrays, and returns each step's mistakes against the modules.
func (r *run) prepare(emit func(Event)) (mistakes []error, _ error) {
	if r.job.Devices() > len(r.targets) {
		return nil, diag.New(diag.Machine, "the job needs %d devices, and was given %d", r.job.Devices(), len(r.targets))
	}
	if err := checkNeeds(r.job, &r.targets[0].info); err != nil {
		return nil, err
	}
	r.begin(Compiling)
	for _, on := range r.targets[:r.job.Devices()] {
		r.modules = append(r.modules, startBuilds(r.job, on, r.build))
	}
	var problems diag.List
	var checking sync.WaitGroup
	checking.Go(func() {
		err := awaitBuilds(r.modules)
		if err == nil {
			emit(Event{Modules: describeModules(r.job, r.modules[0])})
			r.doubtfulBuilds = r.warn(r.modules[0].warnings()...)
			mistakes, err = precheck(r.job, r.modules, false)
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
	if r.batch.queued == 0 {
		r.board.Begin(activity, r.options.HostTimeout)
	}
}

// release frees what the job holds on the device.
func (r *run) release() error {
	var problems diag.List
	for _, held := range slices.Backward(r.held) {
		problems.Add(held.Close())
	}
	for _, set := range r.modules {
		for _, m := range set.byName {
			problems.Add(m.unload())
		}
	}
	for _, a := range r.arrays {
		if a.storage != nil && a.allocation != 0 {
			problems.Add(a.on.device.Free(a.allocation))
		}
		if a.storage != nil && a.image != nil {
			problems.Add(a.image.Close())
		}
	}
	return problems.Err()
}
