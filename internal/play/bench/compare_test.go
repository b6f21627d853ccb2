package bench

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

var gpu = result.Device{ID: "cuda:0", Name: "A", Arch: "sm_90", Host: "one"}

func timed(name string, samples []float64) result.Job {
	return result.Job{Name: name, File: name + ".yaml", Device: gpu, Status: result.Passed,
		Steps: []result.Step{{Benches: []result.Bench{{Name: "step", Samples: samples}}}}}
}

func steady(name string, seconds float64) result.Job {
	return timed(name, slices.Repeat([]float64{seconds}, 20))
}

func reportOf(jobs ...result.Job) *result.Report { return &result.Report{Jobs: jobs} }

func textOf(t *testing.T, c Comparison) string {
	var text strings.Builder
	if err := c.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestAKernelIsNoSlowerThanItselfAndFivePercentIsCaught(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, k := range []kernel{
		{time.Millisecond, 0.01, 32}, {200 * time.Microsecond, 0.05, 1024}, {6 * time.Microsecond, 0.02, 32},
		{7680, 0.01, 1024}, // its median flips between 7 ticks and 8
		{8192, 0.01, 1024}, // its median is 8 ticks, slowed or not
	} {
		// Each run is a process of its own, with its own small bias.
		run := func(factor float64) *result.Report {
			biased := k
			biased.time = time.Duration(float64(k.time) * factor * (1 + 0.005*(random.Float64()-0.5)))
			timing, _ := biased.measured(t, random, 0)
			return reportOf(timed("job", timing.Samples))
		}
		for range 50 {
			base := run(1)
			if c := Compare(base, run(1), DefaultThreshold); c.Regressed() || c.Err() != nil {
				t.Errorf("%v against itself:\n%s", k, textOf(t, c))
			}
			if c := Compare(base, run(1.05), DefaultThreshold); !c.Regressed() {
				t.Errorf("%v, 5%% slower:\n%s", k, textOf(t, c))
			}
		}
	}
}

func TestARegressionIsBothSignificantAndLarge(t *testing.T) {
	noisy := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	for name, c := range map[string]struct {
		base, next result.Job
		threshold  float64
		want       bool
	}{
		"both":                {steady("a", 1), steady("a", 1.04), 0.03, true},
		"below the threshold": {steady("a", 1), steady("a", 1.04), 0.05, false},
		"faster":              {steady("a", 1), steady("a", 0.5), 0.03, false},
		"not significant":     {timed("a", noisy), timed("a", append(noisy[1:], 11)), 0.03, false},
		"a few ticks":         {steady("a", 2048e-9), steady("a", 2144e-9), 0.03, false},
		"from no time at all": {steady("a", 0), steady("a", 1), 0.03, true},
	} {
		if got := Compare(reportOf(c.base), reportOf(c.next), c.threshold); got.Regressed() != c.want {
			t.Errorf("%s:\n%s", name, textOf(t, got))
		}
	}
}

func TestWrite(t *testing.T) {
	odd := "x\x1b[2J\n\ty"
	next := reportOf(steady("scan", 1.1e-3), steady(odd, 0.5), steady("added", 1))
	next.Jobs[0].Device.Name, next.Jobs[1].Device.Host = "B", "two"
	got := textOf(t, Compare(reportOf(steady("scan", 1e-3), steady(odd, 1), steady("dropped", 1)), next, DefaultThreshold))
	want := `benchmark      base  new     change  verdict
scan: step     1 ms  1.1 ms  +10.0%  REGRESSION
x�[2J y: step  1 s   500 ms  -50.0%  faster

warning: the devices differ: A (sm_90), then B (sm_90)
warning: the devices differ, though they are one model: cuda:0 on one, then cuda:0 on two
warning: dropped: step has gone: the new report does not time it
warning: added: step is new, and has nothing to be compared with
FAILED: 1 slower, 1 faster, 0 the same, at a threshold of 3%
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestWhatIsNoPass(t *testing.T) {
	a := steady("a", 1)
	for says, c := range map[string]struct {
		next  *result.Report
		class diag.Class
	}{
		"nothing was compared": {reportOf(steady("other", 1)), diag.Job},
		"too few samples":      {reportOf(timed("a", []float64{9, 9})), diag.Job},
		"b did not pass":       {reportOf(a, result.Job{Name: "b", Status: result.Failed, ExitStatus: 1}), diag.UnderTest},
		"c did not pass":       {reportOf(a, result.Job{Name: "c", Status: result.Error, ExitStatus: 3}), diag.Machine},
		"interrupted":          {&result.Report{Jobs: []result.Job{a}, Interrupted: true}, diag.Machine},
		"no such file":         {&result.Report{Jobs: []result.Job{a}, Problems: []result.Problem{{ExitStatus: 2, Message: "no such file"}}}, diag.Job},
	} {
		got := Compare(reportOf(a), c.next, DefaultThreshold)
		if err := got.Err(); err == nil || !strings.Contains(err.Error(), says) || diag.ClassOf(err) != c.class ||
			got.Regressed() || !strings.Contains(textOf(t, got), "NOT PASSED") {
			t.Errorf("want %q, got %v\n%s", says, err, textOf(t, got))
		}
	}
}

func TestJobsOfOneNameAreToldApart(t *testing.T) {
	for name, move := range map[string]func(*result.Job){
		"file":   func(job *result.Job) { job.File = "other/a.yaml" },
		"device": func(job *result.Job) { job.Device.Name = "B" },
	} {
		quick, slow := steady("a", 1), steady("a", 9)
		move(&slow)
		if got := Compare(reportOf(quick, slow), reportOf(slow, quick), 0); got.Count(Same) != 2 || len(got.Warnings) > 0 {
			t.Errorf("by %s:\n%s", name, textOf(t, got))
		}
		if got := Compare(reportOf(quick), reportOf(slow), 0); !got.Regressed() {
			t.Errorf("a lone job is not paired across a change of %s:\n%s", name, textOf(t, got))
		}
	}
}

func TestNamesakesArePairedByTheirPaths(t *testing.T) {
	inFiles := func(files string) *result.Report {
		r := reportOf()
		for n, file := range strings.Fields(files) {
			r.Jobs = append(r.Jobs, steady("scan", float64(n+1)))
			r.Jobs[n].File = file
		}
		return r
	}
	for _, c := range []struct {
		base, next string
		want       []Verdict
	}{
		{"a/s", "a/s b/s", []Verdict{Same, New}},
		{"a/s b/s", "./a/s b//s", []Verdict{Same, Same}},
		{"a/s b/s", "b/s a/s", []Verdict{Slower, Faster}},
		{"/old/a/s /old/b/s", "/new/a/s /new/b/s", []Verdict{Same, Same}},
		{"x/a/s b/s", "y/a/s b/s", []Verdict{Gone, Same, New}},
		{"s /s", "t", []Verdict{Gone, Gone, New}},
	} {
		var got []Verdict
		for _, pair := range Compare(inFiles(c.base), inFiles(c.next), DefaultThreshold).Pairs {
			got = append(got, pair.Verdict)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s, then %s: got %v, want %v", c.base, c.next, got, c.want)
		}
	}
}
