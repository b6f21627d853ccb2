package suite

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/recorder"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/worker"
	"github.com/gpujob/gpujob/result"
)

// inProcess plays jobs on a recording device, with no worker.
type inProcess struct{ device device.Device }

func (w inProcess) Device(context.Context) (device.Info, error) { return w.device.Info(), nil }
func (inProcess) FreeMemory(context.Context) (int64, error)     { return 1 << 20, nil }

func (w inProcess) Close() {}

func (w inProcess) Play(_ context.Context, job *plan.Job, options play.Options) (outcome worker.Outcome) {
	play.New([]device.Device{w.device}, recorder.Build, make(play.Board, play.BoardSize)).Play(job, options, func(event play.Event) {
		if event.Step != nil {
			outcome.Steps = append(outcome.Steps, *event.Step)
		} else if event.End != nil {
			outcome.End = *event.End
		}
	})
	return outcome
}

// inSuite moves to a folder whose job "add" is wrong where V is 2.
func inSuite(t *testing.T) {
	t.Chdir(t.TempDir())
	const body = `
params: {N: 4}
modules: {m: {code: unread}}
buffers: {a: {type: i32, count: N, init: 0}}
steps: [{launch: {kernel: add, grid: 1, block: N, args: [a, V]}, verify: {a: "V == 2 ? 0 : V"}}]`
	testenv.Write(t, ".", "add.yaml", "tags: [quick]\nmatrix: {V: [1, 2, 3]}"+body)
	testenv.Write(t, ".", "amd.YML", "requires: {device: hip}\nmatrix: {V: [1]}"+body)
	testenv.Write(t, ".", "config.yaml", "colour: blue")
	testenv.Write(t, ".", ".hidden/old.yaml", "steps: 3")
}

func find(t *testing.T, selection Selection) *Suite {
	t.Helper()
	s, err := Find([]string{".", "add.yaml"}, selection)
	testenv.Must(t, err)
	return s
}

func names(s *Suite) (all []string) {
	for _, entry := range s.Entries {
		all = append(all, entry.Name)
	}
	return all
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func TestSelection(t *testing.T) {
	inSuite(t)
	all := find(t, Selection{})
	expect(t, "all", names(all), []string{"add[V=1]", "add[V=2]", "add[V=3]", "amd[V=1]"})
	expect(t, "passed over", all.PassedOver, []string{"config.yaml"})
	expect(t, "by tag and name", names(find(t, Selection{Tags: []string{"quick"}, Skip: []*regexp.Regexp{regexp.MustCompile("=2")}})),
		[]string{"add[V=1]", "add[V=3]"})
	var shards []string
	for n := range 3 {
		shards = append(shards, names(find(t, Selection{Shard: n + 1, Shards: 3}))...)
	}
	expect(t, "the shards together", slices.Sorted(slices.Values(shards)), names(all))
	for want, selection := range map[string]Selection{
		"leave none of the 4": {Tags: []string{"slow"}}, `cannot set "M"`: {Set: map[string]string{"M": "1"}}, "no shard 0 of 2": {Shards: 2},
	} {
		_, err := Find([]string{"."}, selection)
		testenv.WantJobError(t, err, want)
	}
}

func playOn(ctx context.Context, t *testing.T, s *Suite, devices int, options Options) []result.Job {
	t.Helper()
	var runners []*runner.Runner
	for n := range devices {
		opened, err := runner.Open(ctx, inProcess{recorder.New(n)})
		testenv.Must(t, err)
		runners = append(runners, opened)
	}
	var report result.Report
	s.Prepare(runners, options).Play(ctx, &report, func(*result.Job) {})
	return report.Jobs
}

// outcomes gives the first letter of each job's status.
func outcomes(jobs []result.Job) string {
	var letters strings.Builder
	for _, job := range jobs {
		letters.WriteByte(job.Status[0])
	}
	return letters.String()
}

func TestSchedules(t *testing.T) {
	inSuite(t)
	s := find(t, Selection{})
	expect(t, "on two devices", outcomes(playOn(t.Context(), t, s, 2, Options{})), "ppffppss")
	expect(t, "spread", outcomes(playOn(t.Context(), t, s, 2, Options{Spread: true})), "pfps")
	expect(t, "fail-fast", outcomes(playOn(t.Context(), t, s, 1, Options{FailFast: true})), "pfss")
	repeated := playOn(t.Context(), t, s, 1, Options{Repeats: 2, Seed: new(uint64(7))})
	expect(t, "repeated", outcomes(repeated), "ppffpps")
	expect(t, "seeds", []uint64{repeated[0].Seed, repeated[1].Seed}, []uint64{7, 8})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expect(t, "interrupted", outcomes(playOn(cancelled, t, s, 1, Options{Repeats: 2})), "ssss")
}

func TestAFailureHasItsCommandAndItsOwnDump(t *testing.T) {
	inSuite(t)
	options := Options{Verb: "run", Flags: []string{"--prove"}, Repeats: 2}
	options.Dump = "dump"
	jobs := playOn(t.Context(), t, find(t, Selection{Set: map[string]string{"N": "3"}}), 1, options)
	expect(t, "a passing job's command", jobs[0].Command, "")
	expect(t, "the command", jobs[3].Command, `gpujob run add.yaml --device cuda:0 --only '^add\[V=2\]$' --set N=3 --seed 1 --prove`)
	dumped, _ := filepath.Glob("dump/*/step1/a.actual.npy")
	expect(t, fmt.Sprint("dumps among ", dumped), len(dumped), 2)
}
