package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/result"
)

func TestVerdict(t *testing.T) {
	on := gpu(0)
	pass, fail, skip, known := passing("p", on), failing("f", on), skipped("s", on), knownToFail("k", on)
	mistake, lack := broken("m", on, result.ExitBadJob), broken("l", on, result.ExitMachine)
	missing, shard := []result.Problem{{ExitStatus: result.ExitMachine}}, &result.Shard{Index: 1, Count: 2}
	type jobs = []result.Job
	for _, c := range []struct {
		report  result.Report
		status  result.Status
		exit    int
		message string
	}{
		{result.Report{Jobs: jobs{pass}}, result.Passed, 0, "1 step passed, in 1 job on hip:0"},
		{result.Report{Jobs: jobs{pass, skip}}, result.Passed, 0, "(1 passed, 1 skipped)"},
		{result.Report{Jobs: jobs{known}}, result.Passed, 0, "(1 failed as known)"},
		{result.Report{Jobs: jobs{lack, mistake, fail, pass}}, result.Failed, 1, "1 failed, 2 with an error"},
		{result.Report{Jobs: jobs{lack, mistake, pass}}, result.Error, 2, "2 with an error"},
		{result.Report{Jobs: jobs{known, lack}}, result.Error, 3, "1 with an error"},
		{result.Report{Jobs: jobs{skip}}, result.Error, 3, "every job was skipped"},
		{result.Report{Jobs: jobs{skip}, Shard: shard}, result.Error, 3, "every job was skipped"},
		{result.Report{Shard: shard}, result.Passed, 0, "this shard of the suite has no jobs"},
		{result.Report{Shard: shard, Problems: missing}, result.Error, 3, "no job was run"},
		{result.Report{}, result.Error, 3, "no job was run"},
		{result.Report{Jobs: jobs{pass}, Problems: missing}, result.Error, 3, "the run itself had 1 error"},
		{result.Report{Jobs: jobs{fail}, Problems: missing}, result.Failed, 1, "the run itself had 1 error"},
		{result.Report{Jobs: jobs{pass}, Interrupted: true}, result.Error, 130, "interrupted"},
		{result.Report{Jobs: jobs{fail}, Interrupted: true}, result.Failed, 1, "interrupted"},
	} {
		r := &c.report
		Conclude(r)
		if r.Status != c.status || r.ExitStatus != c.exit || !strings.Contains(r.Message, c.message) {
			t.Errorf("got %s, %d, %q; want %s, %d, %q", r.Status, r.ExitStatus, r.Message, c.status, c.exit, c.message)
		}
		once := write(t, "json", r)
		Conclude(r)
		if write(t, "json", r) != once {
			t.Errorf("%q changes when it is concluded again", c.message)
		}
		junit, annotations := parseJUnit(t, r), write(t, "annotations", r)
		if green := junit.Failures+junit.Errors == 0; green != (c.exit == 0) || (annotations == "") != (c.exit == 0) {
			t.Errorf("%q exits with %d, but JUnit is green: %v, and the annotations are %q", c.message, c.exit, green, annotations)
		}
	}
}

func seeded(job result.Job, seed int) result.Job {
	job.Repeat, job.Seed = seed, uint64(seed)
	return job
}

func taking(job result.Job, seconds float64) result.Job {
	job.Steps[0].Seconds = seconds
	return job
}

func TestNotes(t *testing.T) {
	a, b, c, otherModel, otherHost := gpu(0), gpu(1), gpu(2), gpu(3), gpu(0)
	otherModel.Name, otherHost.Host = "AMD Instinct MI300X", "node18"
	otherFile := failing("j", a)
	otherFile.File = "elsewhere/j.yaml"
	pass := func(on result.Device) result.Job { return passing("j", on) }
	fail := func(on result.Device) result.Job { return failing("j", on) }
	type jobs = []result.Job
	for name, c := range map[string]struct {
		jobs jobs
		note string
	}{
		"flaky":                    {jobs{pass(a), seeded(fail(a), 1), seeded(pass(a), 2)}, "j is flaky on hip:0: it failed in 1 of 3 runs"},
		"flaky known failure":      {jobs{knownToFail("j", a), seeded(fail(a), 1)}, "j is flaky on hip:0: it failed in 1 of 2 runs"},
		"flaky on one of two":      {jobs{pass(a), fail(a), fail(otherHost)}, "j is flaky on hip:0 on node17: it failed in 1 of 2 runs"},
		"always failing":           {jobs{fail(a), seeded(fail(a), 1)}, ""},
		"one name in two files":    {jobs{pass(a), otherFile}, ""},
		"a twin fails":             {jobs{pass(a), fail(b), pass(c)}, "hip:1 on node17 fails 1 job that its twins pass"},
		"a twin on another host":   {jobs{pass(a), fail(otherHost)}, "hip:0 on node18 fails 1 job that its twins pass"},
		"a twin lacks memory":      {jobs{pass(a), broken("j", b, result.ExitMachine)}, "hip:1 on node17 fails 1 job that its twins pass"},
		"all twins fail":           {jobs{fail(a), fail(b)}, ""},
		"another model fails":      {jobs{pass(a), fail(otherModel)}, ""},
		"another seed fails":       {jobs{pass(a), seeded(fail(b), 1)}, ""},
		"jobs are spread":          {jobs{pass(a), failing("other", b), taking(passing("third", c), 9)}, ""},
		"a twin skips":             {jobs{skipped("j", a), fail(b)}, ""},
		"slow steps":               {jobs{taking(pass(a), 1), taking(pass(b), 2)}, "hip:1 on node17 is slow: its steps take 2.00 s, and 1.00 s on its twins"},
		"short steps":              {jobs{taking(pass(a), 0.01), taking(pass(b), 0.2)}, ""},
		"one slow run":             {jobs{taking(pass(a), 1), taking(pass(b), 9), seeded(taking(pass(b), 1), 1)}, ""},
		"one quick twin":           {jobs{taking(pass(a), 1), taking(pass(b), 2), taking(pass(c), 2)}, ""},
		"another model is slow":    {jobs{taking(pass(a), 1), taking(pass(otherModel), 9)}, ""},
		"slow benchmarks":          {jobs{timed(pass(a), 1e-3), timed(pass(b), 1e-3), timed(pass(c), 1.3e-3)}, "hip:2 on node17 is slow: its benchmarks take 1.30 times as long as on its twins"},
		"a launch's own noise":     {jobs{timed(pass(a), 2e-6), timed(pass(b), 2.6e-6)}, ""},
		"benchmarks outrank steps": {jobs{timed(pass(a), 1e-3), taking(timed(pass(b), 1e-3), 9)}, ""},
	} {
		r := concluded(c.jobs...)
		if got := strings.Join(r.Notes, "\n"); got != c.note {
			t.Errorf("%s: the notes are %q, want %q", name, got, c.note)
		}
		flaky := slices.ContainsFunc(r.Jobs, func(job result.Job) bool { return job.Flaky })
		if flaky != strings.Contains(c.note, "flaky") || flaky && r.Status != result.Failed {
			t.Errorf("%s: flaky is %v, and the run %s", name, flaky, r.Status)
		}
	}
}

func TestLongBurnInNamesTheTwinThatFailed(t *testing.T) {
	r := &result.Report{Unlisted: 9000, Jobs: []result.Job{passing("j", gpu(0)), passing("j", gpu(1)), seeded(failing("j", gpu(1)), 4000)}}
	Conclude(r)
	want := []string{
		"j is flaky on hip:1: it failed in 1 of 2 listed runs", "hip:1 on node17 fails 1 job that its twins pass",
		"9000 more runs ended like those listed, and are left out",
	}
	if !slices.Equal(r.Notes, want) {
		t.Errorf("the notes are %q, want %q", r.Notes, want)
	}
}
