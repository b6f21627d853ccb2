package tuning

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

const copyJob = `
buffers: {x: {type: i32, count: 4, init: 1}, y: {type: i32, count: 4}}
steps: [{copy: {from: x, to: y}, bench: true, verify: {y: 1}}]
`

// rig plays no job: outcome says how each candidate's nth play ends.
type rig struct {
	Tuner
	outcome func(candidate, nth int) result.Job
	plays   map[int]int
	shares  []float64
}

func (r *rig) run(ctx context.Context, t *testing.T, matrix string) *result.Report {
	t.Helper()
	jobs, err := suite.Find([]string{testenv.Write(t, t.TempDir(), "job.yaml", matrix+copyJob)}, suite.Selection{Unexpanded: true})
	if err != nil {
		t.Fatal(err)
	}
	r.Info, _ = device.Assumed("cpu")
	r.plays, r.Notify = map[int]int{}, func(now Progress) { r.shares = append(r.shares, now.Share) }
	r.Play = func(_ context.Context, batch Batch) error {
		for _, entry := range batch.Jobs.Entries {
			job := r.outcome(entry.Order, r.plays[entry.Order])
			job.Name, job.Order = entry.Name, entry.Order
			if r.plays[entry.Order]++; !batch.Ended(&job) {
				break
			}
		}
		return nil
	}
	var report result.Report
	r.Run(ctx, jobs, &report)
	return &report
}

func timed(seconds float64) result.Job {
	b := result.Bench{Name: "step", Samples: []float64{seconds, seconds}, MedianSeconds: seconds, Flops: 6 / seconds}
	return result.Job{Status: result.Passed, Steps: []result.Step{{Status: result.Passed, Benches: []result.Bench{b}}}}
}

func wrong() result.Job {
	return result.Job{Status: result.Failed, ExitStatus: result.ExitFailed, Steps: []result.Step{{Status: result.Failed}}}
}

func ranking(t result.Tuning) string {
	var ranks []string
	for _, c := range t.Candidates {
		ranks = append(ranks, fmt.Sprintf("%s %s %g", c.Params["P"].Text, c.Status, c.MedianSeconds))
	}
	return t.Winner + ": " + strings.Join(ranks, ", ")
}

func TestWhoWins(t *testing.T) {
	for name, c := range map[string]struct {
		outcome func(candidate, nth int) result.Job
		want    string
	}{
		"the only finalist goes wrong": {func(candidate, nth int) result.Job {
			if candidate == 0 && nth > 0 {
				return wrong()
			}
			return timed(float64(1 + 2*candidate))
		}, "job[P=1]: 1 passed 3, 2 passed 5, 0 failed 0"},
		"a first timing was luck": {func(candidate, nth int) result.Job {
			if candidate == 2 && nth == 0 {
				return timed(0.1)
			}
			return timed(float64(1 + 2*candidate))
		}, "job[P=0]: 0 passed 1, 2 passed 5, 1 passed 3"},
		"all go wrong in the end": {func(_, nth int) result.Job {
			if nth > 1 {
				return wrong()
			}
			return timed(1)
		}, ": 0 failed 0, 1 failed 0, 2 failed 0"},
		"steps add up, but for a yardstick": {func(candidate, _ int) result.Job {
			job := timed(float64(100 - 50*candidate))
			first, second := timed(float64(1 + candidate)).Steps[0], timed(1).Steps[0]
			first.Benches[0].Name, first.Benches[0].Against = "first", "step"
			job.Steps = append(job.Steps, first, second)
			return job
		}, "job[P=0]: 0 passed 2, 1 passed 3, 2 passed 4"},
	} {
		r := rig{outcome: c.outcome}
		if got := ranking(r.run(t.Context(), t, "matrix: {P: [0, 1, 2]}").Tunings[0]); got != c.want {
			t.Errorf("%s: the ranking is %q, want %q", name, got, c.want)
		}
	}
}

func TestFinalistsPoolTheirSamples(t *testing.T) {
	r := rig{outcome: func(_, nth int) result.Job { return timed(float64(nth + 1)) }}
	if got := r.run(t.Context(), t, "matrix: {P: [0, 1]}").Tunings[0].Candidates[0]; got.Rounds != 3 || got.Samples != 6 || got.MedianSeconds != 3 || got.Flops != 2 {
		t.Errorf("the winner is %+v", got)
	}
}

const tens = "matrix: {A: &ten [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], B: *ten, C: *ten, D: *ten"

func TestATimeIsSharedAmongTheSearches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig{Tuner: Tuner{Time: 6 * time.Second}, outcome: func(candidate, _ int) result.Job {
			time.Sleep(30 * time.Millisecond)
			return timed(float64(100 + candidate%10))
		}}
		began := time.Now()
		report := r.run(t.Context(), t, tens+", N: [1, 2]}\ntune: [A, B, C, D]")
		if took := time.Since(began); took < 4500*time.Millisecond || took > 6300*time.Millisecond || len(report.Tunings) != 2 {
			t.Fatalf("%d searches took %s", len(report.Tunings), took)
		}
		for _, got := range report.Tunings {
			if got.Tried < 60 || got.Complete || !strings.Contains(got.Winner, "D=0") {
				t.Errorf("%q won among %d", got.Winner, got.Tried)
			}
		}
		if !slices.IsSorted(r.shares) || r.shares[len(r.shares)-1] > 1 {
			t.Errorf("the progress is %v", r.shares)
		}
	})
}

func TestASearchThatMeetsOnlyErrorsGivesUp(t *testing.T) {
	r := rig{outcome: func(int, int) result.Job { return result.Job{Status: result.Error, ExitStatus: result.ExitBadJob} }}
	if got := r.run(t.Context(), t, tens+"}").Tunings[0]; got.Tried != mostErrors || got.Complete || got.Winner != "" {
		t.Errorf("%q won among %d", got.Winner, got.Tried)
	}
}

func TestAnInterruptedSearchHasNoWinner(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	r := rig{outcome: func(candidate, nth int) result.Job {
		if nth == 0 {
			return timed(float64(10 + candidate))
		}
		interrupt()
		return result.Job{Status: result.Error, ExitStatus: result.ExitInterrupted}
	}}
	report := r.run(ctx, t, "matrix: {P: [0, 1]}")
	if got := ranking(report.Tunings[0]); got != ": 0 passed 10, 1 passed 11" || report.Problems != nil {
		t.Errorf("the ranking is %q, with the problems %v", got, report.Problems)
	}
}

func TestOnlyWhatDoesNotFitIsDropped(t *testing.T) {
	tooLarge := result.Problem{Code: result.CodeTooLarge, ExitStatus: result.ExitBadJob}
	refusedBy := func(problems ...result.Problem) result.Step {
		return result.Step{Status: result.Error, Problems: problems}
	}
	compiler := func(says string) result.Step {
		return refusedBy(result.Problem{Code: result.CodeCompile, Message: says})
	}
	for name, c := range map[string]struct {
		steps   []result.Step
		dropped bool
	}{
		"a block":          {[]result.Step{refusedBy(tooLarge)}, true},
		"ptxas":            {[]result.Step{compiler("Entry function 'add' uses too much shared data (0x3d0900 bytes, 0x38c00 max)")}, true},
		"a syntax error":   {[]result.Step{compiler("expected a ';'")}, false},
		"also a mistake":   {[]result.Step{refusedBy(tooLarge, result.Problem{ExitStatus: result.ExitBadJob})}, false},
		"wrong beforehand": {[]result.Step{{Status: result.Failed}, refusedBy(tooLarge)}, false},
		"at_most and wrong": {[]result.Step{{
			Status: result.Failed, Problems: []result.Problem{{Code: result.CodeAtMost}}, Checks: []result.Check{{Status: result.Failed}},
		}}, false},
	} {
		job := result.Job{Status: result.Error, ExitStatus: result.ExitBadJob, Steps: c.steps}
		if dropIfUnfit(&job); (job.ExitStatus == result.ExitPassed) != c.dropped {
			t.Errorf("%s: the job is %+v", name, job)
		}
	}
}
