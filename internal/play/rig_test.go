package play_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/recorder"
	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

// header declares what most tests' steps use. The recorder's kernels take (int* array, int value).
const header = `
modules:
  m: {code: unread, globals: {g: {type: i32, init: 7}}}
buffers:
  a: {type: i32, count: 4, init: i}
  b: {type: i32, count: 4, init: 100}
  out: {type: i32, count: 4}
x-four: &four {grid: 1, block: 4}
steps:
`

// played is a job's events, and the device that played it.
type played struct {
	play.End
	t      *testing.T
	steps  []result.Step
	device *recorder.Device
}

func planOf(t testing.TB, text string) *plan.Job {
	t.Helper()
	job, err := loader.Parse("job.yaml", []byte(text), loader.Options{}).Jobs[0].Plan(recorder.New(0).Info())
	testenv.Must(t, err)
	return job
}

func playPlan(t *testing.T, job *plan.Job, options play.Options) played {
	t.Helper()
	p := played{t: t, device: recorder.New(0)}
	play.New([]device.Device{p.device}, recorder.Build, make(play.Board, play.BoardSize)).Play(job, options, p.hear)
	return p
}

func (p *played) hear(event play.Event) {
	switch {
	case event.Step != nil:
		p.steps = append(p.steps, *event.Step)
	case event.End != nil:
		p.End = *event.End
	}
}

// playSteps plays steps that follow the header.
func playSteps(t *testing.T, options play.Options, steps string) played {
	t.Helper()
	return playPlan(t, planOf(t, header+steps), options)
}

// want takes the status of each step that was reported, with any part of its message after a colon.
func (p played) want(steps ...string) played {
	p.t.Helper()
	var got []string
	for n, step := range p.steps {
		got = append(got, strings.TrimSuffix(string(step.Status)+": "+step.Message, ": "))
		if n < len(steps) {
			status, part, _ := strings.Cut(steps[n], ": ")
			if strings.EqualFold(status, string(step.Status)) && strings.Contains(step.Message, part) {
				got[n] = steps[n]
			}
		}
	}
	if !slices.Equal(got, steps) || p.Problems != nil {
		p.t.Fatalf("the steps are %q, want %q; the job's own problems are %v", got, steps, p.Problems)
	}
	return p
}

func (p played) count(entry string) (n int) {
	for _, logged := range p.device.Log() {
		if logged == entry {
			n++
		}
	}
	return n
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}
