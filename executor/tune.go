package executor

import (
	"context"
	"runtime"
	"time"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/suite/tuning"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

// Budget limits a search for the fastest candidates. The zero value tries them all.
type Budget struct {
	Time       time.Duration // for the whole of Tune
	Candidates int           // for each job, and each combination of its params that are not tuned
}

// TuneProgress is told after each candidate that Tune has played.
type TuneProgress struct {
	Job   *result.Job // its result, if that was its first time, or that of a job with nothing to try; otherwise nil
	Share float64     // of the work that is done, from 0 to 1
	Best  float64     // the shortest time so far in the present search, in seconds; 0 for none
}

// Tune takes the place of Run for a suite from [pipeline.FindForTuning], on one device. The report has a job for each candidate
// that was tried, and their rankings. Of the schedule only Reports counts, and Reads may know more of them afterwards.
func (b *Batch) Tune(ctx context.Context, budget Budget, progress func(TuneProgress)) *result.Report {
	if progress == nil {
		progress = func(TuneProgress) {}
	}
	devices := b.pool.devices.Runners
	if len(devices) > 1 {
		b.cannotRun = true
		b.problems.Add(diag.New(diag.Job, "tuning takes one device, and was given %d", len(devices)))
	}
	if b.cannotRun {
		return b.Run(ctx, func(job *result.Job) { progress(TuneProgress{Job: job}) })
	}
	r := report.New()
	r.PassedOver, r.Problems = b.suite.PassedOver, diag.Problems(b.problems.Err())
	tuner := tuning.Tuner{
		Info: devices[0].Info, Device: devices[0].Device, Play: b.playCandidates, Notify: func(now tuning.Progress) { progress(TuneProgress(now)) },
		AtOnce: runtime.GOMAXPROCS(0), Time: budget.Time, Candidates: budget.Candidates,
	}
	if seed := b.pool.options.Seed; seed != nil {
		tuner.Seed = *seed
	}
	tuner.Run(ctx, b.suite, r)
	return b.conclude(ctx, r)
}

func (b *Batch) playCandidates(ctx context.Context, candidates tuning.Batch) error {
	how := b.pool.options.play()
	how.Bench, how.Glance, how.Update = true, candidates.Glance, false
	if candidates.Again {
		how.Strict, how.Prove = false, false
	}
	batch := b.pool.prepare(ctx, candidates.Jobs, Schedule{Reports: b.reports}, how)
	if batch.cannotRun {
		b.run.Refused = batch.run.Refused
		return batch.problems.Err()
	}
	batch.run.Play(ctx, &result.Report{}, func(job *result.Job) {
		if !candidates.Ended(job) {
			batch.run.Stop()
		}
	})
	return nil
}
