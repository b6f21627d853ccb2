package report

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/gpujob/gpujob/result"
)

// formats writes a concluded report in each way. The HTML has the report as its own baseline, so that nothing is left out.
var formats = map[string]func(io.Writer, *result.Report) error{
	"json": JSON, "junit": JUnit, "annotations": Annotations, "summary": StepSummary,
	"html": func(w io.Writer, r *result.Report) error { return HTML(w, r, r) },
	"text": func(w io.Writer, r *result.Report) error {
		text := NewText(w, false)
		if err := text.Jobs(r.Jobs); err != nil {
			return err
		}
		return text.Summary(r)
	},
}

func write(t testing.TB, format string, r *result.Report) string {
	t.Helper()
	var text bytes.Buffer
	if err := formats[format](&text, r); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func concluded(jobs ...result.Job) *result.Report {
	r := &result.Report{Gpujob: "v1.2.3", Started: time.Date(2026, 3, 1, 2, 0, 0, 0, time.UTC), Seconds: 4.5, Jobs: jobs}
	Conclude(r)
	return r
}

func gpu(index int) result.Device {
	return result.Device{
		ID: fmt.Sprint("hip:", index), Name: "AMD Instinct MI210", Arch: "gfx90a", Host: "node17",
		PCI: fmt.Sprintf("0000:%02x:00.0", index+3), UUID: fmt.Sprint("GPU-5e1f", index), Driver: "HIP 6.3.3", Compiler: "hipRTC 6.3",
	}
}

func passing(name string, on result.Device) result.Job {
	return result.Job{
		Name: name, Family: name, File: "jobs/" + name + ".yaml", Line: 1, Device: on, Status: result.Passed, Seconds: 0.012,
		Params:  map[string]result.Value{"N": {Text: "64", IsNumber: true}},
		Modules: []result.Module{{Name: "kernels", Kind: "source", Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(name)))}},
		Steps: []result.Step{{
			Name: "compute", Line: 12, Status: result.Passed, Seconds: 0.01,
			Launch: &result.Launch{
				Kernel: name, Module: "kernels", Grid: [3]int64{1, 1, 1}, Block: [3]int64{64, 1, 1}, Via: "params",
				Args: []string{"A", "B", "i32(64)"}, Registers: new(int64(12)),
			},
			Checks: []result.Check{{Array: "B", Shape: []int64{64}, Status: result.Passed, Summary: "64 of 64 equal", Checked: 64}},
		}},
	}
}

func failingCheck(name string, on result.Device, check result.Check) result.Job {
	job := passing(name, on)
	step := &job.Steps[0]
	step.Status, step.Message, step.Checks = result.Failed, check.Array+": "+check.Summary, []result.Check{check}
	job.Status, job.ExitStatus, job.Message = result.Failed, result.ExitFailed, step.Name+": "+step.Message
	job.Command = fmt.Sprintf("gpujob run %s --device %s", job.File, on.ID)
	return job
}

// failing never writes the last 16 of 64 elements.
func failing(name string, on result.Device) result.Job {
	check := result.Check{
		Array: "B", Shape: []int64{64}, Status: result.Failed, Summary: "16 of 64 differ from A[i] + 42", Checked: 64,
		Mismatches: 16, NeverWritten: 16, LikelyCause: "every mismatch was never written: does the grid cover the buffer?",
		Map: &result.MismatchMap{Rows: 1, Columns: 64, RowsPerCell: 1, ColumnsPerCell: 1, Mismatches: make([]int64, 64)},
	}
	for i := int64(48); i < 64; i++ {
		check.Map.Mismatches[i] = 1
		if i < 51 {
			check.First = append(check.First, result.Mismatch{Index: i, Actual: "nan", Expected: fmt.Sprint(i + 42), NeverWritten: true})
		}
	}
	return failingCheck(name, on, check)
}

// failingEdge is wrong in the last column of cells of a 128 by 128 matrix, and a little along its diagonal.
func failingEdge(name string, on result.Device) result.Job {
	check := result.Check{
		Array: "C", Shape: []int64{128, 128}, Status: result.Failed, Summary: "319 of 16384 differ from A[row][col] * 2",
		Checked: 16384, Mismatches: 319, MaxAbsError: 3.5, MaxRelError: 0.25, MaxULPError: 2097152,
		Map:    &result.MismatchMap{Rows: 64, Columns: 64, RowsPerCell: 2, ColumnsPerCell: 2, Mismatches: make([]int64, 64*64)},
		Errors: []result.ErrorDecade{{Exponent: -4, Count: 63}, {Exponent: -1, Count: 200}, {Exponent: 0, Count: 50}},
		First: []result.Mismatch{
			{Index: 0, Coordinates: []int64{0, 0}, Actual: "1.0002", Expected: "1", ActualBits: "0x3f80068e", ExpectedBits: "0x3f800000"},
			{Index: 126, Coordinates: []int64{0, 126}, Actual: "17.5", Expected: "14", ActualBits: "0x418c0000", ExpectedBits: "0x41600000"},
		},
	}
	for row := range 64 {
		check.Map.Mismatches[row*64+row], check.Map.Mismatches[row*64+63] = 1, 4
	}
	job := failingCheck(name, on, check)
	job.Steps[0].Output = "tile 7 is ragged\ntile 15 is ragged\n"
	return job
}

func broken(name string, on result.Device, exitStatus int) result.Job {
	job := passing(name, on)
	job.Status, job.ExitStatus, job.Message, job.Steps, job.Modules = result.Error, exitStatus, `unknown key "cuont"`, nil, nil
	job.Problems = []result.Problem{{
		ExitStatus: exitStatus, File: job.File, Line: 4, Column: 18, Message: job.Message,
		Hint: `did you mean "count"?`, Source: "  A: {type: f32, cuont: 64}",
	}}
	return job
}

func skipped(name string, on result.Device) result.Job {
	job := passing(name, on)
	job.Status, job.Message, job.Modules = result.Skipped, "it needs 80 GiB", nil
	job.Steps = []result.Step{{Name: "compute", Line: 12, Status: result.Skipped, Message: job.Message}}
	return job
}

func knownToFail(name string, on result.Device) result.Job {
	job := failing(name, on)
	job.Status, job.ExitStatus, job.Message, job.Command = result.KnownFailure, result.ExitPassed, "the tail is not done yet", ""
	return job
}

func timed(job result.Job, median float64) result.Job {
	bench := result.Bench{Name: "compute", MedianSeconds: median, Spread: 0.004, Bandwidth: 1.2e12, PeakShare: 0.73}
	for n := -10; n <= 10; n++ {
		bench.Samples = append(bench.Samples, median*(1+float64(n)*0.0004))
	}
	job.Steps[0].Benches = []result.Bench{bench}
	return job
}

// sweep is a benchmark over a matrix. slowdown multiplies the times of its doubles.
func sweep(slowdown float64) []result.Job {
	var jobs []result.Job
	for _, element := range []string{"float", "double"} {
		for _, size := range []int{1024, 2048, 4096} {
			job, median := passing("saxpy", gpu(0)), float64(size)*1e-8
			job.Name, job.Matrix = fmt.Sprintf("saxpy[T=%s,N=%d]", element, size), []string{"T", "N"}
			job.Params = map[string]result.Value{"T": {Text: element}, "N": {Text: fmt.Sprint(size), IsNumber: true}}
			if element == "double" {
				median *= 2 * slowdown
			}
			jobs = append(jobs, timed(job, median))
		}
	}
	return jobs
}

// mixed has a little of everything.
func mixed() *result.Report {
	again := failing("scan", gpu(0))
	again.Repeat, again.Seed = 1, 1
	r := concluded(append([]result.Job{
		passing("copy", gpu(0)), passing("copy", gpu(1)), passing("matmul", gpu(0)), failingEdge("matmul", gpu(1)),
		passing("scan", gpu(0)), again, broken("typo", gpu(0), result.ExitBadJob), broken("typo", gpu(1), result.ExitBadJob),
		skipped("huge", gpu(0)), knownToFail("tail", gpu(1)),
	}, sweep(1.2)...)...)
	r.PassedOver = []string{"jobs/settings.yaml"}
	return r
}

// large has that many jobs on eight devices. One in every failEvery fails.
func large(jobs, failEvery int) *result.Report {
	all := make([]result.Job, jobs)
	for n := range all {
		name := fmt.Sprintf("job%05d", n/8)
		all[n] = timed(passing(name, gpu(n%8)), 1e-4)
		if n%failEvery == 0 {
			all[n] = failingEdge(name, gpu(n%8))
		}
		all[n].Order = n / 8
	}
	return concluded(all...)
}

// hostile is text that means something in each format. Its printable start must come through as it is.
const (
	hostileStart = `::error::<img src=x onerror="document.title='broken'"></pre></script>&amp; '100%0A' ]]> ##[error] [[ATTACHMENT|key]]`
	hostile      = hostileStart + "\n\n::stop-commands::x\r::warning::y\x00\x1b[31m\u202e\ufffe\xff, `$(id)`\tend"
)

// hostileReport has that text in every field that holds any.
func hostileReport() *result.Report {
	device := result.Device{ID: hostile, Name: hostile, Arch: hostile, Host: hostile, Driver: hostile, Compiler: hostile}
	problems := []result.Problem{{ExitStatus: 2, File: hostile, Line: 1, Column: 2, Message: hostile, Hint: hostile, Source: hostile}}
	var jobs []result.Job
	for n, job := range []result.Job{failingEdge(hostile, device), passing(hostile, device), passing(hostile+"2", device)} {
		job = timed(job, 1e-3)
		job.Family, job.File, job.Message, job.Output, job.Command = hostile, hostile, hostile, hostile, hostile
		job.Tags, job.Updated, job.Matrix = []string{hostile}, []string{hostile}, []string{hostile, hostile}
		job.Params = map[string]result.Value{hostile: {Text: fmt.Sprint(hostile, n)}}
		job.Modules = []result.Module{{Name: hostile, Kind: "source", Variant: hostile, Hash: hostile}}
		step := &job.Steps[0]
		step.Name, step.Output, step.Within, step.Notes, step.Benches[0].Name = hostile, hostile, hostile, []string{hostile}, hostile
		step.Launch.Args = []string{hostile}
		check := &step.Checks[0]
		check.Array, check.Summary, check.LikelyCause = hostile, hostile, hostile
		check.First = []result.Mismatch{{Field: hostile, Actual: hostile, Expected: hostile}}
		jobs = append(jobs, job)
	}
	jobs[0].Problems, jobs[0].Steps[0].Problems = problems, problems
	r := &result.Report{Gpujob: hostile, Problems: problems, PassedOver: []string{hostile}, Jobs: jobs}
	Conclude(r)
	return r
}
