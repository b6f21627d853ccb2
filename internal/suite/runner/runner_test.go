package runner

import (
	"context"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/result"
)

// scripted gives every job the same outcome.
type scripted worker.Outcome

func (scripted) Device(context.Context) (device.Info, error) { return device.Assumed("sm_90") }
func (scripted) FreeMemory(context.Context) (int64, error)   { return 1 << 20, nil }
func (scripted) Close()                                      {}
func (s scripted) Play(context.Context, *plan.Job, play.Options) worker.Outcome {
	return worker.Outcome(s)
}

func run(t *testing.T, keys string, outcome scripted) result.Job {
	t.Helper()
	r, err := Open(t.Context(), outcome)
	testenv.Must(t, err)
	text := "buffers: {y: {type: i32, count: 1, init: 0}}\nsteps: [{verify: {y: 0}}, {verify: {y: 0}}]\n" + keys
	return r.Run(t.Context(), Prepare(loader.Parse("job.yaml", []byte(text), loader.Options{}).Jobs[0], r.Info), Options{})
}

func TestVerdicts(t *testing.T) {
	passed, failed := result.Step{Status: result.Passed}, result.Step{Status: result.Failed, Message: "wrong"}
	lost := result.Step{Status: result.Error, Problems: []result.Problem{{ExitStatus: result.ExitMachine, Message: "lost"}}}
	played := func(steps ...result.Step) scripted { return scripted{End: play.End{Checked: true}, Steps: steps} }
	for name, c := range map[string]struct {
		keys    string
		outcome scripted
		status  result.Status
		exit    int
	}{
		"all passed":                          {"", played(passed, passed), result.Passed, 0},
		"nothing was checked":                 {"", scripted{Steps: []result.Step{passed, passed}}, result.Skipped, 0},
		"a failure outranks the machine":      {"", played(failed, lost), result.Failed, 1},
		"the machine":                         {"", played(lost), result.Error, 3},
		"a known failure":                     {"known_failure: a bug", played(passed, failed), result.KnownFailure, 0},
		"a known failure that passes":         {"known_failure: a bug", played(passed, passed), result.Failed, 1},
		"a known failure does not hide more":  {"known_failure: a bug", played(failed, lost), result.Error, 3},
		"interrupted":                         {"", scripted{Steps: []result.Step{passed}, Interrupted: true}, result.Error, result.ExitInterrupted},
		"a failure before an interrupt stays": {"", scripted{Steps: []result.Step{failed}, Interrupted: true}, result.Failed, 1},
		"for another device":                  {"requires: {device: hip}", played(failed), result.Skipped, 0},
		"invalid":                             {"seed: -1", played(passed, passed), result.Error, 2},
	} {
		if job := run(t, c.keys, c.outcome); job.Status != c.status || job.ExitStatus != c.exit {
			t.Errorf("%s: %s with status %d (%s), want %s with %d", name, job.Status, job.ExitStatus, job.Message, c.status, c.exit)
		}
	}
}

func TestAJobThatEndsEarly(t *testing.T) {
	job := run(t, "", scripted{Steps: []result.Step{{
		Status: result.Failed, Benches: []result.Bench{{}}, Checks: []result.Check{{Status: result.Failed}},
		Problems: []result.Problem{{ExitStatus: result.ExitFailed, File: "job.yaml", Line: 2, Column: 1}},
	}}})
	if len(job.Steps) != 2 || job.Steps[1].Status != result.Skipped {
		t.Fatalf("the steps are %+v", job.Steps)
	}
	if first := job.Steps[0]; first.Benches != nil || !strings.HasPrefix(first.Problems[0].Source, "steps:") {
		t.Errorf("the wrong step keeps its time, or lacks its line: %+v", first)
	}
}

func TestFreeMemoryIsAskedForAsTheJobBegins(t *testing.T) {
	job := run(t, "params: {HALF: device.free_memory / 2}", scripted{})
	if got := job.Params["HALF"].Text; got != "524288" {
		t.Errorf("half of 1 MiB is %s", got)
	}
}
