package cli

import (
	"context"
	"io"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

// A run may be killed at any moment. Its report files must then neither read as passed, as an earlier run's might, nor lack
// the jobs that had ended.

// unfinished is the report of a run that has not ended.
func (p *publisher) unfinished(jobs []result.Job) *result.Report {
	r := report.New()
	r.Started, r.Seconds = p.started.UTC().Truncate(time.Millisecond), time.Since(p.started).Seconds()
	r.Unfinished, r.Jobs = true, jobs
	r.Problems = diag.Problems(diag.New(diag.Machine, "the run has not ended: it is still going, or it was killed"))
	report.Conclude(r)
	return r
}

// writeInterim leaves any failure for the final reports to meet and tell of.
func (p *publisher) writeInterim(jobs []result.Job, wanted func(path string) bool) {
	r := p.unfinished(jobs)
	for _, file := range p.files {
		if file.Path != standardOutput && !isStream(file.Path) && wanted(file.Path) {
			_ = p.writeFile(file.Path, 0o666, func(w io.Writer) error { return file.write(w, r) })
		}
	}
}

// withdrawEarlier replaces the reports of an earlier run. Any other file waits until it is known to be no input of the jobs.
func (p *publisher) withdrawEarlier() {
	p.writeInterim(nil, func(path string) bool {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		head, _ := io.ReadAll(io.LimitReader(file, 4096)) // what cannot be read is not recognised
		return regexp.MustCompile(`"gpujob": "|<testsuites name="gpujob"|<title>[^<]*gpujob`).Match(head)
	})
}

// interim rewrites the report files, in the background, as jobs end.
type interim struct {
	mutex   sync.Mutex
	jobs    []result.Job
	changed chan struct{}
	stop    func() // returns once nothing more will be written
}

func (p *publisher) startInterim() *interim {
	const (
		leastPause = 250 * time.Millisecond // a short run writes its reports only once
		restFactor = 20                     // so that writing takes little of a long run's time
	)
	ctx, cancel := context.WithCancel(context.Background())
	var writing sync.WaitGroup
	i := &interim{changed: make(chan struct{}, 1), stop: func() {
		cancel()
		writing.Wait()
	}}
	if len(p.paths()) == 0 {
		i.changed = nil
		return i
	}
	writing.Go(func() {
		for pause := leastPause; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			select {
			case <-ctx.Done():
				return
			case <-i.changed:
			}
			began := time.Now()
			i.mutex.Lock()
			jobs := slices.Clone(i.jobs)
			i.mutex.Unlock()
			p.writeInterim(jobs, func(string) bool { return true })
			pause = max(leastPause, restFactor*time.Since(began))
		}
	})
	return i
}

func (i *interim) add(job *result.Job) {
	if i.changed == nil {
		return
	}
	i.mutex.Lock()
	i.jobs = append(i.jobs, *job)
	i.mutex.Unlock()
	select {
	case i.changed <- struct{}{}:
	default:
	}
}
