package slurm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/report"
	"github.com/gpujob/gpujob/result"
)

const aJob = "buffers: {y: {type: i32, init: [1]}}\nsteps:\n  - verify: {y: 1}\n"

// standInQueue answers its nth call from the file squeue.n, a script, or from the last that there was.
const standInQueue = `cd "$(dirname "$0")"; echo >>calls; next=squeue.$(wc -l <calls); [ ! -e "$next" ] || cp "$next" answer; . ./answer`

// rig is a submission of the jobs a and b, as one task, to a stand-in Slurm.
type rig struct {
	*testing.T
	*Submission
	bin string
}

func newRig(t *testing.T, request Request) *rig {
	r := &rig{T: t, bin: t.TempDir()}
	for name, script := range map[string]string{"sbatch": "echo welcome; echo 7", "squeue": standInQueue, "scancel": `touch "$0.called"`} {
		if err := os.Chmod(testenv.Write(t, r.bin, name, "#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", r.bin+":"+os.Getenv("PATH"))
	t.Chdir(t.TempDir())
	testenv.Write(t, ".", "a.yaml", aJob)
	testenv.Write(t, ".", "b.yaml", aJob)
	r.submit(request)
	return r
}

func (r *rig) submit(request Request) {
	jobs, err := suite.Find([]string{"."}, suite.Selection{})
	if err != nil {
		r.Fatal(err)
	}
	request.WorkDir = ".work"
	vetted, _ := Vet(jobs, request, nil)
	if r.Submission, err = Submit(r.Context(), request, vetted); err != nil {
		r.Fatal(err)
	}
	r.timing = timing{firstPoll: time.Millisecond, longestPoll: time.Millisecond, outage: time.Hour, windDown: time.Minute}
}

// queueSays sets squeue's answers. What each prints for the task is "STATE|status|restarts".
func (r *rig) queueSays(scripts ...string) {
	for n, script := range scripts {
		testenv.Write(r.T, r.bin, fmt.Sprintf("squeue.%d", n+1), script)
	}
}

func listed(record string) string { return fmt.Sprintf("echo '7|1|%s|n1|None|';", record) }

const (
	forgotten = ":;"
	down      = "echo 'slurm_load_jobs error: Socket timed out' >&2; exit 1;"
)

// writes returns shell text that leaves an attempt's files. Its result has a letter for a and for b: passed, failed,
// skipped, interrupted, terminated, on cpu, or - for absent. With no letters, there is no result.
func (r *rig) writes(restarts int, letters string) string {
	mark := r.path(fmt.Sprintf("1.%d.abcdefgh", restarts))
	script := fmt.Sprintf("printf n%d >'%s'; echo 'last words' >>'%s';", restarts+1, mark, r.path("1.log"))
	if letters == "" {
		return script
	}
	written := &result.Report{Interrupted: strings.Contains(letters, "i")}
	for n, letter := range letters {
		job := result.Job{Name: string(rune('a' + n)), Status: result.Passed, Device: result.Device{ID: "hip:0"}}
		job.File = job.Name + ".yaml"
		switch letter {
		case 'f':
			job.Status, job.ExitStatus = result.Failed, result.ExitFailed
		case 'i':
			job.Status, job.ExitStatus = result.Error, result.ExitInterrupted
		case 't':
			job.Status, job.ExitStatus, job.Message = result.Error, result.ExitBadJob, "sh ended"
			job.Problems = []result.Problem{{ExitStatus: job.ExitStatus, Code: result.CodeTerminated, Message: job.Message}}
		case 's':
			job.Status = result.Skipped
		case 'c':
			job.Device.ID = "cpu"
		case '-':
			continue
		}
		written.Jobs = append(written.Jobs, job)
	}
	report.Conclude(written)
	var text strings.Builder
	if err := report.JSON(&text, written); err != nil {
		r.Fatal(err)
	}
	return script + fmt.Sprintf("cp '%s' '%s.json';", testenv.Write(r.T, r.TempDir(), "result", text.String()), mark)
}

func (r *rig) gives(ctx context.Context, status int, jobs string, texts ...string) {
	r.Helper()
	got := r.Wait(ctx, Observer{Changed: func(Progress) {}, Ended: func([]result.Job, int) {}})
	report.Conclude(got)
	var statuses []string
	for _, job := range got.Jobs {
		statuses = append(statuses, job.Name+":"+string(job.Status))
	}
	problems := fmt.Sprint(got.Problems)
	lacks := func(text string) bool { return !strings.Contains(problems, text) }
	if got.ExitStatus != status || strings.Join(statuses, " ") != jobs || slices.ContainsFunc(texts, lacks) {
		r.Errorf("got status %d, %v and %s\nwant status %d, %s and %q", got.ExitStatus, statuses, problems, status, jobs, texts)
	}
}

var oneShard = Request{Shards: 1, Devices: Devices{"all"}}

func TestATaskWithNoResultIsExplained(t *testing.T) {
	for record, cause := range map[string]string{
		"TIMEOUT|0|0": "ran out of time", "NODE_FAIL|0|0": "was lost with its node", "CANCELLED|15|0": "was cancelled",
		"OUT_OF_MEMORY|0|0": "ran out of memory", "PREEMPTED|0|0": "was preempted", "FAILED|9|0": "was ended by signal 9",
		"FAILED|32512|0": "exited with status 127", "COMPLETED|0|0": "exited with status 0",
		// As Slurm has written it since 23.02.
		"FAILED|127:0|0": "exited with status 127", "FAILED|0:9|0": "was ended by signal 9", "FAILED|0:53|0": "could not be started",
		"NODE_FAIL||0": "was lost with its node", "FAILED||0": "ended before it finished",
	} {
		t.Run(record, func(t *testing.T) {
			r := newRig(t, oneShard)
			r.queueSays(listed("PENDING|0|0"), r.writes(0, "")+listed("RUNNING|0|0"), listed(record))
			r.gives(t.Context(), 3, "a:error b:error", "shard 1/1 (Slurm job 7_1 on n1) "+cause, r.path("1.log"), "| last words")
		})
	}
}

func TestWhatBecomesOfATask(t *testing.T) {
	const passed, lost = "a:passed b:passed", "a:error b:error"
	running, ended, again := listed("RUNNING|0|0"), listed("COMPLETED|0|0"), listed("COMPLETED|0|1")
	for name, test := range map[string]struct {
		queue      func(r *rig) []string
		status     int
		jobs, text string
	}{
		"a result counts while the queue lags": {func(r *rig) []string { return []string{r.writes(0, "pp") + running} }, 0, passed, ""},
		"a result counts with no queue":        {func(r *rig) []string { return []string{r.writes(0, "pp") + down} }, 0, passed, ""},
		"a failure counts whatever the queue says": {
			func(r *rig) []string { return []string{r.writes(0, "pf") + ended} }, 1, "a:passed b:failed", ""},
		"squeue fails for a while": {
			func(r *rig) []string {
				return []string{down, down, "echo nonsense", running, down, r.writes(0, "pp") + ended}
			}, 0, passed, ""},
		"squeue fails for good": {
			func(r *rig) []string { r.timing.outage = 0; return []string{down} }, 3, lost, "Socket timed out"},
		"the file system shows a result late": {func(r *rig) []string {
			r.timing.lateResult = time.Hour
			return []string{ended, ended, forgotten, r.writes(0, "pp")}
		}, 0, passed, ""},
		"cancelled while pending": {
			func(*rig) []string { return []string{listed("PENDING|0|0"), forgotten} }, 3, lost, "without starting"},
		"could not start": {
			func(*rig) []string { return []string{"echo '7|1|FAILED|4021|0|n1|JobLaunchFailure|'"} }, 3, lost, "can the node write"},
		"forgotten": {func(r *rig) []string { return []string{r.writes(0, "")} }, 3, lost, "no longer knows it"},
		"forgotten, with the cause in its log": {func(r *rig) []string {
			testenv.Write(r.T, r.Folder, "1.log", "slurmstepd-n1: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-31T22:00:00 DUE TO TIME LIMIT ***\n")
			return []string{r.writes(0, "")}
		}, 3, lost, "was cancelled due to time limit"},
		"out of time midway": {
			func(r *rig) []string { return []string{r.writes(0, "pi") + running, listed("TIMEOUT|0|0")} }, 3, "a:passed b:error", "out of time"},
		"the last job dies of Slurm's signal first": {
			func(r *rig) []string { return []string{r.writes(0, "pt") + running, listed("TIMEOUT|0|0")} }, 3, "a:passed b:error", "out of time"},
		"a failure before the time ran out": {
			func(r *rig) []string { return []string{r.writes(0, "fi") + listed("TIMEOUT|0|0")} }, 1, "a:failed b:error", "out of time"},
		"requeued, then complete": {func(r *rig) []string {
			return []string{r.writes(0, "pi") + running, listed("PENDING|0|1"), r.writes(1, "pp") + again}
		}, 3, passed, "was requeued 1 time, and did not finish an attempt on n1"},
		"the first attempt passes late, and the second fails": {func(r *rig) []string {
			return []string{r.writes(0, "pp") + listed("PENDING|0|1"), listed("RUNNING|0|1"), r.writes(1, "pf") + again}
		}, 1, "a:passed b:failed", "was requeued"},
		"the second attempt passes, and the first fails late": {func(r *rig) []string {
			r.timing.settle = time.Hour
			return []string{r.writes(0, "") + r.writes(1, "pp") + again, again, r.writes(0, "pf")}
		}, 1, "a:passed b:failed b:passed", "was requeued"},
		"a damaged result": {func(r *rig) []string {
			testenv.Write(r.T, r.Folder, "1.0.abcdefgh.json", `{"version": 1, "jo`)
			return []string{ended}
		}, 3, lost, "cannot be read"},
		"a job has gone from the files": {
			func(r *rig) []string { return []string{r.writes(0, "p-") + ended} }, 3, "a:passed b:error", "did not find 1 job"},
		"the node has no GPU": {func(r *rig) []string { return []string{r.writes(0, "cc") + ended} }, 3, passed, "ran on cpu"},
		"an earlier submission's result": {func(r *rig) []string {
			earlier := r.writes(0, "pp")
			r.submit(oneShard)
			return []string{earlier + ended}
		}, 3, lost, "exited with status 0"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, oneShard)
			r.queueSays(test.queue(r)...)
			r.gives(t.Context(), test.status, test.jobs, test.text)
		})
	}
}

func TestANodeThatTestsNothingDoesNotPass(t *testing.T) {
	r := newRig(t, Request{Nodes: []string{"n1"}, Devices: Devices{"gpu"}})
	r.queueSays(r.writes(0, "ss") + "echo '7|N/A|FAILED|768|0|n1|NonZeroExitCode|'")
	r.gives(t.Context(), 3, "a:skipped b:skipped", "node n1 (Slurm job 7) skipped every job")
}

func TestOnlyTheSubmitterCancelsWhenInterrupted(t *testing.T) {
	for _, attached := range []bool{false, true} {
		r := newRig(t, oneShard)
		r.attached = attached
		r.queueSays(forgotten)
		ctx, interrupt := context.WithCancel(t.Context())
		interrupt()
		r.gives(ctx, 130, "a:skipped b:skipped")
		if _, err := os.Stat(filepath.Join(r.bin, "scancel.called")); (err == nil) != attached {
			t.Errorf("attached is %v, and of scancel: %v", attached, err)
		}
	}
}

func TestEachTaskIsExpectedToRunItsShard(t *testing.T) {
	r := newRig(t, oneShard)
	testenv.Write(t, "more", "c.yaml", "matrix: {N: [1, 2, 3, 4, 5, 6, 7, 8]}\n"+aJob)
	r.submit(Request{Shards: 12, Devices: Devices{"gpu"}})
	for number := 1; number <= r.Shards; number++ {
		shard, err := suite.Find([]string{"."}, suite.Selection{Shard: number, Shards: r.Shards})
		if err != nil {
			t.Fatal(err)
		}
		same := slices.EqualFunc(r.share(&task{Number: number}), shard.Entries, func(job *result.Job, entry suite.Entry) bool { return job.Name == entry.Name })
		submitted := slices.ContainsFunc(r.Tasks, func(t task) bool { return t.Number == number })
		if !same || submitted != (len(shard.Entries) > 0) {
			t.Errorf("shard %d: the jobs are the same: %v; it was submitted: %v", number, same, submitted)
		}
	}
}

func TestFilesAreVettedAcrossTasks(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"a.yaml": aJob + "  - save: {y: $device.npy}", "b.yaml": aJob + "  - save: {y: $device.npy}", "c.yaml": aJob + "  - save: {y: $job.npy}",
		"d.yaml": "buffers: {y: {type: i32, shape: [1], file: in.bin}}\nsteps:\n  - verify: {y: 1}", "in.bin": "1234", "more/a.yaml": aJob,
	} {
		testenv.Write(t, ".", name, text)
	}
	jobs, err := suite.Find([]string{"."}, suite.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	reports := []outputs.Report{{Flag: "--json", Path: "in.bin"}, {Flag: "--junit", Path: "n2/c.npy"}}
	for want, nodes := range map[string][]string{"a.yaml b.yaml more/a.yaml": nil, "a.yaml b.yaml c.yaml more/a.yaml": {"n1", "n2"}} {
		vetted, refused := Vet(jobs, Request{Devices: Devices{"gpu"}, Out: ".", Nodes: nodes}, reports)
		var files []string
		for _, job := range vetted.Unsubmitted().Jobs {
			files = append(files, job.File)
		}
		if got := strings.Join(files, " "); got != want || len(refused) != 1 || refused[reports[0]] == nil {
			t.Errorf("on %v, left out %s and refused %v; want %s and --json", nodes, got, refused, want)
		}
	}
}

func TestTheDefaultNumberOfShards(t *testing.T) {
	t.Setenv("PATH", t.TempDir()) // so MaxArraySize is Slurm's default
	for jobs, want := range map[int]int{1: 1, 5: 5, 300: 8, 10_000: 100, 1_000_000: 1000} {
		if got, err := Shards(t.Context(), 0, jobs); got != want || err != nil {
			t.Errorf("%d jobs get %d shards (%v), want %d", jobs, got, err, want)
		}
	}
}
