package suite

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/sync/errgroup"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/suite/ahead"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/result"
)

// Options says how to run a suite.
type Options struct {
	play.Options
	Seed      *uint64
	Repeats   int           // how many times each job runs; 0 is once
	RepeatFor time.Duration // in place of Repeats: begin new rounds for this long
	Spread    bool
	FailFast  bool
	EveryPair bool // a job for two GPUs runs on each ordered pair, and not only on the first
	Reports   []outputs.Report
	Compilers *ahead.Compilers // nil compiles nothing ahead

	// Verb and Flags make the command that repeats a job.
	Verb  string
	Flags []string
}

// mostAlike bounds how many runs of one job, with one outcome, a timed repeat lists. Hours of them would fill memory.
const mostAlike = 100

// Run is a suite made ready for its devices.
type Run struct {
	suite   *Suite
	devices []*runner.Runner
	options Options
	tasks   [][]runner.Task // by device, then by entry
	inTurns [][]bool        // likewise: those that are left to turns
	turns   []turn

	// Refused holds the reports that would destroy an input. The run must then not be played.
	Refused map[outputs.Report]error

	ahead    *ahead.Schedule
	mutex    sync.Mutex
	finished func(*result.Job)
	jobs     []result.Job
	alike    map[outcome]int
	unlisted int
	stopped  atomic.Bool
}

type outcome struct {
	order  int
	device string
	status result.Status
}

// Prepare plans every job for every device, and checks the files that they would write.
func (s *Suite) Prepare(devices []*runner.Runner, options Options) *Run {
	r := &Run{suite: s, devices: devices, options: options, alike: map[outcome]int{}}
	for _, on := range devices {
		r.tasks = append(r.tasks, s.Tasks(on.Info))
	}
	r.planTurns()
	files := outputs.Options{Out: options.Out, Update: options.Update, Spread: options.Spread, Reports: options.Reports}
	r.Refused = outputs.Check(&files, r.tasks...)
	return r
}

// Tasks plans every job for one device.
func (s *Suite) Tasks(target device.Info) []runner.Task {
	tasks := make([]runner.Task, len(s.Entries))
	var planning errgroup.Group
	planning.SetLimit(runtime.GOMAXPROCS(0))
	for n, entry := range s.Entries {
		planning.Go(func() error {
			tasks[n] = runner.Prepare(entry.Job, target)
			return nil
		})
	}
	_ = planning.Wait() // a job's errors are in its task
	return tasks
}

// Size is how many results Play gives at most, or -1 if time decides.
func (r *Run) Size() int {
	if r.options.RepeatFor > 0 {
		return -1
	}
	size := 0
	for d, inTurns := range r.inTurns {
		for _, isLeft := range inTurns {
			if !isLeft && (d == 0 || !r.options.Spread) {
				size++
			}
		}
	}
	for _, t := range r.turns {
		size += len(t.entries)
	}
	return size * max(r.options.Repeats, 1)
}

// Play runs the jobs, on all devices at once, and puts them into the report in order. It calls finished for each as it
// ends, one call at a time.
func (r *Run) Play(ctx context.Context, report *result.Report, finished func(*result.Job)) {
	r.finished = finished
	r.ahead = cmp.Or(r.options.Compilers, &ahead.Compilers{}).Begin(ctx, r.queues())
	defer r.ahead.Stop()
	began := time.Now()
	for repeat := 0; ; repeat++ {
		played := r.round(ctx, repeat)
		more := repeat+1 < r.options.Repeats || time.Since(began) < r.options.RepeatFor
		if !more || !played || r.stopped.Load() || ctx.Err() != nil {
			break
		}
	}
	position := func(job result.Job) int {
		first, _, _ := strings.Cut(job.Device.ID, ",")
		return slices.IndexFunc(r.devices, func(d *runner.Runner) bool { return d.Info.ID == first })
	}
	slices.SortStableFunc(r.jobs, func(a, b result.Job) int {
		if order := cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Repeat, b.Repeat)); order != 0 {
			return order
		}
		return cmp.Compare(position(a), position(b))
	})
	report.Jobs, report.Unlisted = r.jobs, r.unlisted
	r.doubtEmptyRun(report)
}

func (r *Run) queues() []ahead.Queue {
	queues := make([]ahead.Queue, len(r.devices))
	for d, on := range r.devices {
		queues[d] = ahead.Queue{Jobs: len(r.tasks[d]), Orders: func(n int) []toolchain.Order { return on.Orders(r.tasks[d][n], r.options.Options) }}
	}
	return queues
}

// Stop lets no further job begin. Those that are left are not announced.
func (r *Run) Stop() { r.stopped.Store(true) }

// doubtEmptyRun is for a run in which every array that was checked is empty. A shard may be left with only such jobs.
func (r *Run) doubtEmptyRun(report *result.Report) {
	first := slices.IndexFunc(r.jobs, func(job result.Job) bool { return job.Empty })
	if first < 0 || r.suite.Shard != nil || slices.ContainsFunc(r.jobs, func(job result.Job) bool { return !job.Empty && job.Status != result.Skipped }) {
		return
	}
	job := &r.jobs[first]
	doubt := diag.At(diag.Pos{File: job.File, Line: job.Line}, "the run checked no element: every checked array is empty").
		WithCode(result.CodeNothingChecked).WithHint("does a count round down to 0?")
	if r.options.Strict {
		doubt.Class, doubt.Message = diag.UnderTest, "--strict: "+doubt.Message
		report.Problems = append(report.Problems, diag.Problems(doubt)...)
	} else {
		job.Warnings = append(job.Warnings, diag.Warnings(diag.List{doubt})...)
	}
}

// Unplayed lists the suite's jobs for a run that cannot take place. Invalid ones still have their errors.
func (s *Suite) Unplayed(why string) []result.Job {
	jobs := make([]result.Job, len(s.Entries))
	for n, entry := range s.Entries {
		jobs[n] = runner.Task{Job: entry.Job, Err: entry.Err}.Unplayed(result.Device{Host: runner.Host()}, why)
		jobs[n].Order = entry.Order
	}
	return jobs
}

// round runs each job once on each device, or with Spread on one. It reports whether any job could be played.
func (r *Run) round(ctx context.Context, repeat int) bool {
	claimed := make([]atomic.Bool, len(r.suite.Entries))
	var played atomic.Bool
	var devices sync.WaitGroup
	for d := range r.devices {
		devices.Go(func() {
			for n, task := range r.tasks[d] {
				if r.inTurns[d][n] || repeat > 0 && !task.IsPlayable() || r.options.Spread && (r.suitsAnother(d, n) || claimed[n].Swap(true)) {
					continue
				}
				if task.IsPlayable() {
					played.Store(true)
				}
				r.runOne(ctx, d, n, repeat, nil)
			}
		})
	}
	devices.Wait()
	return r.playTurns(ctx, repeat) || played.Load()
}

// suitsAnother reports whether a job that device d cannot play can be left to one that can.
func (r *Run) suitsAnother(d, n int) bool {
	return !r.tasks[d][n].IsPlayable() && slices.ContainsFunc(r.tasks, func(tasks []runner.Task) bool { return tasks[n].IsPlayable() })
}

func (r *Run) runOne(ctx context.Context, d, n, repeat int, group runner.Group) (job result.Job) {
	device, task, entry := r.devices[d], r.tasks[d][n], r.suite.Entries[n]
	on := device.Device
	on.ID = cmp.Or(group.ID(), on.ID)
	stopped := ctx.Err() != nil || r.stopped.Load()
	switch {
	case stopped && repeat > 0:
		return job
	case ctx.Err() != nil:
		job = task.Unplayed(on, "not run: the run was interrupted")
	case stopped:
		job = task.Unplayed(on, "not run: --fail-fast stopped the run")
	default:
		options := runner.Options{Options: r.options.Options, Seed: r.options.Seed, Repeat: repeat}
		if options.Dump != "" {
			options.Dump = filepath.Join(options.Dump, dumpFolder(entry, on.ID, repeat))
		}
		done := r.ahead.Playing(d, n, device.TimesHost(task, options.Options))
		if group != nil && task.Err == nil {
			job = device.RunOn(ctx, group, task, options)
		} else {
			job = device.Run(ctx, task, options)
		}
		done()
	}
	job.Order, job.Repeat = entry.Order, repeat
	if job.ExitStatus != result.ExitPassed {
		job.Command = r.command(entry, &job, task)
		if r.options.FailFast {
			r.stopped.Store(true)
		}
	}
	r.keep(&job, !stopped)
	return job
}

func (r *Run) keep(job *result.Job, announce bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.options.RepeatFor > 0 {
		key := outcome{job.Order, job.Device.ID, job.Status}
		r.alike[key]++
		if r.alike[key] > mostAlike {
			r.unlisted++
			return
		}
	}
	r.jobs = append(r.jobs, *job)
	if announce {
		r.finished(job)
	}
}

var unfitForPath = regexp.MustCompile(`[^A-Za-z0-9_=.-]+`)

// dumpFolder begins with the job's place in the suite, since names may repeat from file to file.
func dumpFolder(entry Entry, deviceID string, repeat int) string {
	name := unfitForPath.ReplaceAllString(entry.Name, "_")
	name = fmt.Sprintf("%d-%s-%s", entry.Order+1, name[:min(len(name), 150)], unfitForPath.ReplaceAllString(deviceID, ""))
	if repeat > 0 {
		name += fmt.Sprintf("-repeat%d", repeat)
	}
	return name
}

// command returns the shell command that runs this job again, alone and with the same values.
func (r *Run) command(entry Entry, job *result.Job, task runner.Task) string {
	path := job.File
	if path != "" && path[0] == '-' {
		path = "./" + path
	}
	words := []string{"gpujob", r.options.Verb, path, "--device", job.Device.ID}
	if entry.SharesFile {
		words = append(words, "--only", "^"+regexp.QuoteMeta(job.Name)+"$")
	}
	for _, name := range slices.Sorted(maps.Keys(r.suite.Set)) {
		if slices.Contains(entry.Params, name) {
			words = append(words, "--set", name+"="+r.suite.Set[name])
		}
	}
	if task.Plan != nil && job.Seed != task.Plan.Seed {
		words = append(words, "--seed", fmt.Sprint(job.Seed))
	}
	if r.options.Strict && job.Device.ID == string(device.CPU) && !slices.ContainsFunc(r.options.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--warp-size") }) {
		words = append(words, fmt.Sprint("--warp-size=", job.Device.WarpSize))
	}
	return shellescape.QuoteCommand(append(words, r.options.Flags...))
}
